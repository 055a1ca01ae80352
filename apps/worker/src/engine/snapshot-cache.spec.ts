import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, expect, it } from '@jest/globals';
import { pruneCache, SnapshotCache } from './snapshot-cache.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cache-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const hashOf = (text: string) => createHash('sha256').update(text).digest('hex');

/** Opens a one-file tree afresh, as each run does, and counts the requests that reading the file takes. */
async function read(content: string, served = content) {
  const file = { path: 'f', shownAs: 'f', sha256: hashOf(content), size: content.length, mode: 0o644 };
  const manifest = JSON.stringify({
    version: 1,
    environments: [{ name: 'base', files: [file], folders: [], symlinks: [] }],
  });
  let requests = 0;
  const cache = new SnapshotCache(folder, (route, save) => {
    requests += 1;
    return save(Readable.from(route.includes('/snapshots/') ? manifest : served));
  });
  const found = (await cache.open(hashOf(manifest))).find('f', 'base');
  expect(Buffer.from(await found.read()).toString() === content).toBe(true);
  return { requests, localPath: await found.localPath() };
}

it.each([
  ['small', 'text'],
  ['large', 'text'.repeat(300_000)],
])('fetches a %s file once, and again if its copy is damaged or dropped', async (_, content) => {
  const { requests, localPath } = await read(content);
  expect([requests, (await read(content)).requests]).toEqual([2, 0]);
  fs.appendFileSync(localPath, 'damage');
  expect((await read(content)).requests).toBe(1);
  await pruneCache(folder, Date.now() + 15 * 86_400_000);
  expect((await read(content)).requests).toBe(2);
});

it('fetches only the file that a new snapshot has changed', async () => {
  const routes: string[] = [];
  for (const contents of [
    ['kept', 'old'],
    ['kept', 'new'],
  ]) {
    const files = contents.map((text, at) => ({ path: `f${at}`, sha256: hashOf(text), size: text.length }));
    const manifest = JSON.stringify({ version: 1, environments: [{ name: 'base', files, folders: [], symlinks: [] }] });
    const cache = new SnapshotCache(folder, (route, save) => {
      routes.push(route);
      return save(Readable.from(contents.find((text) => route.endsWith(hashOf(text))) ?? manifest));
    });
    const tree = await cache.open(hashOf(manifest));
    for (const { path: name } of files) await tree.find(name, 'base').read();
  }
  const fetched = routes.filter((route) => route.includes('/files/')).map((route) => path.basename(route));
  expect(fetched).toEqual(['kept', 'old', 'new'].map(hashOf));
});

it('refuses a file that is not the one which the snapshot names', async () => {
  await expect(read('wanted', 'swapped')).rejects.toThrow('does not match its hash');
});
