import { readFile } from 'node:fs/promises';
import type { FileServer, TreeFile } from '@saltern/contracts';
import type { Eventually } from '@saltern/python';
import { parseRecord, writeRecord } from './record.js';

/** Salt's name for the roots that serve any environment without roots of its own. */
export const ANY_ENVIRONMENT = '__env__';

export interface SnapshotFile {
  readonly path: string;
  readonly shownAs: string;
  readonly sha256: string;
  readonly size: number;
  readonly mode: number;
}

export interface SnapshotEnvironment {
  readonly name: string;
  /** A root with `__env__` in its path gives it. It is served when asked for, and is not among the environments. */
  readonly unlisted?: boolean;
  /** Sorted by path, as are the folders. */
  readonly files: readonly SnapshotFile[];
  readonly folders: readonly string[];
  readonly symlinks: readonly (readonly [path: string, target: string])[];
}

/** A tree as it was at one moment. A snapshot is named by the SHA-256 of its manifest's JSON. */
export interface SnapshotManifest {
  readonly environments: readonly SnapshotEnvironment[];
}

export function writeManifest(manifest: SnapshotManifest): string {
  return writeRecord(manifest);
}

export function parseManifest(text: string): SnapshotManifest {
  return parseRecord<SnapshotManifest>(text, 'snapshot');
}

/** Where the content of a snapshot's files comes from. */
export interface SnapshotContent {
  localPath(file: SnapshotFile): Eventually<string>;
  /** Without it, the file at `localPath` is read. */
  read?(file: SnapshotFile): Eventually<Uint8Array>;
}

interface IndexedEnvironment extends SnapshotEnvironment {
  readonly byPath: ReadonlyMap<string, SnapshotFile>;
  readonly paths: readonly string[];
}

/** Serves a manifest's files. A path is only ever looked up in the manifest, so none can leave the tree. */
export class SnapshotTree implements FileServer {
  private readonly indexed = new Map<string, IndexedEnvironment>();

  constructor(
    manifest: SnapshotManifest,
    private readonly content: SnapshotContent,
  ) {
    for (const environment of manifest.environments) {
      const byPath = new Map(environment.files.map((file) => [file.path, file]));
      this.indexed.set(environment.name, { ...environment, byPath, paths: [...byPath.keys()] });
    }
  }

  environments(): readonly string[] {
    return [...this.indexed.values()].filter(({ unlisted }) => !unlisted).map(({ name }) => name);
  }

  find(path: string, env: string): TreeFile | undefined {
    const byPath = this.environment(env)?.byPath;
    const file = byPath?.get(path) ?? byPath?.get(withoutIdleSteps(path));
    if (!file) return undefined;
    const { content } = this;
    return {
      ...file,
      env,
      sha256: () => file.sha256,
      localPath: () => content.localPath(file),
      read: () => content.read?.(file) ?? readLocal(content.localPath(file)),
    };
  }

  files(env: string): readonly string[] {
    return this.environment(env)?.paths ?? [];
  }

  folders(env: string): readonly string[] {
    return this.environment(env)?.folders ?? [];
  }

  symlinks(env: string): ReadonlyMap<string, string> {
    return new Map(this.environment(env)?.symlinks);
  }

  private environment(name: string): IndexedEnvironment | undefined {
    return this.indexed.get(name) ?? this.indexed.get(ANY_ENVIRONMENT);
  }
}

async function readLocal(path: Eventually<string>): Promise<Uint8Array> {
  return readFile(await path);
}

/** `a//b`, `./a/b` and `a/c/../b` all name `a/b`. A `..` that would leave the root stays, and so matches nothing. */
function withoutIdleSteps(path: string): string {
  const steps: string[] = [];
  for (const step of path.split('/')) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
    else if (step !== '' && step !== '.') steps.push(step);
  }
  return steps.join('/');
}
