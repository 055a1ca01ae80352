import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { LedgerError } from './ledger-file.js';
import { LedgerStore } from './ledger-store.js';

const KEY = Buffer.alloc(32, 1);
const HOUR_MS = 3_600_000;
let folder: string;
let store: LedgerStore;

beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ledger-'));
  store = new LedgerStore(folder, KEY);
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const textsOf = (name: string) => store.find(name)?.entries.map(({ text }) => text);

function append(name: string, ...texts: string[]): void {
  const ledger = store.find(name);
  for (const text of texts) ledger.append('steps', text);
  ledger.close();
}

it('keeps every whole entry, and can go on, wherever a crash cut the file', () => {
  const file = store.begin('run-a', 0, 'order');
  append('run-a', 'one', 'two');
  const whole = fs.readFileSync(file, 'latin1');
  for (let length = 0; length <= whole.length; length += 1) {
    fs.writeFileSync(file, whole.slice(0, length));
    const kept = ['order', 'one', 'two'].slice(0, Math.max(0, whole.slice(0, length).split('\n').length - 2));
    expect(textsOf('run-a') ?? []).toEqual(kept);
    if (kept.length === 0) continue;
    append('run-a', 'more');
    expect(textsOf('run-a')).toEqual([...kept, 'more']);
  }
});

it.each([
  ['has lost an entry', (lines: string[]) => lines.toSpliced(2, 1)],
  ['has a damaged entry', (lines: string[]) => lines.with(3, lines[3].slice(0, -8))],
  ['is of a later version', (lines: string[]) => lines.with(0, 'saltern-ledger 2 0')],
])('refuses to guess when a ledger %s', (_, damage) => {
  const file = store.begin('run-a', 0, 'order');
  append('run-a', 'one', 'two');
  fs.writeFileSync(file, damage(fs.readFileSync(file, 'latin1').split('\n')).join('\n'));
  expect(() => store.find('run-a')).toThrow(LedgerError);
});

it('drops a ledger only after its deadline, and then holds that deadline past whatever the clock says', async () => {
  const deadline = Date.now() + 5 * HOUR_MS;
  for (const name of ['run-done', 'run-open']) store.begin(name, deadline, 'order');
  store.retire('run-done');
  await store.prune(deadline);
  expect([store.has('run-done'), store.isPast(deadline)]).toEqual([true, false]);

  await store.prune(deadline + 2 * HOUR_MS);
  const restarted = new LedgerStore(folder, KEY);
  expect([restarted.has('run-done'), restarted.has('run-open')]).toEqual([false, true]);
  expect([restarted.isPast(deadline), restarted.isPast(deadline + 1)]).toEqual([true, false]);
});

it("never drops a later release's ledger", async () => {
  fs.writeFileSync(store.begin('run-a', 0, 'order'), 'saltern-ledger 2 0\n');
  await store.prune(Date.now() + 1000 * HOUR_MS);
  expect(() => store.find('run-a')).toThrow('it has format version 2');
});
