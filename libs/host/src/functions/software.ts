import type { FunctionSet } from '@saltern/contracts';
import { commandFunctions } from '../commands/index.js';
import { httpFunctions } from '../http/index.js';
import { packageFunctions } from '../packages/index.js';
import { serviceFunctions } from '../services/index.js';

export const softwareFunctions: FunctionSet = {
  ...commandFunctions,
  ...httpFunctions,
  ...packageFunctions,
  ...serviceFunctions,
};
