import { basename, dirname, join } from 'node:path';
import { ArgumentError } from '@saltern/contracts';
import { realPath } from '@saltern/host/files';
import { isWithin } from './patterns.js';

/** Follows every link but one in the last part. */
export const located = (path: string): string => join(realPath(dirname(path)), basename(path));

/** Throws if making room at `destination` would remove what is to be copied or moved there. */
export function refuseOverlap(source: string, destination: string, argument: string): void {
  if (!isWithin(source, located(destination))) return;
  throw new ArgumentError(`Replacing ${destination} would remove ${source} itself`, argument);
}
