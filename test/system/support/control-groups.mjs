// Two systemds in one control group would take each other's services for their own, so each root gets a group.
import fs from 'node:fs';
import { join } from 'node:path';

/** Our own group in each hierarchy that systemd uses to keep track of processes. */
function ownGroups() {
  const own = fs.readFileSync('/proc/self/cgroup', 'utf8');
  const unified = /^0::(.*)/m.exec(own)?.[1];
  const named = /:name=systemd:(.*)/.exec(own)?.[1];
  const groups = [unified && `.${unified}`, unified && `unified${unified}`, named && `systemd${named}`];
  return groups
    .filter(Boolean)
    .map((group) => join('/sys/fs/cgroup', group))
    .filter((group) => fs.existsSync(join(group, 'cgroup.procs')));
}

export function makeControlGroups(name) {
  const groups = ownGroups().map((group) => join(group, name));
  for (const group of groups) fs.mkdirSync(group);
  return groups;
}

export function removeControlGroup(group) {
  for (const entry of fs.readdirSync(group, { withFileTypes: true })) {
    if (entry.isDirectory()) removeControlGroup(join(group, entry.name));
  }
  fs.rmdirSync(group);
}
