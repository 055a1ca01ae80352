import type { StateSet } from '@saltern/contracts';
import { groupStates } from '../group/states.js';
import { absent } from '../user/absent.js';
import { present } from '../user/present.js';

export const accountStates: StateSet = { 'user.present': present, 'user.absent': absent, ...groupStates };
