import { basename } from 'node:path';
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { reportFailure } from './report-failure.js';

interface CommandGroup {
  readonly names: readonly string[];
  load(): Promise<{ register(program: Command): void }>;
}

// Only the group that is asked for is loaded, so that a local command pays for neither Redis nor HTTP.
const GROUPS: readonly CommandGroup[] = [
  { names: ['call'], load: () => import('./commands/call/index.js') },
  { names: ['check', 'graph', 'explain'], load: () => import('./commands/inspect/index.js') },
  { names: ['run', 'rollout', 'schedule', 'token'], load: () => import('./commands/operate/index.js') },
  { names: ['orchestrate', 'orchestration'], load: () => import('./commands/orchestrate/index.js') },
  { names: ['up', 'planner', 'worker', 'metrics', 'key'], load: () => import('./commands/serve/index.js') },
  { names: ['links'], load: () => import('./commands/links/index.js') },
];

/** A link to the program under one of Salt's names stands for a command. */
const LINK_NAMES = new Map([
  ['salt-call', 'call'],
  ['salt', 'run'],
  ['salt-key', 'key'],
]);

async function main(words: readonly string[]): Promise<void> {
  const program = new Command('saltern')
    .description(manifest.description)
    .version(`saltern ${manifest.version}`)
    .enablePositionalOptions();
  const asked = GROUPS.filter(({ names }) => names.includes(words[0] ?? ''));
  for (const group of asked.length > 0 ? asked : GROUPS) (await group.load()).register(program);
  await program.parseAsync(words, { from: 'user' });
}

// A reader that leaves early, as `head` does, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const linked = LINK_NAMES.get(basename(process.argv[1] ?? ''));
main([...(linked ? [linked] : []), ...process.argv.slice(2)]).catch(reportFailure);
