import fs from 'node:fs';
import path from 'node:path';
import { root } from './checkout.mjs';

export const dist = path.join(root, 'dist');

/** In one step, so that a process which starts meanwhile never reads half a file. */
export function publish(name, text) {
  fs.writeFileSync(path.join(dist, `${name}.draft`), text);
  fs.renameSync(path.join(dist, `${name}.draft`), path.join(dist, name));
}
