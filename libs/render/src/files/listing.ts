import fs from 'node:fs';
import path from 'node:path';
import { HostError } from '@saltern/contracts';
import { systemCodeOf } from '@saltern/diagnostics';
import { compareText } from '@saltern/python';
import type { ServingRules } from './rules.js';

export interface Listing {
  readonly files: readonly string[];
  readonly folders: readonly string[];
  readonly symlinks: ReadonlyMap<string, string>;
}

interface Found {
  readonly files: Set<string>;
  readonly folders: Set<string>;
  readonly symlinks: Map<string, string>;
}

/** A folder still to be read, with the real paths of those above it, by which a loop of links is noticed. */
interface Visit {
  readonly relative: string;
  readonly above: readonly string[];
}

const ABSENT = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'];

/** Follows links. A path that leads nowhere is `undefined`; one that may not be looked at is an error. */
export function statOf(full: string): fs.Stats | undefined {
  try {
    return fs.statSync(full, { throwIfNoEntry: false });
  } catch (error) {
    const code = systemCodeOf(error) ?? '';
    if (ABSENT.includes(code)) return undefined;
    throw new HostError(`Cannot look at ${full}: ${code === 'EACCES' ? 'permission denied' : code}`);
  }
}

/** Whether a path still lies under the root once its links are followed. One that dangles is judged as written. */
export function isWithin(root: string, full: string): boolean {
  const relative = statOf(full)
    ? path.relative(fs.realpathSync(root), fs.realpathSync(full))
    : path.relative(root, full);
  return relative.split('/')[0] !== '..';
}

export function listRoots(roots: readonly string[], rules: ServingRules): Listing {
  const found: Found = { files: new Set(), folders: new Set(), symlinks: new Map() };
  for (const root of roots) if (statOf(root)?.isDirectory()) listRoot(root, rules, found);
  const sorted = (paths: Set<string>) => [...paths].sort(compareText);
  return { files: sorted(found.files), folders: sorted(found.folders), symlinks: found.symlinks };
}

function listRoot(root: string, rules: ServingRules, found: Found): void {
  const pending: Visit[] = [{ relative: '', above: [] }];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const real = fs.realpathSync(path.join(root, visit.relative));
    if (visit.above.includes(real)) continue;
    for (const entry of entriesOf(real)) {
      const relative = path.join(visit.relative, entry.name);
      const isLink = entry.isSymbolicLink();
      const target = isLink ? statOf(path.join(root, relative)) : entry;
      if (target?.isDirectory() && (!isLink || rules.followsLinks)) {
        pending.push({ relative, above: [...visit.above, real] });
      }
      if ((isLink && !rules.listsLinks) || rules.ignores(relative)) continue;
      if (target?.isDirectory()) found.folders.add(relative);
      if (target?.isFile()) found.files.add(relative);
      if (isLink) noteLink(root, relative, rules, found);
    }
  }
}

/** As in Salt, a link that leaves the root is served as what it points at, and so is not listed as a link. */
function noteLink(root: string, relative: string, rules: ServingRules, found: Found): void {
  const full = path.join(root, relative);
  const target = fs.readlinkSync(full);
  // Salt resolves a target that starts with `..` from the link itself, which is one level too deep.
  const judged = path.resolve(target.startsWith('..') ? full : path.dirname(full), target);
  if (!found.symlinks.has(relative) && (!rules.followsLinks || isWithin(root, judged))) {
    found.symlinks.set(relative, target);
  }
}

/** Like Salt, passes over a folder that may not be read, such as `lost+found`. Asking for a file in it still fails. */
function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (systemCodeOf(error) === 'EACCES') return [];
    throw new HostError(`Cannot list ${folder}: ${systemCodeOf(error)}`);
  }
}
