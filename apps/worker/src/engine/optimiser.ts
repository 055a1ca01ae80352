// An engine thread seldom lives long enough for Node 20's optimising compiler to pay its way: on a run of 100 states it
// took 40% of the CPU time, and 8 MiB that the process never gave back. So only code that stays hot is optimised.
import { setFlagsFromString } from 'node:v8';

const USUAL_BUDGET = 67_584;
const PATIENCE = 30;

function setBudget(budget: number): void {
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString(`--interrupt-budget=${budget}`);
}

/** For the whole process. */
export const optimiseLate = (): void => setBudget(USUAL_BUDGET * PATIENCE);

/** V8 refuses code that was cached under other flags, Node's own included. Call this before a cache is read or saved. */
export const optimiseAsUsual = (): void => setBudget(USUAL_BUDGET);
