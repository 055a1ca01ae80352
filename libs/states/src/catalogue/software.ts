import type { StateSet } from '@saltern/contracts';
import { cmdStates } from '../cmd/index.js';
import { pkgStates } from '../pkg/index.js';
import { pkgrepoStates } from '../pkgrepo/index.js';
import { serviceStates } from '../service/index.js';

export const softwareStates: StateSet = { ...cmdStates, ...pkgStates, ...pkgrepoStates, ...serviceStates };
