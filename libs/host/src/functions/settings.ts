import type { FunctionSet } from '@saltern/contracts';

export const settingFunctions: FunctionSet = {};
