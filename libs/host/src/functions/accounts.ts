import type { FunctionSet } from '@saltern/contracts';
import { groupFunctions } from '../accounts/group-functions.js';
import { shadowFunctions } from '../accounts/shadow-functions.js';
import { userFunctions } from '../accounts/user-functions.js';

export const accountFunctions: FunctionSet = { ...userFunctions, ...groupFunctions, ...shadowFunctions };
