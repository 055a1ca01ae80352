import { compileStates, compileTop, singleChunk } from '@saltern/compile';
import type { Chunk, Minion } from '@saltern/contracts';
import { didYouMean, errorAt, hasErrors, type Problem } from '@saltern/diagnostics';
import { buildPlan, lowData, type Plan } from '@saltern/plan';
import type { Value } from '@saltern/python';
import { builtInStates } from '@saltern/states';
import type { StateCall } from './state-call.js';

/** With errors among the problems, neither the plan nor the view may be used. */
export interface Compiled {
  readonly problems: readonly Problem[];
  readonly chunks: readonly Chunk[];
  readonly plan?: Plan;
  /** The answer to a function that runs nothing. */
  readonly view?: Value;
}

/** Takes a `state.*` call through the compile and plan stages, as far as its action needs. */
export async function compileCall(call: StateCall, minion: Minion, strict: boolean): Promise<Compiled> {
  const { action, sls, saltenv, exclude, whitelist, single } = call;
  if (single) return planChunks([singleChunk(single.fun, single.name, single.args)], [], call, true);
  if (action === 'top') {
    const { top, problems } = await compileTop(minion, saltenv);
    return { problems, chunks: [], view: top };
  }
  const asWritten = action !== 'run' && action !== 'low' && action !== 'sls-names';
  const states = await compileStates(minion, { sls, saltenv, exclude, whitelist, asWritten });
  const { chunks, problems } = states;
  if (action === 'sls-exists') return { problems: [], chunks, view: !hasErrors(problems) };
  if (action === 'high') return { problems, chunks, view: hasErrors(problems) ? undefined : states.highData() };
  if (action === 'id-exists') {
    return { problems, chunks, view: call.ids?.every((id) => chunks.some((chunk) => chunk.id === id)) };
  }
  return planChunks(chunks, problems, call, strict && action === 'run');
}

function planChunks(chunks: readonly Chunk[], earlier: readonly Problem[], call: StateCall, strict: boolean): Compiled {
  // States are missing from a tree that did not compile, so its requisites would raise false alarms.
  if (hasErrors(earlier)) return { problems: earlier, chunks };
  const onlyId = call.ids?.[0];
  if (onlyId !== undefined && !chunks.some(({ id }) => id === onlyId)) {
    const hint = didYouMean(onlyId, new Set(chunks.map(({ id }) => id)));
    const message = `There is no state with the ID '${onlyId}' in ${call.sls?.join(', ')}`;
    return { problems: [errorAt(undefined, 'unknown-id', message, { hint })], chunks };
  }
  const asWritten = call.action === 'low-as-written';
  const { plan, problems } = buildPlan(chunks, { states: builtInStates, strict, onlyId, asWritten });
  const compiled = { problems: [...earlier, ...problems], chunks, plan };
  if (!plan || call.action === 'run') return compiled;
  return { ...compiled, view: call.action === 'sls-names' ? [...new Set(plan.chunks.map(({ sls }) => sls))] : lowData(plan) };
}
