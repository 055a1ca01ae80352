import { setImmediate as nextTurn } from 'node:timers/promises';

let last: Promise<void> = Promise.resolve();

/**
 * Resolves in a turn of the event loop that no other caller shares. Redis answers for a whole fleet at once, so await
 * this before the work for each host, or no HTTP request is served until all of it is done.
 */
export function ownTurn(): Promise<void> {
  return (last = last.then(() => nextTurn()));
}
