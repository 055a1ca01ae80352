import type { StateSet } from '@saltern/contracts';

export const fileStates: StateSet = {};
