import type { FunctionSet } from '@saltern/contracts';
import { configReaders } from './config.js';
import { defaultsFunctions } from './defaults.js';
import { grainReaders } from './grains.js';
import { hashFunctions } from './hashes.js';
import { hostReaders } from './host-readers.js';
import { pathFunctions } from './paths.js';
import { pillarReaders } from './pillar.js';
import { probeFunctions } from './probes.js';
import { chanceFunctions } from './random.js';
import { slsutilFunctions } from './slsutil.js';
import { treeFunctions } from './tree.js';

/** The functions that templates live on. All but a few need no machine, so the planner answers them itself. */
export const dataFunctions: FunctionSet = {
  ...grainReaders,
  ...pillarReaders,
  ...configReaders,
  ...defaultsFunctions,
  ...slsutilFunctions,
  ...treeFunctions,
  ...pathFunctions,
  ...hashFunctions,
  ...chanceFunctions,
  ...probeFunctions,
  ...hostReaders,
};
