import type { Page as ListPage, RolloutStatus, RolloutView } from '@saltern/queue';
import { useState } from 'preact/hooks';
import { get } from '../api/client.js';
import { useLoaded } from '../api/use-loaded.js';
import { callText, duration, starterText, targetText } from '../format.js';
import { rolloutLink } from '../route.js';
import { useMay } from '../session.js';
import { Await, Empty, Page, When } from '../ui/page.js';
import { Badge, CountsBar, DryRunTag, labelOf } from '../ui/status.js';
import { Table } from '../ui/table.js';

const FILTERS: readonly RolloutStatus[] = [
  ...(['running', 'awaiting-approval', 'paused', 'succeeded'] as const),
  ...(['failed', 'halted', 'refused', 'cancelled'] as const),
];

const COLUMNS = {
  Status: ({ status }: RolloutView) => <Badge status={status} />,
  Rollout: (rollout: RolloutView) => (
    <>
      <a href={rolloutLink(rollout.id)}>{callText(rollout)}</a> <DryRunTag of={rollout} />
    </>
  ),
  Target: ({ target }: RolloutView) => <code>{targetText(target)}</code>,
  Hosts: ({ counts, hosts }: RolloutView) => (
    <span class="gauge">
      <CountsBar counts={counts} /> {counts.succeeded ?? 0} of {hosts}
    </span>
  ),
  Started: ({ createdAt }: RolloutView) => <When at={createdAt} />,
  By: starterText,
  Took: ({ createdAt, finishedAt }: RolloutView) => finishedAt && duration(finishedAt - createdAt),
};

export function RolloutsPage() {
  const [status, setStatus] = useState('');
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const cursor = cursors.at(-1);
  const query = new URLSearchParams({ limit: '50', ...(status && { status }), ...(cursor && { cursor }) }).toString();
  const page = useLoaded(
    query,
    (signal) => get<ListPage<RolloutView>>(`rollouts?${query}`, signal),
    () => 2000,
  );
  const choose = (chosen: string) => {
    setStatus(chosen);
    setCursors([]);
  };
  const actions = (
    <>
      <select aria-label="Filter by status" onChange={(event) => choose(event.currentTarget.value)}>
        <option value="">Any status</option>
        {FILTERS.map((each) => (
          <option value={each}>{labelOf(each)}</option>
        ))}
      </select>
      {useMay('run') && (
        <a class="button primary" href="#/rollouts/new">
          New rollout
        </a>
      )}
    </>
  );
  return (
    <Page title="Rollouts" actions={actions}>
      <Await loading={page}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Table label="Rollouts" rows={items} keyOf={({ id }) => id} columns={COLUMNS} />
            ) : status ? (
              <Empty title="No rollout has this status" />
            ) : (
              <Empty title="No rollouts yet">
                They show here as they start, whether from this console, a schedule or{' '}
                <code>saltern run '*' state.apply</code>.
              </Empty>
            )}
            <div class="actions">
              {cursor && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer</button>}
              {next && next !== cursor && <button onClick={() => setCursors([...cursors, next])}>Older</button>}
            </div>
          </>
        )}
      </Await>
    </Page>
  );
}
