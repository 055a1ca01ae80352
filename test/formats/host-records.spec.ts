import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, it } from '@jest/globals';
import { loadConfig } from '@saltern/config';
import { describeHost } from '@saltern/engine';
import { localTree } from '../support/saltern.js';

// What the first release wrote. Later code must keep opening it: never regenerate it.
const tree = localTree({ 'states/_modules/m.js': '', 'states/_modules/added.js': '' });
fs.cpSync(fileURLToPath(new URL('fixtures/host-records-1', import.meta.url)), tree.root, { recursive: true });
afterAll(() => tree.remove());

it("opens a worker's custom grains", () => {
  expect(describeHost(loadConfig('minion', `${tree.root}/etc`)).grains.get('g')).toBe(1);
});

it("opens a host's record of its last sync, and its own mine", async () => {
  expect(await tree.json('saltutil.sync_modules')).toEqual(['modules.added']);
  expect(await tree.json('mine.get', '*', 'test.echo')).toEqual({ web1: 'kept' });
});
