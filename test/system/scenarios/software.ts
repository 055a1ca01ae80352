import { expect } from '@jest/globals';
import { DEBS, OWN_REPOSITORY } from '../support/debs.js';
import type { Scenario } from '../support/scenario.js';
import { unitFile } from '../support/services.js';

const hasVersion = (name: string, version: string) => `dpkg-query -W ${name} | grep -x '${name}.${version}'`;

const watching = (fun: string, name: string): Scenario => ({
  covers: fun,
  files: { [`${fun}.sh`]: `#!/bin/sh\ntouch /opt/${fun}.ran\n` },
  sls: `
/opt/${fun}.conf: {file.managed: [contents: new]}
${name}: {${fun}: [watch: [file: /opt/${fun}.conf]]}`,
  verify: `test -e /opt/${fun}.ran`,
});

export const scenarios: Scenario[] = [
  {
    covers: 'cmd.run',
    title: "as a user, with that user's groups and profile",
    nature: 'acts-every-time',
    setup: 'useradd -m -G adm,staff pond; echo "export FROM_PROFILE=yes" >> ~pond/.profile',
    sls: 'who: {cmd.run: [name: "echo $(id -Gn) $PWD $USER $FROM_PROFILE | tee made", runas: pond, umask: 77]}',
    changes: { retcode: 0, stdout: 'pond adm staff /home/pond pond yes' },
    verify: 'test "$(stat -c %U:%a ~pond/made)" = pond:600',
  },
  {
    covers: 'cmd.script',
    nature: 'acts-every-time',
    files: { 'who.sh': '#!/bin/sh\necho "$(id -un):$(id -gn) $1" | tee script-ran\n' },
    sls: 'salt://who.sh: {cmd.script: [runas: pond, group: staff, args: hello]}',
    changes: { stdout: 'pond:staff hello' },
    verify: 'test -e ~pond/script-ran',
  },
  {
    covers: 'cmd.run',
    title: 'as a user, on a host without setpriv',
    nature: 'acts-every-time',
    setup: 'rm /usr/bin/setpriv',
    sls: 'who: {cmd.run: [name: "echo $(id -Gn) $WORD", runas: pond, env: {WORD: --help}]}',
    changes: { stdout: 'pond adm staff --help' },
  },
  watching('cmd.wait', 'touch /opt/cmd.wait.ran'),
  watching('cmd.watch', 'touch /opt/cmd.watch.ran'),
  watching('cmd.wait_script', 'salt://cmd.wait_script.sh'),
  {
    covers: 'pkg.installed',
    sls: 'hello: pkg.installed',
    predicted: { hello: { old: '', new: expect.stringMatching(/^2\./) } },
    changes: { hello: { old: '', new: expect.stringMatching(/^2\./) } },
    verify: 'hello',
  },
  {
    covers: 'pkgrepo.managed',
    setup: `${DEBS} for name in newt toad frog; do deb $name 1.0; deb $name 2.0; done; index`,
    sls: `"${OWN_REPOSITORY}": {pkgrepo.managed: [file: /etc/apt/sources.list.d/own.list]}`,
    predicted: { repo: OWN_REPOSITORY },
    changes: { repo: OWN_REPOSITORY },
    verify: 'apt-cache show newt',
  },
  {
    covers: 'pkg.installed',
    title: 'at a version',
    sls: `pond: {pkg.installed: [pkgs: [newt: '1.0', toad: '1.*', frog: '<2']]}`,
    changes: { newt: { old: '', new: '1.0' }, toad: { old: '', new: '1.0' }, frog: { old: '', new: '1.0' } },
    verify: hasVersion('frog', '1.0'),
  },
  {
    covers: 'pkg.latest',
    sls: 'newt: {pkg.latest: [refresh: false]}',
    predicted: { newt: { old: '1.0', new: '2.0' } },
    changes: { newt: { old: '1.0', new: '2.0' } },
    verify: hasVersion('newt', '2.0'),
  },
  { covers: 'pkg.held', sls: 'toad: pkg.held', verify: 'apt-mark showhold | grep -x toad' },
  {
    covers: 'pkg.uptodate',
    sls: 'everything: pkg.uptodate',
    predicted: { frog: { old: '1.0', new: '2.0' } },
    verify: `${hasVersion('frog', '2.0')}; ${hasVersion('toad', '1.0')}`,
  },
  { covers: 'pkg.unheld', sls: 'toad: pkg.unheld', verify: 'test -z "$(apt-mark showhold)"' },
  {
    covers: 'pkg.removed',
    sls: 'toad: pkg.removed',
    predicted: { toad: { old: '', new: 'removed' } },
    changes: { toad: { old: '1.0', new: '' } },
    verify: 'dpkg-query -s toad | grep config-files',
  },
  {
    covers: 'pkg.purged',
    sls: 'pond: {pkg.purged: [pkgs: [toad, frog]]}',
    changes: { removed: { toad: { old: '1.0', new: '' } }, installed: { frog: { old: '2.0', new: '' } } },
    verify: 'test ! -e /etc/toad.conf -a ! -e /etc/frog.conf',
  },
  {
    covers: 'pkgrepo.absent',
    sls: `"${OWN_REPOSITORY}": pkgrepo.absent`,
    changes: { repo: OWN_REPOSITORY },
    verify: 'test ! -e /etc/apt/sources.list.d/own.list',
  },
  {
    covers: 'service.running',
    files: { '/etc/systemd/system/pump.service': unitFile() },
    sls: 'pump: service.running',
    predicted: {},
    changes: { pump: true },
    verify: 'systemctl is-active pump',
  },
  {
    covers: 'service.enabled',
    sls: 'pump: service.enabled',
    changes: { pump: true },
    verify: 'systemctl is-enabled pump',
  },
  {
    covers: 'service.disabled',
    sls: 'pump: service.disabled',
    changes: { pump: true },
    verify: '! systemctl is-enabled pump',
  },
  { covers: 'service.dead', sls: 'pump: service.dead', changes: { pump: false }, verify: '! systemctl is-active pump' },
  {
    covers: 'service.masked',
    sls: 'cron: service.masked',
    predicted: { masked: { old: false, new: true } },
    verify: 'test "$(systemctl is-enabled cron)" = masked',
  },
  {
    covers: 'service.unmasked',
    sls: 'cron: service.unmasked',
    changes: { masked: { old: true, new: false } },
    verify: 'systemctl is-enabled cron',
  },
];
