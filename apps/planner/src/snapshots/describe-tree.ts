import fs from 'node:fs';
import path from 'node:path';
import { HostError, type FileServer, type Roots, type TreeFile } from '@saltern/contracts';
import { systemCodeOf } from '@saltern/diagnostics';
import type { Eventually } from '@saltern/python';
import { ANY_ENVIRONMENT, type SnapshotEnvironment, type SnapshotFile, type SnapshotManifest } from '@saltern/queue';

export type StoredContent = Pick<SnapshotFile, 'sha256' | 'size'>;

export interface TreeSource {
  readonly roots: Roots;
  readonly live: FileServer;
  /** Folders to leave out, wherever the roots reach them. */
  readonly hidden: readonly string[];
  store(file: TreeFile): Eventually<StoredContent>;
}

const IN_GIT_FOLDER = /(^|\/)\.git(\/|$)/;

/** The environments that a root such as `/srv/__env__/salt` stands for. */
function environmentsOnDisk(roots: Roots): string[] {
  return (roots.get(ANY_ENVIRONMENT) ?? []).flatMap((root) => {
    const [, parent, before = '', after = ''] = /^(.*?)([^/]*)__env__([^/]*)/.exec(root) ?? [];
    if (parent === undefined || !fs.existsSync(parent)) return [];
    const names = fs.readdirSync(parent).filter((name) => name.startsWith(before) && name.endsWith(after));
    return names
      .map((name) => name.slice(before.length, name.length - after.length))
      .filter((name) => !name.startsWith('.'));
  });
}

/** Stores each file of a live tree, and returns the manifest of what was stored. */
export async function describeTree(source: TreeSource): Promise<SnapshotManifest> {
  const environments: SnapshotEnvironment[] = [];
  const listed = source.live.environments();
  const wanted = (each: string) => !IN_GIT_FOLDER.test(each);
  for (const name of new Set([...listed, ...environmentsOnDisk(source.roots)])) {
    const files: SnapshotFile[] = [];
    for (const filePath of source.live.files(name).filter(wanted)) {
      const file = await describeFile(source, source.live.find(filePath, name));
      if (file) files.push(file);
    }
    const symlinks = [...source.live.symlinks(name)].filter(([link]) => wanted(link));
    const folders = source.live.folders(name).filter(wanted);
    environments.push({ name, files, folders, symlinks, ...(listed.includes(name) ? {} : { unlisted: true }) });
  }
  return { environments };
}

async function describeFile(source: TreeSource, file: TreeFile | undefined): Promise<SnapshotFile | undefined> {
  if (!file) return undefined;
  try {
    const real = fs.realpathSync.native(await file.localPath());
    if (source.hidden.some((folder) => real.startsWith(folder + path.sep))) return undefined;
    return { path: file.path, shownAs: file.shownAs, mode: file.mode, ...(await source.store(file)) };
  } catch (error) {
    const code = systemCodeOf(error);
    // An editor's temporary file can be gone by the time that it is read.
    if (!fs.existsSync(file.shownAs)) return undefined;
    throw code ? new HostError(`Cannot copy ${file.shownAs} into a snapshot (${code})`) : error;
  }
}
