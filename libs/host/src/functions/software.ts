import type { FunctionSet } from '@saltern/contracts';

export const softwareFunctions: FunctionSet = {};
