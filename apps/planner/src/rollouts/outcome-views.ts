import type { CallOutcome, StateResult } from '@saltern/contracts';
import { publicIdOf } from '@saltern/monitoring';
import { Dict, toJson } from '@saltern/python';
import { hasRole, problemsFor } from '../auth/permissions.js';
import type { Principal } from '../http/access.js';

const WITHHELD = 'Not shown to this token';

/** A name, a comment and the changes can all hold pillar values or command output. So can a tag, through the name. */
function withholdState(state: StateResult): StateResult {
  const id = publicIdOf(state);
  const { sls, fun, result, runNumber, startedAt, durationMs, place, skipped, interrupted, ignored, guard } = state;
  return {
    ...{ id, sls, fun, result, runNumber, startedAt, durationMs, place, skipped, interrupted, ignored, guard },
    tag: safeTag(state),
    name: id,
    comment: WITHHELD,
    changes: state.changes.size > 0 ? new Dict([['changed', true]]) : new Dict(),
    attempts: state.attempts?.map((attempt) => ({ ...attempt, comment: WITHHELD })),
  };
}

function safeTag(state: StateResult): string {
  const [module, name] = state.fun.split('.');
  return `${module}_|-${publicIdOf(state)}_|-${state.runNumber}_|-${name}`;
}

/** A read token learns what happened to each state, and nothing that could quote pillar, a file or a command. */
export function outcomeFor(caller: Principal, outcome: CallOutcome): CallOutcome {
  if (outcome.kind === 'refused') return { ...outcome, problems: problemsFor(caller, outcome.problems) };
  if (hasRole(caller, 'run')) return outcome;
  if (outcome.kind === 'value') return { ...outcome, value: WITHHELD };
  const tags = new Map(outcome.results.map((state) => [state.tag, safeTag(state)]));
  const results = outcome.results.map((state) => ({
    ...withholdState(state),
    blockedBy: state.blockedBy?.flatMap((tag) => tags.get(tag) ?? []),
  }));
  return { ...outcome, results };
}

export function outcomeAsJson(outcome: CallOutcome): unknown {
  if (outcome.kind === 'value') return { ...outcome, value: toJson(outcome.value) };
  if (outcome.kind === 'refused') return outcome;
  const results = outcome.results.map((state) => ({
    ...state,
    name: toJson(state.name),
    changes: toJson(state.changes),
  }));
  return { ...outcome, results };
}
