import type { FunctionSet } from '@saltern/contracts';
import { changingFunctions } from './file/change.js';
import { find } from './file/find.js';
import { inspectingFunctions } from './file/inspect.js';
import { settingsFileFunctions } from './file/settings.js';
import { textFunctions } from './file/text.js';
import { transferFunctions } from './file/transfer.js';

export const fileFunctions: FunctionSet = {
  ...inspectingFunctions,
  ...changingFunctions,
  ...textFunctions,
  ...transferFunctions,
  ...settingsFileFunctions,
  'file.find': find,
};
