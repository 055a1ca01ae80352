import type { StateSet } from '@saltern/contracts';
import { alternativesStates } from '../alternatives/states.js';
import { debconfStates } from '../debconf/states.js';
import { localeStates } from '../locale/states.js';
import { sysctlPresent } from '../sysctl/present.js';
import { timezoneSystem } from '../timezone/system.js';

export const settingStates: StateSet = {
  ...alternativesStates,
  ...debconfStates,
  ...localeStates,
  'sysctl.present': sysctlPresent,
  'timezone.system': timezoneSystem,
};
