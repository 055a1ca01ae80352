import type { Eventually } from '@saltern/python';

/** One file of a state or pillar tree. On a worker its content may still have to be fetched. */
export interface TreeFile {
  /** Below the root of its environment, as written after `salt://`. */
  readonly path: string;
  readonly env: string;
  /** The name that messages give it: where the operator would open it. */
  readonly shownAs: string;
  readonly size: number;
  /** Permission bits. */
  readonly mode: number;
  sha256(): Eventually<string>;
  read(): Eventually<Uint8Array>;
  /** A path on this machine with the same content, for streaming. Never write to it. */
  localPath(): Eventually<string>;
}

/** A tree: live folders under `saltern call`, and a snapshot in a rollout. No path can leave the roots. */
export interface FileServer {
  environments(): readonly string[];
  /** Follows symbolic links. */
  find(path: string, env: string): TreeFile | undefined;
  /** Sorted paths. */
  files(env: string): readonly string[];
  /** Sorted paths, empty folders included. */
  folders(env: string): readonly string[];
  /** For a tree that can tell without listing itself. */
  hasFolder?(path: string, env: string): boolean;
  /** Each symbolic link's path and its target as written. */
  symlinks(env: string): ReadonlyMap<string, string>;
}
