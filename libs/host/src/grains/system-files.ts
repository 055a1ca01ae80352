import { readdirSync, readFileSync } from 'node:fs';

/** Reads a file by its absolute path. `undefined` if it is missing or closed to us. */
export type ReadFile = (path: string) => string | undefined;

export const readSystemFile: ReadFile = (path) => {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
};

export function listSystemFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

/** The words of each line that has any, without `#` comments. */
export function rowsOf(text = ''): string[][] {
  return text
    .split('\n')
    .map((line) => line.replace(/#.*/, '').trim().split(/\s+/))
    .filter(([first]) => first);
}
