export { describeRemote, leadsTo, type Remote } from './access.js';
export { gitFunctions } from './functions.js';
export { refsUnder, Repository, type Refs } from './repository.js';
export { matchingSettings, settingValues, type SettingScope } from './settings.js';
