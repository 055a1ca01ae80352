import type { StateSet } from '@saltern/contracts';
import { cmdStates } from '../cmd/index.js';
import { pkgStates } from '../pkg/index.js';

export const softwareStates: StateSet = { ...cmdStates, ...pkgStates };
