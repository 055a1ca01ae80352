import { Inject, Injectable } from '@nestjs/common';
import { Stores, type AuditEntry, type Page } from '@saltern/queue';
import type { Principal } from '../http/access.js';
import { pageOf, type PageQuery } from '../http/paging.js';
import { RateLimiter } from '../http/rate-limiter.js';
import { PlannerLog } from '../log.js';

export type Actor = Pick<Principal, 'name' | 'address'>;

const LONGEST_DETAIL = 500;

/** What anybody can cause as often as they like, with no token or a read token. */
const NOISE = new Set(['login.accept', 'login.refuse', 'request.forbid', 'webhook.refuse', 'key.request', 'key.deny']);

@Injectable()
export class AuditService {
  private readonly repeats = new RateLimiter();

  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  /** `action` reads like `rollout.cancel`. Nothing here is sealed, so pass no argument of a call. */
  async record({ name: actor, address }: Actor, action: string, subject?: string, detail?: string): Promise<void> {
    const entry = { actor, action, subject, detail: detail?.slice(0, LONGEST_DETAIL), address };
    this.log.info(entry, 'audit');
    await this.stores.audit[NOISE.has(action) ? 'appendNoise' : 'append']({ at: Date.now(), ...entry });
  }

  /** For what a token can repeat at no cost: only the first few of each minute are kept. */
  async recordFirstFew(actor: Actor, action: string, subject?: string): Promise<void> {
    const kind = `${action} ${actor.name}`;
    if (this.repeats.secondsToWait(kind) > 0) return;
    this.repeats.fail(kind);
    await this.record(actor, action, subject);
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<AuditEntry>> {
    return pageOf(await this.stores.audit.newest(limit + 1, cursor), limit, ({ id }) => id);
  }
}
