import { setImmediate as breathe } from 'node:timers/promises';
import { compileTarget, type CompiledTarget } from '@saltern/compile';
import { option } from '@saltern/config';
import { arg, ArgumentError, type Config, type FunctionSet } from '@saltern/contracts';
import { note, ProblemError, withNotes } from '@saltern/diagnostics';
import { Dict } from '@saltern/python';
import type { Target, Trees } from '@saltern/queue';
import type { HostRef } from './protocol.js';
import { wholePillar, type Workbench } from './workbench.js';

const NEEDS_ONLY_THE_ID: readonly Target['type'][] = ['glob', 'list', 'pcre'];

/** Throws `ArgumentError` for a malformed target, which in Salt would silently match nothing. */
export function checkedTarget(config: Config, target: Target): CompiledTarget {
  const compiled = compileTarget(target, option(config, 'nodegroups', arg.dict.default(new Dict(), '')));
  const faults = compiled.faults.map(({ message, hint }) => (hint ? `${message}. ${hint}` : message));
  if (faults.length > 0) throw new ArgumentError(faults.join('\n'));
  return compiled;
}

export interface MatchRequest {
  readonly target: Target;
  readonly hosts: readonly HostRef[];
  readonly trees: Trees;
  /** For the pillar files. */
  functionsFor(host: HostRef): FunctionSet;
}

/** The IDs of the hosts that the target selects. Throws if the target is malformed or a pillar that it needs is broken. */
export async function matchHosts(bench: Workbench, request: MatchRequest): Promise<string[]> {
  const { target, hosts } = request;
  const { matches, usesPillar } = checkedTarget(bench.config, target);
  const profiles = NEEDS_ONLY_THE_ID.includes(target.type)
    ? []
    : await Promise.all(hosts.map((host) => bench.profile(host)));
  const matched: string[] = [];
  for (const [index, host] of hosts.entries()) {
    const grains = profiles[index]?.grains ?? new Dict();
    const pillar = usesPillar ? await pillarToMatch(bench, request, host) : new Dict();
    if (matches({ id: host.id, grains, pillar })) matched.push(host.id);
  }
  return matched;
}

/** Taking a broken pillar for an empty one would let `not I@role:db` select a database. */
async function pillarToMatch(bench: Workbench, request: MatchRequest, host: HostRef): Promise<Dict> {
  await breathe();
  try {
    return await wholePillar(await bench.site(host, request.trees, request.functionsFor(host)));
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const why = note(undefined, `in the pillar of ${host.id}, which the target needs`);
    throw new ProblemError(error.problems.map((problem) => withNotes(problem, [why])));
  }
}
