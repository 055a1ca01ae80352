import type { StateSet } from '@saltern/contracts';

export const controlStates: StateSet = {};
