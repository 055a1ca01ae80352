import fs from 'node:fs';

/** The text of the file, or null if there is none. */
export function readFlag(path) {
  return fs.existsSync(path) ? fs.readFileSync(path, 'utf8').trim() : null;
}
