import type { StateSet } from '@saltern/contracts';
import { cronFile } from '../cron/file.js';
import { cronJobStates } from '../cron/jobs.js';
import { cronVariableStates } from '../cron/variables.js';
import { groupStates } from '../group/states.js';
import { sshAuthStates } from '../ssh_auth/states.js';
import { knownHostStates } from '../ssh_known_hosts/states.js';
import { absent } from '../user/absent.js';
import { present } from '../user/present.js';

export const accountStates: StateSet = {
  'user.present': present,
  'user.absent': absent,
  ...groupStates,
  ...sshAuthStates,
  ...knownHostStates,
  ...cronJobStates,
  ...cronVariableStates,
  'cron.file': cronFile,
};
