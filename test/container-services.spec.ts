import { expect, it } from '@jest/globals';
import { treeWith } from './files/tree.js';
import { byId } from './support/fleet/states.js';

/** Stands for the `systemctl` of a container that has no systemd. Its one unit is running, and starts disabled. */
const SYSTEMCTL = `#!/bin/sh
case $1 in
  show) printf 'Id=pump.service\\nLoadState=loaded\\nActiveState=active\\n' ;;
  is-enabled) grep -qs enable $ROOT/actions && echo enabled || echo disabled ;;
  --version) ;;
  *) echo $1 >> $ROOT/actions ;;
esac
`;

it('restarts a watching service in the run that also enables it, through a systemctl without systemd', async () => {
  const tree = treeWith(
    `
$ROOT/conf: {file.managed: [contents: x]}
pump: {service.running: [enable: true, watch: [file: $ROOT/conf]]}`,
    { 'bin/systemctl': SYSTEMCTL },
  );
  const apply = async () => {
    const { stdout } = await tree.shell('chmod +x bin/systemctl; PATH=$PWD/bin:$PATH "$@"');
    return byId(JSON.parse(stdout).local).pump.changes;
  };
  expect([await apply(), await apply()]).toEqual([{ pump: true }, {}]);
  expect(tree.read('actions')).toBe('restart\nenable\n');
});
