import type { StateSet } from '@saltern/contracts';
import { environStates } from '../environ/states.js';
import { grainListStates } from '../grains/list-states.js';
import { grainStates } from '../grains/states.js';
import { moduleStates } from '../module/states.js';

export const minionStates: StateSet = { ...environStates, ...grainStates, ...grainListStates, ...moduleStates };
