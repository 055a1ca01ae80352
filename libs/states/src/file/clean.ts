import { basename, dirname, join, resolve } from 'node:path';
import { ArgumentError, readArguments, type Chunk, type StateContext, type WritableHost } from '@saltern/contracts';
import {
  expandHome,
  isLink,
  pathExists,
  realPath,
  removeBeneath,
  walkFolder,
  type FolderEntry,
} from '@saltern/host/files';
import { PyError, str } from '@saltern/python';
import { foldersAbove, isWithin } from './paths.js';
import type { PathTest } from './patterns.js';
import { listingParameters, TreeListing } from './tree-listing.js';

const NOT_MANAGING = new Set(['absent', 'missing', 'exists', 'accumulated']);

/** The path that a chunk puts or keeps in place. */
function managedPath({ module, fun, name, args }: Chunk): string | undefined {
  const namesPath = (module === 'file' && !NOT_MANAGING.has(fun)) || module === 'ini' || module === 'archive';
  const argument = module === 'git' ? 'target' : module === 'pkgrepo' && fun === 'managed' ? 'file' : undefined;
  const path = namesPath ? name : argument && args.get(argument);
  return typeof path === 'string' && expandHome(path).startsWith('/') ? resolve(expandHome(path)) : undefined;
}

/** The plan does not list what these put below their path, so all of it counts as managed. */
function fillsFolder({ module, fun }: Chunk): boolean {
  return module === 'archive' || module === 'git' || (module === 'file' && (fun === 'copy' || fun === 'rename'));
}

function writesThroughLink({ fun, args }: Chunk, path: string): boolean {
  if (['symlink', 'copy', 'rename'].includes(fun) || args.get('follow_symlinks') === false) return false;
  return pathExists(path) && isLink(path);
}

/** Every path that the plan manages, with the folders above it. */
class ManagedPaths {
  readonly kept = new Set<string>();
  readonly filled = new Set<string>();
  /** The targets of `file.recurse` whose files cannot be listed in advance. */
  readonly unlisted = new Set<string>();
  private readonly realFolders = new Map<string, string>();

  constructor({ chunks, minion }: StateContext) {
    for (const chunk of chunks) {
      const path = managedPath(chunk);
      if (!path) continue;
      this.keep(path);
      if (writesThroughLink(chunk, path)) this.keep(realPath(path));
      if (fillsFolder(chunk)) this.filled.add(path).add(this.real(path));
      if (chunk.module !== 'file' || chunk.fun !== 'recurse') continue;
      try {
        const env = str(chunk.args.get('saltenv') || chunk.env);
        const listing = new TreeListing(minion.files, env, readArguments(listingParameters, chunk.args));
        for (const relative of listing.paths()) this.keep(join(path, relative));
      } catch (error) {
        if (!(error instanceof ArgumentError || error instanceof PyError)) throw error;
        // That state fails at its own turn, or learns its source from a slot only then.
        this.filled.add(path);
        this.unlisted.add(path);
      }
    }
  }

  /** Under both spellings, because two states can reach one folder by different links. */
  private keep(path: string): void {
    for (const spelling of [path, this.real(path)]) {
      for (const each of [spelling, ...foldersAbove(spelling)]) this.kept.add(each);
    }
  }

  private real(path: string): string {
    const folder = dirname(path);
    const real = this.realFolders.get(folder) ?? realPath(folder);
    this.realFolders.set(folder, real);
    return join(real, basename(path));
  }
}

const managedByPlan = new WeakMap<readonly Chunk[], ManagedPaths>();

/** What `clean` would remove from `root`, each folder before what it holds. `own` is what this state puts there. */
export function findStrays(
  context: StateContext,
  root: string,
  excluded?: PathTest,
  own?: readonly string[],
): FolderEntry[] {
  if (realPath(root) === '/') throw new ArgumentError('Will not clean the root folder', 'clean');
  const managed = managedByPlan.get(context.chunks) ?? new ManagedPaths(context);
  managedByPlan.set(context.chunks, managed);
  if (!own && managed.unlisted.has(resolve(root))) return [];
  const owned = new Set(own?.flatMap((relative) => [relative, ...foldersAbove(relative)]));
  const roots = [resolve(root), realPath(root)];
  if (!managed.unlisted.has(resolve(root)) && roots.some((each) => managed.filled.has(each))) {
    context.warn(`clean removes nothing: an archive, a checkout or a copy of this run fills ${root}`);
    return [];
  }
  const isIn = (paths: ReadonlySet<string>, { relative }: FolderEntry) =>
    roots.some((each) => paths.has(join(each, relative)));
  // As in Salt, a required folder inside this one is kept with all that it holds.
  const required = context.required().filter(({ module, fun }) => module === 'file' && fun === 'directory');
  const whole = new Set(
    required.flatMap((chunk) => managedPath(chunk) ?? []).filter((path) => isWithin(path, resolve(root))),
  );
  if (whole.has(resolve(root))) return [];
  const entries = walkFolder(root, (folder) => !isIn(whole, folder) && !isIn(managed.filled, folder));
  return [...entries].filter(
    (entry) => !owned.has(entry.relative) && !isIn(managed.kept, entry) && !excluded?.(entry.relative),
  );
}

/** Returns the paths that Salt reports: a folder, and not what it held. */
export async function removeStrays(
  host: WritableHost,
  root: string,
  strays: readonly FolderEntry[],
): Promise<string[]> {
  const removed = new Map<string, string>();
  for (const { path, relative } of strays) {
    if ([...foldersAbove(relative)].some((folder) => removed.has(folder))) continue;
    await removeBeneath(host, root, relative);
    removed.set(relative, path);
  }
  return [...removed.values()];
}
