import type { StateSet } from '@saltern/contracts';

export const settingStates: StateSet = {};
