import type { StateSet } from '@saltern/contracts';

export const accountStates: StateSet = {};
