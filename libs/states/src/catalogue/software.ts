import type { StateSet } from '@saltern/contracts';

export const softwareStates: StateSet = {};
