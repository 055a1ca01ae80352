import type { StateSet } from '@saltern/contracts';
import { gitStates } from '../git/index.js';
import { mountStates } from '../mount/index.js';
import { pipStates } from '../pip/index.js';
import { managed } from '../virtualenv/managed.js';

export const toolStates: StateSet = { ...gitStates, ...pipStates, 'virtualenv.managed': managed, ...mountStates };
