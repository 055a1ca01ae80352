import type { FunctionSet } from '@saltern/contracts';
import { gitFunctions } from '../git/index.js';
import { mountFunctions } from '../mounts/index.js';
import { pipFunctions } from '../pip/index.js';
import { dnsFunctions } from './dns.js';

export const toolFunctions: FunctionSet = { ...gitFunctions, ...pipFunctions, ...mountFunctions, ...dnsFunctions };
