import { basename } from 'node:path';

/** A link to the program under one of Salt's names stands for a command. */
export const LINKED_COMMANDS = new Map([
  ['salt', 'run'],
  ['salt-call', 'call'],
  ['salt-key', 'key'],
  ['salt-run', 'runner'],
]);

/** The name of Salt's that the program was started by, if any. Scripts then read Salt's own lines in its output. */
export function linkName(): string | undefined {
  const name = basename(process.argv[1] ?? '');
  return LINKED_COMMANDS.has(name) ? name : undefined;
}
