import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Stores, type RolloutUpdate } from '@saltern/queue';
import { Bell } from '../bell.js';
import { serveEvents } from '../http/server-events.js';
import { faultOf, PlannerLog } from '../log.js';
import { runViewOf, viewOf } from './views.js';

const LOOK_AGAIN_MS = 2000;
const LEAST_GAP_MS = 20;

/** A client that is still there reconnects, and so has its token checked again. */
const LONGEST_STREAM_MS = 300_000;

/**
 * A rollout as server-sent events. An event's ID is the revision that it brings the client up to, and it holds each host
 * that has changed since the one before. So a client can resume from any ID, at any planner, and no log need be kept.
 */
@Injectable()
export class UpdateStream {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  async serve(id: string, after: number, response: ServerResponse): Promise<void> {
    const bell = new Bell();
    const stopListening = this.stores.changes.listen(id, bell.ring);
    await serveEvents(response, this.messages(id, after, bell))
      .catch((error: unknown) => this.log.error({ rollout: id, ...faultOf(error) }, 'An event stream failed'))
      .finally(stopListening);
  }

  private async *messages(id: string, after: number, bell: Bell): AsyncGenerator<string> {
    const { rollouts } = this.stores;
    const endAt = Date.now() + LONGEST_STREAM_MS;
    let sent = { revision: after, view: '' };
    while (Date.now() < endAt) {
      const head = await rollouts.head(id);
      if (!head) return;
      const rollout = viewOf(head);
      const current = { revision: head.revision, view: JSON.stringify(rollout) };
      const ended = head.progress.ending !== undefined;
      if (current.revision === sent.revision && current.view === sent.view) yield ': still here\n\n';
      else {
        // A revision that has gone back means that Redis lost its last moments.
        const changed = await rollouts.hostsChangedAfter(id, sent.revision > head.revision ? 0 : sent.revision);
        const update: RolloutUpdate = { rollout, hosts: changed.map(runViewOf) };
        yield `id: ${head.revision}\nevent: ${ended ? 'end' : 'update'}\ndata: ${JSON.stringify(update)}\n\n`;
      }
      if (ended) return;
      sent = current;
      await sleep(LEAST_GAP_MS);
      await bell.wait(LOOK_AGAIN_MS);
    }
  }
}
