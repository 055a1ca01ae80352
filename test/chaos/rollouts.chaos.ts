import { afterAll, expect, it } from '@jest/globals';
import { command, Fleet, until } from '../support/fleet/index.js';
import { pick, Saboteur, seeded } from './saboteur.js';

const ROLLOUTS = Number(process.env.CHAOS_ROLLOUTS ?? 200);
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const HOSTS = ['a', 'b', 'c'];
const AT_ONCE = 3;
const LOCK_MS = 1500;
const STUCK_MS = 300_000;

/** Each command writes `+ROLLOUT.STEP` to its host's trace when it begins, and `-ROLLOUT.STEP` when it ends. */
const traced = (step: string, more = {}): string => {
  const mark = (sign: string) => `echo ${sign}{{ pillar.number }}.${step} >> $WORK/{{ grains.id }}`;
  return command(step, `${mark('+')}; sleep 0.05; ${mark('-')}`, more);
};

const STEPS = ['first', 'second', 'third', 'fourth'];
const SLS = [
  "{% do salt['cmd.shell']('echo ' ~ pillar.number ~ '.' ~ grains.id ~ ' >> $WORK/calls') %}\n",
  traced('first'),
  traced('second', { require: [{ cmd: 'first' }] }),
  'file:\n  file.managed:\n    - name: $WORK/{{ grains.id }}.conf\n    - source: salt://source.txt\n',
  traced('third'),
  traced('fourth'),
].join('');

let fleet: Fleet;
afterAll(() => fleet?.stop());

/** As a pipeline behind a balancer would: it repeats a request, to any planner, until one answers. */
function ask(method: string, route: string, request = {}, accept = (_body) => true) {
  let planner = 0;
  let last: unknown;
  const attempt = async () => {
    planner = (planner + 1) % fleet.planners.length;
    last = await fleet.api(method, route, { ...request, planner });
    const { status, body } = last as { status: number; body: unknown };
    return status < 300 && accept(body) && body;
  };
  return until(`${method} ${route} succeeds`, attempt, STUCK_MS).catch((error) => {
    throw new Error(`${error.message}. The last answer: ${JSON.stringify(last)}`);
  });
}

async function rollOut(number: number, strategy: object) {
  fleet.write('states', { [`padding/${number % 5}`]: String(number) });
  const body = {
    target: '*',
    args: ['site'],
    kwargs: { pillar: { number } },
    waitOffline: '1h',
    skipInvalid: true,
    ...strategy,
  };
  const startedAt = Date.now();
  const { id } = await ask('POST', '/v1/rollouts', { body, headers: { 'idempotency-key': `chaos-${number}` } });
  await ask('GET', `/v1/rollouts/${id}`, {}, (rollout) => rollout.finishedAt !== undefined);
  const tookMs = Date.now() - startedAt;
  const reports = await Promise.all(HOSTS.map((host) => ask('GET', `/v1/rollouts/${id}/hosts/${host}`)));
  return { number, tookMs, reports };
}

/** What is wrong with a host's report of one rollout, going by what its trace shows. */
function faultsIn(number: number, report, trace: Set<string>): string[] {
  const saw = (sign: string, step: string) => trace.has(`${sign}${number}.${step}`);
  if (report.status === 'invalid') {
    const excused = /interrupted/.test(JSON.stringify(report)) && !STEPS.some((step) => saw('+', step));
    return excused ? [] : [`refused: ${JSON.stringify(report)}`];
  }
  if (!['succeeded', 'failed'].includes(report.status)) return [`ended as ${report.status}`];
  const results = Object.fromEntries(report.outcome.results.map((result) => [result.id, result]));
  const wrong = [...STEPS, 'file'].filter((step) => {
    const { result, comment } = results[step];
    if (result) return step !== 'file' && !saw('-', step);
    return !/interrupted/i.test(comment) && !(step === 'second' && !results.first.result && !saw('+', step));
  });
  const allTrue = Object.values(results).every(({ result }) => result);
  return [
    ...wrong.map((step) => `${step}: ${results[step].comment}`),
    ...(allTrue === (report.status === 'succeeded') ? [] : ['wrong status']),
  ];
}

const repeated = (lines: string[]): string[] => lines.filter((line, index) => lines.indexOf(line) !== index);
const overlapping = (lines: string[]): string[] =>
  lines.filter((line, index) => line[0] === '-' && lines[index - 1] !== `+${line.slice(1)}`);

it(`loses, sticks and repeats nothing over ${ROLLOUTS} rollouts with seed ${SEED}`, async () => {
  fleet = await Fleet.start({
    planners: 2,
    workers: HOSTS,
    states: { 'site.sls': SLS, 'source.txt': 'content\n' },
    master: { job_lock_seconds: LOCK_MS / 1000, rollout_lease_seconds: 2 },
  });
  const random = seeded(SEED);
  const strategies = [{}, { batch: 2 }, { waves: '1,100%', maxFailures: '100%' }];
  const waiting = Array.from({ length: ROLLOUTS }, (_, number) => [number, pick(random, strategies)] as const);
  const progress = () => HOSTS.flatMap((host) => fleet.lines(host)).length / (HOSTS.length * STEPS.length * 2);
  const saboteur = new Saboteur(fleet, random, LOCK_MS, progress);
  const startedAt = Date.now();
  const ended = [];
  const client = async () => {
    for (let next = waiting.shift(); next; next = waiting.shift()) ended.push(await rollOut(...next));
  };
  await Promise.all([
    saboteur.run(),
    Promise.all(Array.from({ length: AT_ONCE }, client)).finally(() => saboteur.stop()),
  ]);

  const traces = HOSTS.map((host) => fleet.lines(host));
  const reports = ended.flatMap((rollout) => rollout.reports);
  const times = ended.map(({ tookMs }) => tookMs / 1000).sort((x, y) => x - y);
  const count = (status: string) => reports.filter((report) => report.status === status).length;
  const findings = {
    rolloutsInHistory: (await ask('GET', '/v1/rollouts?limit=1000')).items.length,
    repeated: [...traces, fleet.lines('calls')].flatMap(repeated),
    overlapping: traces.flatMap(overlapping),
    misreported: HOSTS.flatMap((host, index) => {
      const trace = new Set(traces[index]);
      return ended.flatMap(({ number, reports }) =>
        faultsIn(number, reports[index], trace).map((fault) => `${number} on ${host}: ${fault}`),
      );
    }),
  };
  const figures = {
    seed: SEED,
    seconds: Math.round((Date.now() - startedAt) / 1000),
    faults: saboteur.counts,
    hostRuns: {
      succeeded: count('succeeded'),
      withInterruptedChunk: count('failed'),
      withInterruptedCall: count('invalid'),
    },
    commandsStarted: traces.flat().filter((line) => line[0] === '+').length,
    templateCalls: fleet.lines('calls').length,
    rolloutSeconds: { median: times[times.length >> 1], longest: times.at(-1) },
  };
  process.stdout.write(`${JSON.stringify({ ...figures, ...findings }, null, 2)}\n`);
  expect(findings).toEqual({
    rolloutsInHistory: Math.min(ROLLOUTS, 1000),
    repeated: [],
    overlapping: [],
    misreported: [],
  });
});
