import { open, rm, type FileHandle } from 'node:fs/promises';
import type { Access } from './access.js';
import { blocksOf, type Content } from './content.js';
import { native } from './text.js';

export type Blocks = Content | AsyncIterable<Uint8Array>;

export async function withOpenFile<T>(
  path: string,
  flags: string | number,
  use: (file: FileHandle) => Promise<T>,
): Promise<T> {
  const file = await open(native(path), flags, 0o600);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

export async function fill(file: FileHandle, content: Blocks, signal?: AbortSignal): Promise<void> {
  const blocks = typeof content !== 'string' && Symbol.asyncIterator in content ? content : blocksOf(content);
  for await (const block of blocks) {
    signal?.throwIfAborted();
    await file.writeFile(block);
  }
}

/** Makes a file that must not exist yet. It is private until it is complete and synced, and a failure removes it. */
export function createFile(path: string, content: Blocks, access: Access, signal?: AbortSignal): Promise<void> {
  return withOpenFile(path, 'wx', async (file) => {
    try {
      await fill(file, content, signal);
      await giveAccess(file, access);
      await file.sync();
    } catch (error) {
      await rm(native(path), { force: true });
      throw error;
    }
  });
}

/** Asks for no change that is not needed, because some file systems refuse every chown. */
export async function giveAccess(file: FileHandle, { uid, gid, mode }: Access): Promise<void> {
  const status = await file.stat();
  if ((uid ?? status.uid) !== status.uid || (gid ?? status.gid) !== status.gid) await file.chown(uid ?? -1, gid ?? -1);
  if (mode !== undefined) await file.chmod(mode);
}
