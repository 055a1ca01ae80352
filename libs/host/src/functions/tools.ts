import type { FunctionSet } from '@saltern/contracts';

export const toolFunctions: FunctionSet = {};
