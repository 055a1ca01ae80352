import { ExitCode, type CallOutcome } from '@saltern/contracts';
import type { Problem } from '@saltern/diagnostics';
import { decodeWire } from '@saltern/python';
import type { HostEnding, HostReport, HostRunView, HostStatus } from '@saltern/queue';
import type { ApiClient } from './client.js';
import { patiently } from './updates.js';

export interface HostResult {
  readonly run: HostRunView;
  /** Absent when the host ran nothing, or never said how it went. */
  readonly outcome?: CallOutcome;
  readonly health?: CallOutcome;
  readonly warnings: readonly Problem[];
}

const WITHOUT_OUTCOME: Readonly<Record<HostEnding, string>> = {
  offline: 'Did not return: the host is offline',
  expired: 'Not run: the host did not start it before its deadline',
  lost: 'Did not return',
  cancelled: 'Not run: the rollout was cancelled',
  skipped: 'Not run: the rollout stopped before this host',
  busy: 'Not run: the host was still busy',
  invalid: 'Not run: its plan is invalid',
  failed: 'Failed',
  succeeded: 'Succeeded',
};

export const isEnding = (status: HostStatus): status is HostEnding => Object.hasOwn(WITHOUT_OUTCOME, status);

export function explainStatus({ status, reason }: HostRunView): string {
  const text = isEnding(status) ? WITHOUT_OUTCOME[status] : `No result yet: the host is ${status}`;
  return reason ? `${text}. ${reason}` : text;
}

/** What to print as the host's return. A failed health check joins the states, so that the failure is not out of sight. */
export function returnOf({ run, outcome, health }: HostResult): CallOutcome {
  if (!outcome) return { kind: 'value', value: explainStatus(run), exitCode: ExitCode.refused };
  if (!health || health.exitCode === ExitCode.ok) return outcome;
  if (outcome.kind !== 'states' || health.kind !== 'states') return health;
  const checks = health.results.map((result) => ({ ...result, runNumber: result.runNumber + outcome.results.length }));
  return { ...health, results: [...outcome.results, ...checks] };
}

const REQUESTS_AT_ONCE = 8;

export async function fetchResult(client: ApiClient, id: string, host: string): Promise<HostResult> {
  const path = `/v1/rollouts/${id}/hosts/${encodeURIComponent(host)}?format=wire`;
  const { outcome, health, problems, ...run } = await patiently(() => client.get<HostReport>(path));
  const read = (wire: unknown) => (typeof wire === 'string' ? (decodeWire(wire) as CallOutcome) : undefined);
  return { run, outcome: read(outcome), health: read(health), warnings: problems as Problem[] };
}

/** In the order given, a few at a time. */
export async function* fetchResults(
  client: ApiClient,
  id: string,
  runs: readonly HostRunView[],
): AsyncGenerator<HostResult> {
  for (let at = 0; at < runs.length; at += REQUESTS_AT_ONCE) {
    yield* await Promise.all(runs.slice(at, at + REQUESTS_AT_ONCE).map(({ host }) => fetchResult(client, id, host)));
  }
}
