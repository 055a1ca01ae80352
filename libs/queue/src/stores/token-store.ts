import type { Redis } from 'ioredis';
import { writeIf } from './atomic.js';
import type { Token } from './api-views.js';
import { KEYS } from './keys.js';
import { parseRecord, parseRecords, writeRecord } from './record.js';

/** API tokens, each under the hash of its secret. */
export class TokenStore {
  constructor(private readonly redis: Redis) {}

  /** False when the name is taken. */
  async add(hash: string, token: Token): Promise<boolean> {
    const taken = await writeIf(
      this.redis,
      [[['HEXISTS', KEYS.tokenNames, token.name], 0]],
      [
        ['HSET', KEYS.tokenNames, token.name, hash],
        ['HSET', KEYS.tokens, hash, writeRecord(token)],
      ],
    );
    return !taken;
  }

  async find(hash: string): Promise<Token | undefined> {
    const text = await this.redis.hget(KEYS.tokens, hash);
    return text === null ? undefined : parseRecord<Token>(text, 'token');
  }

  async list(): Promise<Token[]> {
    return [...parseRecords<Token>(await this.redis.hgetall(KEYS.tokens), 'token').values()];
  }

  /** False when there is no such token. */
  async remove(name: string): Promise<boolean> {
    const hash = await this.redis.hget(KEYS.tokenNames, name);
    if (hash === null) return false;
    const changed = await writeIf(
      this.redis,
      [[['HGET', KEYS.tokenNames, name], hash]],
      [
        ['HDEL', KEYS.tokenNames, name],
        ['HDEL', KEYS.tokens, hash],
      ],
    );
    return !changed;
  }
}
