import type { StateSet } from '@saltern/contracts';

export const toolStates: StateSet = {};
