import { InvalidArgumentError, type Command } from 'commander';
import { registerKey } from './key/register.js';
import { runService, WORKER_SETTINGS_VARIABLE, type Service } from './run-service.js';

interface Flags {
  readonly configDir?: string;
}

/** Each part is a bundle of its own, so that this program stays small. */
async function startPart(name: string, ...args: unknown[]): Promise<Service> {
  const part = (await import(new URL(`./${name}.js`, import.meta.url).href)) as {
    start(...args: unknown[]): Promise<Service>;
  };
  return part.start(...args);
}

function readCount(text: string): number {
  if (!/^\d{1,3}$/.test(text)) throw new InvalidArgumentError('Use a whole number from 0 to 999.');
  return Number(text);
}

/** The variables are removed, so that no command of a state inherits them. */
function takeWorkerSettings(id: string | undefined): object {
  const { SALTERN_JOIN_TOKEN: token, [WORKER_SETTINGS_VARIABLE]: fromUp = '{}' } = process.env;
  delete process.env.SALTERN_JOIN_TOKEN;
  delete process.env[WORKER_SETTINGS_VARIABLE];
  return { id, join_token: token || undefined, ...(JSON.parse(fromUp) as object) };
}

/** Loading makes V8 grow its young heap, which an idle worker would then keep: about 7 MiB on every host. */
async function startWorker(configDir: string | undefined, id: string | undefined): Promise<Service> {
  const v8 = await import('node:v8');
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  const worker = await startPart('worker', configDir, takeWorkerSettings(id));
  v8.setFlagsFromString('--semi-space-growth-factor=2');
  return worker;
}

export function register(program: Command): void {
  const server = (name: string, summary: string, file: string, examples: string): Command =>
    program
      .command(name)
      .description(summary)
      .option('-c, --config-dir <dir>', `the folder of the ${file}`)
      .addHelpText('after', `\nExamples:${examples}`);

  server('up', 'run Redis, a planner, metrics and workers on this machine', 'master or minion file', UP_EXAMPLES)
    .option('--workers <count>', 'how many workers to run, named local1, local2...', readCount, 1)
    .action(({ configDir, workers }: Flags & { workers: number }) =>
      runService(() => startPart('up', configDir, workers)),
    );

  server('planner', 'run a planner, on the Redis that redis_url names', 'master file', PLANNER_EXAMPLES).action(
    ({ configDir }: Flags) => runService(() => startPart('planner', configDir)),
  );

  server('worker', "run this host's worker, for the planner that master names", 'minion file', WORKER_EXAMPLES)
    .option('--id <id>', 'the ID of this host, in place of the one in the minion file')
    .action(({ configDir, id }: Flags & { id?: string }) => runService(() => startWorker(configDir, id)));

  server('metrics', "serve the fleet's Prometheus metrics", 'master file', METRICS_EXAMPLES).action(
    ({ configDir }: Flags) => runService(() => startPart('metrics', configDir)),
  );

  registerKey(program);
}

const UP_EXAMPLES = `
  saltern up -c /etc/salt               one worker, local1; prints "ready" when it can take a job
  saltern up -c ./etc --workers 3       then: saltern run -c ./etc '*' state.apply`;

const PLANNER_EXAMPLES = `
  saltern planner -c /etc/salt          with "redis_url: redis://127.0.0.1:6379" in /etc/salt/master`;

const WORKER_EXAMPLES = `
  saltern worker -c /etc/salt           with "master: planner.example.com" in /etc/salt/minion
  SALTERN_JOIN_TOKEN=join.1f0c... saltern worker --id web1
                                        joins without waiting for "saltern key accept web1"`;

const METRICS_EXAMPLES = `
  saltern metrics -c /etc/salt          then: curl http://127.0.0.1:2112/metrics`;
