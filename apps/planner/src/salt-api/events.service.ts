import { setTimeout as sleep } from 'node:timers/promises';
import { HttpException, Inject, Injectable } from '@nestjs/common';
import type { PlainRecord } from '@saltern/python';
import { Stores, type FleetEvent } from '@saltern/queue';
import type { Principal } from '../http/access.js';
import { asJson } from './hypermedia.js';
import { stampOf } from './job.js';
import { JobsService } from './jobs.service.js';

const LOOK_AGAIN_MS = 250;

/** How long a stream stays silent before it checks its session and tells proxies that it is alive. */
const QUIET_MS = 5000;

const message = (tag: string, data: PlainRecord) => `tag: ${tag}\ndata: ${asJson({ data, tag })}\n\n`;

/** The fleet's events as Salt's: one for each new job, and one for each return. */
@Injectable()
export class EventsService {
  constructor(
    @Inject(JobsService) private readonly jobs: JobsService,
    @Inject(Stores) private readonly stores: Stores,
  ) {}

  /** Nothing that happens after this resolves is missed. The messages end once `identify` refuses. */
  async fromNow(identify: () => Promise<Principal>): Promise<AsyncIterable<string>> {
    return this.after(await this.stores.events.end(), identify);
  }

  private async *after(start: string, identify: () => Promise<Principal>): AsyncGenerator<string> {
    let position = start;
    for (let checkedAt = Date.now(); ;) {
      const batch = await this.stores.events.read(position);
      if (batch.position === position && Date.now() - checkedAt < QUIET_MS) {
        await sleep(LOOK_AGAIN_MS, undefined, { ref: false });
        continue;
      }
      [position, checkedAt] = [batch.position, Date.now()];
      const caller = await identify().catch((error: unknown) => {
        if (!(error instanceof HttpException)) throw error;
      });
      if (!caller) return;
      // Many of Salt's clients read lines by hand, and would trip on a comment. A blank line is harmless to all.
      yield '\n';
      yield* this.translate(batch.events, caller);
    }
  }

  private async *translate(events: readonly FleetEvent[], caller: Principal): AsyncGenerator<string> {
    const told = events.filter(({ type }) => type === 'rollout-started' || type === 'host-finished');
    for (const jid of new Set(told.map(({ rollout }) => rollout))) {
      const rollout = await this.jobs.find(jid, caller);
      if (!rollout) continue;
      const arg = await this.jobs.argumentsOf(rollout, caller);
      for (const event of told.filter((each) => each.rollout === jid)) {
        const about = { jid, fun: rollout.function, user: rollout.startedBy, _stamp: stampOf(event.at) };
        if (event.type === 'host-finished') {
          const runs = await this.stores.rollouts.someHosts(jid, [event.host]);
          for (const [id, returned] of await this.jobs.returns(rollout, runs, caller))
            yield message(`salt/job/${jid}/ret/${id}`, { cmd: '_return', id, ...returned, fun_args: arg, ...about });
        } else {
          const { expression: tgt, type: tgt_type } = rollout.target;
          const minions = await this.jobs.hosts(rollout);
          yield message(`salt/job/${jid}/new`, { tgt, tgt_type, arg, minions, missing: [], ...about });
        }
      }
    }
  }
}
