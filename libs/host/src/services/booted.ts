import { isFolder } from '../files/index.js';

/** Whether systemd is the init system, and not merely installed. */
export function runsSystemd(): boolean {
  return isFolder('/run/systemd/system');
}
