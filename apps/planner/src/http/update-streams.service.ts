import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Bell, Stores } from '@saltern/queue';
import { faultOf, PlannerLog } from '../log.js';
import { serveEvents } from './server-events.js';

const LOOK_AGAIN_MS = 2000;
const LEAST_GAP_MS = 20;

/** A client that is still there reconnects, and so has its token checked again. */
const LONGEST_STREAM_MS = 300_000;

export interface Update {
  readonly revision: number;
  readonly ended: boolean;
  readonly data: unknown;
}

/** Says what has happened since it was last called. */
export type Look = () => Promise<Update | 'nothing new' | 'gone'>;

/** Serves a rollout or an orchestration as server-sent events: `update` events, and then one `end`. */
@Injectable()
export class UpdateStreams {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  async serve(id: string, look: Look, response: ServerResponse): Promise<void> {
    const bell = new Bell();
    const stopListening = this.stores.changes.listen(id, bell.ring);
    await serveEvents(response, messagesOf(look, bell))
      .catch((error: unknown) => this.log.error({ id, ...faultOf(error) }, 'An event stream failed'))
      .finally(stopListening);
  }
}

async function* messagesOf(look: Look, bell: Bell): AsyncGenerator<string> {
  const endAt = Date.now() + LONGEST_STREAM_MS;
  while (Date.now() < endAt) {
    const update = await look();
    if (update === 'gone') return;
    if (update === 'nothing new') yield ': still here\n\n';
    else {
      const { revision, ended, data } = update;
      yield `id: ${revision}\nevent: ${ended ? 'end' : 'update'}\ndata: ${JSON.stringify(data)}\n\n`;
      if (ended) return;
    }
    await sleep(LEAST_GAP_MS);
    await bell.wait(LOOK_AGAIN_MS);
  }
}
