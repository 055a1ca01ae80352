import type { StateSet } from '@saltern/contracts';
import { cmdStates } from '../cmd/index.js';

export const softwareStates: StateSet = { ...cmdStates };
