import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HostError, type WritableHost } from '@saltern/contracts';
import { systemCodeOf } from '@saltern/diagnostics';
import { setAccess, setTimes } from './access.js';
import { reworded } from './errors.js';
import { makeFolders, removePath } from './folders.js';
import { isFolder, lstatPath, modeOf, readLink, realPath, walkFolder, type FileStatus } from './inspect.js';
import { makeLink } from './links.js';
import { temporaryBeside } from './temporary.js';
import { native } from './text.js';
import { writeFile } from './write.js';

/** Copies a file, a link, or a folder with all that it holds, keeping modes and times. Links are copied as links. */
export async function copyTree(
  host: WritableHost,
  from: string,
  to: string,
  { keepOwner = false } = {},
): Promise<void> {
  const top = lstatPath(from);
  if (!top) throw new HostError(`Cannot copy ${from}: there is no such file`);
  if (top.isDirectory() && `${realPath(to)}/`.startsWith(`${realPath(from)}/`)) {
    throw new HostError(`Cannot copy ${from} into itself`);
  }
  const entries = [{ path: from, relative: '', status: top }, ...(top.isDirectory() ? walkFolder(from) : [])];
  const ownerOf = ({ uid, gid }: FileStatus) => (keepOwner ? { uid, gid } : {});
  for (const { path, relative, status } of entries) {
    const [copy, target] = [join(to, relative), readLink(path)];
    if (target !== undefined) makeLink(host, copy, target, ownerOf(status));
    else if (status.isDirectory()) makeFolders(host, copy, { mode: 0o700 });
    else if (!status.isFile()) throw new HostError(`Cannot copy ${path}: it is not a file, a folder or a link`);
    else await writeFile(host, copy, { file: path }, { ...ownerOf(status), mode: modeOf(status), replaceLink: true });
  }
  // Innermost first: a folder stays private, and keeps changing its time, until it is full.
  for (const { relative, status } of entries.reverse()) {
    if (status.isDirectory()) setAccess(host, join(to, relative), { ...ownerOf(status), mode: modeOf(status) });
    if (!status.isSymbolicLink()) setTimes(host, join(to, relative), status.atimeMs / 1000, status.mtimeMs / 1000);
  }
}

/** Renames. Across file systems it copies, and removes the original only once the copy is in place. */
export async function movePath(host: WritableHost, from: string, to: string): Promise<void> {
  try {
    renameSync(native(from), native(to));
  } catch (error) {
    if (systemCodeOf(error) !== 'EXDEV' || !isFolder(dirname(to))) throw reworded(error, `move ${from} to ${to}`);
    const staged = temporaryBeside(to);
    try {
      await copyTree(host, from, staged, { keepOwner: process.geteuid?.() === 0 });
      await movePath(host, staged, to);
    } finally {
      await removePath(host, staged);
    }
    await removePath(host, from);
  }
}
