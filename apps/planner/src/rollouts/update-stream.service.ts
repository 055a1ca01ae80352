import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { Stores, type RolloutUpdate } from '@saltern/queue';
import { UpdateStreams, type Look } from '../http/update-streams.service.js';
import { runViewOf, viewOf } from './views.js';

/**
 * A rollout as server-sent events. An event's ID is the revision that it brings the client up to, and it holds each host
 * that has changed since the one before. So a client can resume from any ID, at any planner, and no log need be kept.
 */
@Injectable()
export class UpdateStream {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(UpdateStreams) private readonly streams: UpdateStreams,
  ) {}

  serve(id: string, after: number, response: ServerResponse): Promise<void> {
    const { rollouts } = this.stores;
    let sent = { revision: after, view: '' };
    const look: Look = async () => {
      const head = await rollouts.head(id);
      if (!head) return 'gone';
      const rollout = viewOf(head);
      const current = { revision: head.revision, view: JSON.stringify(rollout) };
      if (current.revision === sent.revision && current.view === sent.view) return 'nothing new';
      // A revision that has gone back means that Redis lost its last moments.
      const changed = await rollouts.hostsChangedAfter(id, sent.revision > head.revision ? 0 : sent.revision);
      sent = current;
      const data: RolloutUpdate = { rollout, hosts: changed.map(runViewOf) };
      return { revision: head.revision, ended: head.progress.ending !== undefined, data };
    };
    return this.streams.serve(id, look, response);
  }
}
