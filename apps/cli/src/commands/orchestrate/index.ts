import type { Command } from 'commander';
import { registerOrchestration } from './manage.js';
import { registerOrchestrate } from './start.js';

export function register(program: Command): void {
  registerOrchestrate(program);
  registerOrchestration(program);
}
