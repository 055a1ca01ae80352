import type { FunctionSet } from '@saltern/contracts';

export const accountFunctions: FunctionSet = {};
