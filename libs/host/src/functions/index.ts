import type { FunctionSet } from '@saltern/contracts';
import { groupFunctions } from '../accounts/group-functions.js';
import { shadowFunctions } from '../accounts/shadow-functions.js';
import { userFunctions } from '../accounts/user-functions.js';
import { commandFunctions } from '../commands/index.js';
import { environFunctions } from '../environ/index.js';
import { gitFunctions } from '../git/index.js';
import { httpFunctions } from '../http/index.js';
import { mountFunctions } from '../mounts/index.js';
import { dnsFunctions } from '../network/dns-functions.js';
import { networkFunctions } from '../network/functions.js';
import { packageFunctions } from '../packages/index.js';
import { pipFunctions } from '../pip/index.js';
import { serviceFunctions } from '../services/index.js';
import { settingFunctions } from '../settings/functions.js';
import { aliasFunctions } from './aliases.js';
import { changingFunctions } from './file/change.js';
import { find } from './file/find.js';
import { inspectingFunctions } from './file/inspect.js';
import { textFunctions } from './file/text.js';
import { transferFunctions } from './cp.js';
import { hostsFunctions } from './hosts.js';
import { iniFunctions } from './ini.js';

/** The execution functions that read or change a machine. */
export const hostFunctions: FunctionSet = {
  'file.find': find,
  ...aliasFunctions,
  ...changingFunctions,
  ...commandFunctions,
  ...dnsFunctions,
  ...environFunctions,
  ...gitFunctions,
  ...groupFunctions,
  ...hostsFunctions,
  ...httpFunctions,
  ...iniFunctions,
  ...inspectingFunctions,
  ...mountFunctions,
  ...networkFunctions,
  ...packageFunctions,
  ...pipFunctions,
  ...serviceFunctions,
  ...settingFunctions,
  ...shadowFunctions,
  ...textFunctions,
  ...transferFunctions,
  ...userFunctions,
};
