import type { StateSet } from '@saltern/contracts';
import { accountStates } from './catalogue/accounts.js';
import { controlStates } from './catalogue/control.js';
import { fileStates } from './catalogue/files.js';
import { minionStates } from './catalogue/minion.js';
import { settingStates } from './catalogue/settings.js';
import { softwareStates } from './catalogue/software.js';
import { toolStates } from './catalogue/tools.js';

export { grainFunctions } from './grains/functions.js';

export const builtInStates: StateSet = {
  ...controlStates,
  ...minionStates,
  ...fileStates,
  ...softwareStates,
  ...accountStates,
  ...settingStates,
  ...toolStates,
};
