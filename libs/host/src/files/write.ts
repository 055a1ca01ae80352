import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { HostError, type WritableHost } from '@saltern/contracts';
import { systemCodeOf } from '@saltern/diagnostics';
import { setTimes, umaskOf, type Access } from './access.js';
import { ownUser } from './accounts.js';
import { sizeOf, type Content } from './content.js';
import { createFile, fill, giveAccess, sync, withOpenFile } from './create.js';
import { reworded } from './errors.js';
import { isFolder, isLink, lstatPath, modeOf, pathExists, readText, realPath } from './inspect.js';
import { temporaryBeside } from './temporary.js';
import { native } from './text.js';

export interface WriteOptions extends Access {
  /** Replace a link at the path, instead of writing to what it points at. */
  readonly replaceLink?: boolean;
}

const ACCOUNT_FILES = ['/etc/passwd', '/etc/group'];

/**
 * Replaces or creates a file in one step: a reader, or a crash, finds all of the old content or all of the new. An
 * existing file keeps the owner and mode that `options` leaves out. A new one gets its mode from the umask.
 */
export async function writeFile(
  host: WritableHost,
  path: string,
  content: Content,
  options: WriteOptions = {},
): Promise<void> {
  const target = !options.replaceLink && isLink(path) ? realPath(path) : path;
  const access = accessFor(host, target, options);
  const staged = temporaryBeside(target);
  try {
    // Waiting for the disk costs far more than writing, so it is done only where old content is at stake.
    await createFile(staged, content, access, { signal: host.signal, synced: lstatPath(target) !== undefined });
    await moveInto(staged, target, access);
  } catch (error) {
    throw reworded(error, `write ${path}`);
  }
  if (ACCOUNT_FILES.includes(target)) host.forget();
  await restoreLabel(host, target);
}

function accessFor(
  host: WritableHost,
  target: string,
  { uid, gid, mode }: Access,
): Required<Pick<Access, 'mode'>> & Access {
  const old = lstatPath(target);
  if (old?.isFile()) return { uid: uid ?? old.uid, gid: gid ?? old.gid, mode: mode ?? modeOf(old) };
  if (old && !old.isSymbolicLink()) throw new HostError(`Cannot write ${target}: it is not a regular file`);
  if (!isFolder(dirname(target)))
    throw new HostError(`Cannot write ${target}: the folder ${dirname(target)} does not exist`);
  return { uid, gid, mode: mode ?? 0o666 & ~umaskOf(host) };
}

async function moveInto(staged: string, target: string, access: Access): Promise<void> {
  try {
    fs.renameSync(native(staged), native(target));
  } catch (error) {
    try {
      if (systemCodeOf(error) !== 'EBUSY') throw error;
      await overwriteMounted(staged, target, access);
    } finally {
      fs.rmSync(native(staged), { force: true });
    }
  }
}

/** A bind-mounted file, such as a container's /etc/hosts, cannot be renamed over. */
async function overwriteMounted(staged: string, target: string, access: Access): Promise<void> {
  await withOpenFile(target, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW, async (file) => {
    const { size, mode } = fs.fstatSync(file);
    giveAccess(file, { ...access, mode: mode & (access.mode ?? mode) & 0o7777 });
    try {
      // The part that needs new space goes first, so that a full disk is found before any old byte is lost.
      const growth = fs.createReadStream(native(staged), { start: size }) as AsyncIterable<Buffer>;
      await withOpenFile(target, 'a', (end) => fill(end, growth));
    } catch (error) {
      fs.ftruncateSync(file, size);
      throw error;
    }
    await fill(file, { file: staged });
    fs.ftruncateSync(file, sizeOf({ file: staged }));
    giveAccess(file, access);
    await sync(file);
  });
}

/** A renamed file keeps the SELinux label that it was made with, which may not be the one for its name. */
async function restoreLabel(host: WritableHost, path: string): Promise<void> {
  if (readText('/sys/fs/selinux/enforce') !== '1') return;
  await host.query({ argv: ['restorecon', '--', path], user: ownUser(host) }).catch((error: unknown) => {
    if (!(error instanceof HostError)) throw error;
  });
}

/** Writes into the file that is there. For /proc, /sys, devices and logs, which must not be replaced. */
export async function writeInPlace(
  host: WritableHost,
  path: string,
  content: Content,
  { append = false } = {},
): Promise<void> {
  const isNew = !lstatPath(path);
  await withOpenFile(path, append ? 'a' : 'w', async (file) => {
    await fill(file, content, host.signal);
    if (isNew) fs.fchmodSync(file, 0o666 & ~umaskOf(host));
  }).catch((error: unknown) => {
    throw reworded(error, `write ${path}`);
  });
}

/** Creates the file if it is missing. Times are in seconds since the epoch, and now by default. */
export async function touchFile(host: WritableHost, path: string, accessed?: number, modified?: number): Promise<void> {
  if (!pathExists(path)) await writeFile(host, path, '');
  const now = Date.now() / 1000;
  setTimes(host, path, accessed ?? now, modified ?? now);
}
