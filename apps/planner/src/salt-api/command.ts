import type { Plain } from '@saltern/python';
import type { Principal } from '../http/access.js';

/** Who sent a command. */
export interface Asker {
  readonly caller: Principal;
  readonly idempotencyKey?: string;
  /** Aborted when the client hangs up. */
  readonly gone: AbortSignal;
}

/** A lowstate that has been checked and is allowed. It gives its items of the answer's `return`. */
export type Command = () => Promise<Plain[]>;
