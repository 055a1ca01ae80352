import type { FunctionSet } from '@saltern/contracts';
import { accountFunctions } from './accounts.js';
import { environFunctions } from '../environ/index.js';
import { fileFunctions } from './files.js';
import { networkFunctions } from './network.js';
import { settingFunctions } from './settings.js';
import { softwareFunctions } from './software.js';
import { toolFunctions } from './tools.js';

/** The execution functions that read or change a machine. */
export const hostFunctions: FunctionSet = {
  ...fileFunctions,
  ...softwareFunctions,
  ...networkFunctions,
  ...environFunctions,
  ...accountFunctions,
  ...settingFunctions,
  ...toolFunctions,
};
