import type { Chunk } from '@saltern/contracts';
import { globMatcher, hasWildcard } from '@saltern/python';
import { addTo, cached } from './collections.js';
import type { Group } from './plan.js';

/** Which SLS brought in which. It keeps each include once, so a deep chain of them costs no more than its length. */
export class IncludeTree {
  private readonly ownChunks = new Map<string, Chunk[]>();
  private readonly included = new Map<string, Set<string>>();
  private readonly reached = new Map<string, Group>();

  constructor(chunks: Group) {
    for (const chunk of chunks) addTo(this.ownChunks, chunk.sls, chunk);
    const placed = new Set<string>();
    // Included files come first in a plan, so one chain usually places all the files above it.
    for (const chunk of chunks.toSorted((a, b) => a.order - b.order)) {
      if (placed.has(chunk.sls)) continue;
      let child = chunk.sls;
      placed.add(child);
      for (const includer of chunk.includedFrom) {
        cached(this.included, includer, () => new Set<string>()).add(child);
        if (placed.has(includer)) break;
        placed.add((child = includer));
      }
    }
  }

  names(): Iterable<string> {
    return new Set([...this.ownChunks.keys(), ...this.included.keys()]);
  }

  /** The chunks of the files that match, and of all that those include. */
  reachedFrom(pattern: string): Group {
    return cached(this.reached, pattern, () => {
      const files = new Set(hasWildcard(pattern) ? [...this.names()].filter(globMatcher(pattern)) : [pattern]);
      for (const file of files) for (const child of this.included.get(file) ?? []) files.add(child);
      return [...files].flatMap((file) => this.ownChunks.get(file) ?? []);
    });
  }
}
