import type { OutcomeSummary } from '@saltern/monitoring';
import type { HostRun, Rollout, Standing } from '@saltern/queue';

const CALLS_REMEMBERED = 20;

/** Runs that select the same states share a key, so that a dry run is compared with the real run before it. */
function callKeyOf({ function: fun, sls = [] }: Rollout): string {
  const selectsWholeFiles = ['state.apply', 'state.test', 'state.highstate', 'state.sls'].includes(fun);
  return `${selectsWholeFiles ? '' : fun} ${sls.join()}`;
}

/**
 * A host has drifted if a scheduled dry run finds something to change, or if any run does although the very same plan
 * was last applied to it without a failure.
 */
export function standingAfter(
  rollout: Rollout,
  run: HostRun,
  summary: OutcomeSummary,
  last: Standing | undefined,
  at: number,
): Standing {
  const call = callKeyOf(rollout);
  const applied = last?.applied ?? [];
  const dryRun = rollout.test || summary.predicted;
  const samePlan = applied.some(([key, mark]) => key === call && mark === run.planMark);
  const drifted = (summary.counts?.changed ?? 0) > 0 && (samePlan || (dryRun && rollout.trigger === 'schedule'));
  const others = applied.filter(([key]) => key !== call).slice(0, CALLS_REMEMBERED - 1);
  const afterRealRun = summary.succeeded && run.planMark ? [[call, run.planMark] as const, ...others] : others;
  // A frequent drift check must not hide a failure that only a real run meets.
  const failedForReal = dryRun ? last?.failing === true && !last.failureIsPredicted : !summary.succeeded;
  return {
    host: run.host,
    rollout: rollout.id,
    at,
    failing: failedForReal || !summary.succeeded,
    failureIsPredicted: (!failedForReal && !summary.succeeded) || undefined,
    drifted,
    applied: dryRun ? applied : afterRealRun,
  };
}
