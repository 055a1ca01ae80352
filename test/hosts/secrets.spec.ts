import fs from 'node:fs';
import zlib from 'node:zlib';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { command, filesUnder, Fleet, gate, until } from '../support/fleet/index.js';

const SECRETS = ['first-hunter2-Zq8xW', 'second-hunter2-Lm4vK'];
const DECOMPRESSORS = [zlib.inflateRawSync, zlib.inflateSync, zlib.gunzipSync, zlib.brotliDecompressSync];

/** Whether a secret shows after any mix of decoding and decompressing. A format's header may come first. */
function reveals(bytes: Buffer, depth = 0): boolean {
  const text = bytes.toString('latin1');
  if (SECRETS.some((secret) => text.includes(secret))) return true;
  if (depth === 3) return false;
  const inner = [
    ...(text.match(/[\w+/-]{40,}/g) ?? []).flatMap((run) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64')),
    ),
    ...(text.match(/[0-9a-f]{38,}/gi) ?? []).map((run) => Buffer.from(run, 'hex')),
  ];
  for (const skip of bytes.length < 60 ? [] : [0, 1, 2, 4, 14]) {
    for (const decompress of DECOMPRESSORS) {
      try {
        inner.push(decompress(bytes.subarray(skip)));
      } catch {
        // It is not in that format.
      }
    }
  }
  return inner.some((each) => reveals(each, depth + 1));
}

async function storedInRedis(): Promise<[string, Buffer][]> {
  const redis = fleet.redis.client();
  const readers = {
    string: ['GET'],
    hash: ['HGETALL'],
    list: ['LRANGE', 0, -1],
    set: ['SMEMBERS'],
    zset: ['ZRANGE', 0, -1],
    stream: ['XRANGE', '-', '+'],
  };
  const found = [];
  for (const key of await redis.keys('*')) {
    const [reader, ...args] = readers[await redis.type(key)] ?? ['GET'];
    const values = [await redis.callBuffer(reader, key, ...args)]
      .flat(4)
      .flatMap((each) => (Buffer.isBuffer(each) ? [each] : Object.values(each ?? {})));
    found.push(...[Buffer.from(key), ...values].map((value) => [`Redis key ${key}`, Buffer.from(value)]));
  }
  return found;
}

async function leaks(): Promise<string[]> {
  const files = ['planner', 'hosts', 'redis'].flatMap((folder) => filesUnder(fleet.path(folder)));
  const logs = [fleet.planner, fleet.metrics, ...fleet.workers.values()];
  const places: [string, Buffer][] = [
    ...(await storedInRedis()),
    ...files.filter((file) => fs.existsSync(file)).map((file) => [file, fs.readFileSync(file)]),
    ...logs.map(({ words, output }) => [`the log of ${words[0]}`, Buffer.from(output)]),
    ['the metrics', Buffer.from(await fleet.scrape())],
  ];
  expect(places.length).toBeGreaterThan(50);
  return places.filter(([, bytes]) => reveals(bytes)).map(([place]) => place);
}

let fleet: Fleet;

beforeAll(async () => {
  fleet = await Fleet.start({
    metrics: true,
    workers: ['db1', 'web1'],
    pillar: { 'top.sls': "base:\n  'db*': [database]\n" },
    states: {
      'app.conf': "password = {{ pillar['password'] }}\n",
      'app.sls':
        "{% set echoed = salt['cmd.run']('echo ' ~ pillar['password']) %}{% do salt['log.error'](echoed) %}\n" +
        'config:\n  file.managed:\n    - name: $WORK/app.conf\n    - source: salt://app.conf\n    - template: jinja\n' +
        command('talkative', 'echo {{ echoed }}; echo {{ echoed }} >&2; exit 1') +
        command('held', `echo {{ echoed | length }} >> $WORK/trace; ${gate('held')}`),
    },
  });
});
afterAll(() => fleet.stop());

it('would find a secret that is only compressed and encoded', () => {
  const disguised = zlib.deflateRawSync(
    `${'padding of all sorts, 0123456789 '.repeat(3)}${JSON.stringify(process.versions)}${SECRETS[0]}`,
  );
  expect(reveals(Buffer.from(JSON.stringify({ data: disguised.toString('base64') })))).toBe(true);
});

it('keeps a pillar value out of Redis, logs, metrics and its own files, during a run and after it', async () => {
  fleet.write('pillar', { 'database.sls': `password: ${SECRETS[0]}\n` });
  const first = fleet.run('db1', 'state.apply', 'app');
  await fleet.untilLine('trace', String(SECRETS[0].length));
  expect(await leaks()).toEqual([]);
  fleet.open('held');
  await first;

  fleet.write('pillar', { 'database.sls': `password: ${SECRETS[1]}\n` });
  const { stdout } = await fleet.run('db1', 'state.apply', 'app');
  for (const secret of SECRETS) expect(stdout).toContain(`password = ${secret}`);
  expect((await fleet.run('*', 'pillar.items')).returns).toEqual({ db1: { password: SECRETS[1] }, web1: {} });
  fleet.write('pillar', { 'database.sls': `password: [${SECRETS[1]}\n` });
  expect((await fleet.run('db1', 'state.apply', 'app')).code).not.toBe(0);
  await until('the metrics have the runs', async () => (await fleet.scrape()).includes('talkative'));
  expect(await leaks()).toEqual([]);
});
