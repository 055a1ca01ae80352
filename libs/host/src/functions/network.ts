import type { FunctionSet } from '@saltern/contracts';

export const networkFunctions: FunctionSet = {};
