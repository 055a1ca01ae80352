import { withOptions } from '@saltern/config';
import { HostError, type CallOutcome, type Config, type FunctionCall } from '@saltern/contracts';
import { formatProblems } from '@saltern/diagnostics';
import { collectGrains } from '@saltern/host/grains';
import { Dict, type Value } from '@saltern/python';
import { problemsOf, refusal } from './outcomes.js';
import { performWork, type WorkerSite } from './perform.js';
import { decodeJob, type Work } from './work.js';

/** What a worker tells the planner about its host. */
export interface HostProfile {
  readonly id: string;
  readonly grains: Dict;
  readonly opts: Dict;
  /** Those of the grains that an operator set. The planner adds this. */
  readonly pinnedGrains?: Dict;
}

/** The worker's own credentials, which no template needs. */
const PRIVATE_OPTIONS = /^(redis_|join_token$)/;

export function describeHost(config: Config): HostProfile {
  const opts = new Dict([...config.opts].filter(([name]) => typeof name === 'string' && !PRIVATE_OPTIONS.test(name)));
  return { id: config.id, grains: collectGrains(config), opts };
}

function asWorker(site: WorkerSite): WorkerSite {
  return { ...site, config: withOptions(site.config, { __cli: 'salt-minion' }) };
}

/** `RunStopped` and a ledger's rejection pass through, because they are the worker's to handle. */
export async function executeJob(job: string, site: WorkerSite): Promise<CallOutcome> {
  let work: Work;
  try {
    work = decodeJob(job);
  } catch (error) {
    return refusal(problemsOf(error));
  }
  return performWork(work, asWorker(site));
}

/** Answers a template on the planner that has called a host function. Throws `HostError` if the function fails. */
export async function answerHostCall(call: FunctionCall, site: WorkerSite, pillar = new Dict()): Promise<Value> {
  const work = { kind: 'function', call, grains: collectGrains(site.config), pillar, options: new Dict() } as const;
  const outcome = await performWork({ ...work, fromTemplate: true }, asWorker(site));
  if (outcome.kind === 'value') return outcome.value;
  const problems = outcome.kind === 'refused' ? outcome.problems : [];
  throw new HostError(problems.map((each) => (each.place ? formatProblems([each]) : each.message)).join('\n'));
}
