import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { loadConfig } from '@saltern/config';
import { formatProblems } from '@saltern/diagnostics';
import { readWorkerSettings } from './settings.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'settings-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function read(minion: string) {
  fs.writeFileSync(path.join(folder, 'minion'), minion);
  try {
    return readWorkerSettings(loadConfig('minion', folder)).planner.urls;
  } catch (error) {
    return formatProblems(error.problems);
  }
}

it.each([
  ['', ['http://127.0.0.1:8000']],
  ['master: localhost\napi_port: 81', ['http://localhost:81']],
  ['master: salt', ['https://salt:8000']],
  ['master: [a.test, "b.test:80", "::1"]', ['https://a.test:8000', 'https://b.test:80', 'http://[::1]:8000']],
  ['master: a.test\nallow_plaintext: True', ['http://a.test:8000']],
  ['master: https://a.test/saltern/', ['https://a.test/saltern']],
])('finds the planner from %j', (minion, urls) => {
  expect(read(minion)).toEqual(urls);
});

it.each([
  ['id: a\nmaster: http://a.test', /minion:2:1.*without TLS/],
  ['master: ftp://a.test', /minion:1:1.*must be a host/],
  ['id: ../web1', /minion:1:1.*A host ID is/],
  ['tls_ca_file: minion', /minion:1:1.*must name a PEM file/],
])('refuses %j', (minion, message) => {
  expect(read(minion)).toMatch(message);
});
