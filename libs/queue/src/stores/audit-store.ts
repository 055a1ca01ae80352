import type { Redis } from 'ioredis';
import type { AuditEntry } from './api-views.js';
import { KEYS } from './keys.js';
import { parseRecord, writeRecord } from './record.js';

const ENTRIES_KEPT = 100_000;

/** Who did what. */
export class AuditStore {
  constructor(private readonly redis: Redis) {}

  async append(entry: Omit<AuditEntry, 'id'>): Promise<void> {
    await this.redis.xadd(KEYS.audit, 'MAXLEN', '~', ENTRIES_KEPT, '*', 'entry', writeRecord(entry));
  }

  /** Newest first, from the one after `cursor`. */
  async newest(limit: number, cursor?: string): Promise<AuditEntry[]> {
    const entries = await this.redis.xrevrange(KEYS.audit, cursor ? `(${cursor}` : '+', '-', 'COUNT', limit);
    return entries.map(([id, [, text = '']]) => ({ id, ...parseRecord<Omit<AuditEntry, 'id'>>(text, 'audit entry') }));
  }

  async trim(before: number): Promise<void> {
    await this.redis.xtrim(KEYS.audit, 'MINID', Math.max(0, Math.floor(before)));
  }
}
