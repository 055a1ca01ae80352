import { Inject, Injectable } from '@nestjs/common';
import { Stores, type AuditEntry, type Page } from '@saltern/queue';
import type { Principal } from '../http/access.js';
import { pageOf, type PageQuery } from '../http/paging.js';
import { PlannerLog } from '../log.js';

export type Actor = Pick<Principal, 'name' | 'address'>;

const LONGEST_DETAIL = 500;

@Injectable()
export class AuditService {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  /** `action` reads like `rollout.cancel`. Nothing here is sealed, so pass no argument of a call. */
  async record({ name: actor, address }: Actor, action: string, subject?: string, detail?: string): Promise<void> {
    const entry = { actor, action, subject, detail: detail?.slice(0, LONGEST_DETAIL), address };
    this.log.info(entry, 'audit');
    await this.stores.audit.append({ at: Date.now(), ...entry });
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<AuditEntry>> {
    return pageOf(await this.stores.audit.newest(limit + 1, cursor), limit, ({ id }) => id);
  }
}
