import { realpathSync } from 'node:fs';
import { basename, join, relative as relativeTo } from 'node:path';
import { HostError, type WritableHost } from '@saltern/contracts';
import { attempt } from '../files/errors.js';
import {
  isFolder,
  lstatPath,
  makeFolders,
  modeOf,
  movePath,
  realPath,
  removePath,
  setAccessBeneath,
  temporaryBeside,
  walkFolder,
  type FileStatus,
} from '../files/index.js';
import { pin, pinParent } from '../files/pinned.js';

/** Lends `use` an empty, private folder inside `target`, to unpack into and move from. Nothing of it stays. */
export async function withStaging<T>(
  host: WritableHost,
  target: string,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const outer = temporaryBeside(`${target}/any`);
  makeFolders(host, outer, { mode: 0o700 });
  const held = attempt(`open ${outer}`, () => pin(outer));
  try {
    if (!held.status.isDirectory() || held.status.uid !== process.geteuid?.())
      throw new HostError(`${outer} was replaced by someone else`);
    // By the process's number, so that `tar` and `unzip` find the same folder, even if it is renamed.
    const folder = `${held.path.replace(/^\/proc\/self/, (self) => realpathSync(self))}/unpacked`;
    makeFolders(host, folder);
    return await use(folder);
  } finally {
    held.release();
    await removePath(host, outer);
  }
}

interface Step {
  readonly from: string;
  /** Below the real target, with links resolved. */
  readonly to: string;
  readonly status: FileStatus;
  /** A folder that is there already, and is only given its owner and mode. */
  readonly merges: boolean;
}

/** Works out every move before any is made. Throws if a link in the target would lead an entry out of it. */
export function planMoves(staging: string, target: string, isCleared: (place: string) => boolean): Step[] {
  const root = realPath(target);
  const steps: Step[] = [];
  const merged = new Map([['.', '']]);
  for (const { path, relative, status } of walkFolder(staging, (folder) => merged.has(folder.relative))) {
    const parent = merged.get(relative.includes('/') ? relative.slice(0, relative.lastIndexOf('/')) : '.') ?? '';
    const place = join(parent, basename(relative));
    const merges = status.isDirectory() && !isCleared(relative) && isFolder(join(root, place));
    const to = merges ? relativeTo(root, realPath(join(root, place))) : place;
    if (to === '..' || to.startsWith('../'))
      throw new HostError(`The link ${join(target, relative)} leads out of the target folder`);
    const found = merges || isCleared(relative) ? undefined : lstatPath(join(root, place));
    if (found && (found.isDirectory() || status.isDirectory()))
      throw new HostError(`${join(target, relative)} is in the way of the archive's entry`);
    if (merges) merged.set(relative, to);
    steps.push({ from: path, to, status, merges });
  }
  return steps;
}

/** `described` holds the folders whose owner and mode the archive gives. Others that exist keep theirs. */
export async function makeMoves(
  host: WritableHost,
  target: string,
  steps: readonly Step[],
  described: ReadonlySet<string>,
): Promise<void> {
  for (const { from, to, status, merges } of steps) {
    if (merges) {
      if (described.has(to))
        setAccessBeneath(host, target, to, { uid: status.uid, gid: status.gid, mode: modeOf(status) });
      continue;
    }
    const parent = attempt(`write ${join(target, to)}`, () => pinParent(target, to));
    try {
      await movePath(host, from, parent.entry);
    } finally {
      parent.release();
    }
  }
}
