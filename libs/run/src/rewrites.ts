import type { Chunk } from '@saltern/contracts';
import { Lanes } from './lanes.js';

/** By run, which is known by its chunks. */
const lanesByRun = new WeakMap<readonly Chunk[], Map<string, Lanes>>();

/** The single lane that a run's states share, from looking to applying, when they rewrite this kind of file. */
export function laneFor(chunks: readonly Chunk[], kind: string): Lanes {
  const lanes = lanesByRun.get(chunks) ?? new Map<string, Lanes>();
  const lane = lanes.get(kind) ?? new Lanes(1);
  lanesByRun.set(chunks, lanes.set(kind, lane));
  return lane;
}
