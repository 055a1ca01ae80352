import type { Command } from 'commander';
import { registerCheck } from './check/command.js';
import { registerExplain } from './explain/command.js';
import { registerGraph } from './graph/command.js';

export function register(program: Command): void {
  registerCheck(program);
  registerGraph(program);
  registerExplain(program);
}
