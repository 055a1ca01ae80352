import fs from 'node:fs';
import path from 'node:path';
import { isFolder } from '@saltern/host/files';
import { globMatcher, hasWildcard } from '@saltern/python';

/** The existing paths that an absolute pattern matches, sorted. As in a shell, `*` skips hidden names. */
export function expandGlob(pattern: string): string[] {
  let found = ['/'];
  for (const part of pattern.split('/').filter(Boolean)) {
    found = found.flatMap((folder) => (hasWildcard(part) ? matchesIn(folder, part) : [path.join(folder, part)]));
  }
  return found.filter((each) => fs.existsSync(each));
}

function matchesIn(folder: string, part: string): string[] {
  if (!isFolder(folder)) return [];
  const matches = globMatcher(part);
  const names = fs.readdirSync(folder).filter((name) => matches(name) && (part[0] === '.' || name[0] !== '.'));
  return names.sort().map((name) => path.join(folder, name));
}
