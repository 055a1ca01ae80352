import { isUtf8 } from 'node:buffer';
import type { Redis } from 'ioredis';

// Redis's own DUMP would tie a fixture to one version of Redis, and nobody could read it.

type Word = string | { base64: string };

/** What each key holds, as the commands that make it again. */
export type RedisDump = Record<string, { commands: Word[][]; ttlMs?: number }>;

const wordOf = (bytes: Buffer): Word =>
  isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : { base64: bytes.toString('base64') };

async function commandsFor(redis: Redis, key: string): Promise<Word[][]> {
  const type = await redis.type(key);
  const each = (verb: string, rows: Buffer[][]) => rows.map((row) => [verb, ...row.map(wordOf)]);
  if (type === 'string') return each('SET', [[await redis.getBuffer(key)]]);
  if (type === 'set') return each('SADD', [await redis.smembersBuffer(key)]);
  if (type === 'list') return each('RPUSH', [await redis.lrangeBuffer(key, 0, -1)]);
  if (type === 'hash') {
    return Object.entries(await redis.hgetallBuffer(key)).map(([field, value]) => ['HSET', field, wordOf(value)]);
  }
  if (type === 'zset') {
    const members = await redis.zrange(key, 0, -1);
    return Promise.all(members.map(async (member) => ['ZADD', String(await redis.zscore(key, member)), member]));
  }
  if (type === 'stream') {
    return each(
      'XADD',
      (await redis.xrangeBuffer(key, '-', '+')).map(([id, fields]) => [id, ...fields]),
    );
  }
  // It has expired since it was listed.
  if (type === 'none') return [];
  throw new Error(`${key} is a ${type}, which a fixture cannot hold yet`);
}

export async function dumpRedis(redis: Redis): Promise<RedisDump> {
  const dump: RedisDump = {};
  for (const key of (await redis.keys('*')).sort()) {
    const ttlMs = await redis.pttl(key);
    dump[key] = { commands: await commandsFor(redis, key), ...(ttlMs > 0 && { ttlMs }) };
  }
  return dump;
}

export async function loadRedis(redis: Redis, dump: RedisDump): Promise<void> {
  const bytesOf = (word: Word) => (typeof word === 'string' ? word : Buffer.from(word.base64, 'base64'));
  for (const [key, { commands, ttlMs }] of Object.entries(dump)) {
    for (const [verb, ...words] of commands) await redis.call(verb as string, key, ...words.map(bytesOf));
    if (ttlMs) await redis.pexpire(key, ttlMs);
  }
}
