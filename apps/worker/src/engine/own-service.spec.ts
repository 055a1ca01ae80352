import { expect, it } from '@jest/globals';
import { endsService } from './own-service.js';

it.each([
  [true, ['systemctl', 'restart', 'saltern-worker.service']],
  [true, ['/usr/bin/systemd-run', '--scope', '/bin/systemctl', '--no-block', 'stop', 'saltern-worker']],
  [true, ['/bin/sh', '-c', "sudo systemctl try-restart 'saltern-worker'\n"]],
  [true, ['service', 'saltern-worker', 'restart']],
  [true, ['/etc/init.d/saltern-worker', 'restart']],
  [false, ['systemctl', 'enable', 'saltern-worker']],
  [false, ['systemctl', 'restart', 'saltern-worker-helper']],
  [false, ['systemctl', 'restart', 'saltern-worker', 'nginx']],
  [false, ['/bin/sh', '-c', 'systemctl restart saltern-worker;reboot']],
  [false, ['echo', 'restart', 'saltern-worker']],
])('is %s for %j', (expected, argv) => {
  expect(endsService({ argv }, 'saltern-worker')).toBe(expected);
});
