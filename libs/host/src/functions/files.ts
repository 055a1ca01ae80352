import type { FunctionSet } from '@saltern/contracts';

export const fileFunctions: FunctionSet = {};
