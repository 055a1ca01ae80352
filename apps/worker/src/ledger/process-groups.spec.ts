import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { ProcessGroups } from './process-groups.js';

let folder: string;
let child: ChildProcess;

beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'groups-'));
});
afterEach(() => {
  child.kill('SIGKILL');
  child.stdin.destroy();
  fs.rmSync(folder, { recursive: true });
});

async function record(script: string): Promise<void> {
  child = spawn('/bin/sh', ['-c', script], { detached: true });
  await new ProcessGroups(folder, 'lane').started(child.pid);
}

async function survivors(graceMs: number, onFound = () => undefined): Promise<number[]> {
  const found = [];
  await new ProcessGroups(folder).endSurvivors(graceMs, (group) => (found.push(group), onFound()));
  return found;
}

it('lets a survivor finish within its time', async () => {
  await record('read line');
  const exit = once(child, 'exit');
  expect(await survivors(60_000, () => void child.stdin.end('go\n'))).toEqual([child.pid]);
  expect(await exit).toEqual([0, null]);
});

it('ends what is left of a group whose leader has gone', async () => {
  await record('read line; sleep 100 &');
  const closed = once(child.stdout.resume(), 'close');
  child.stdin.write('go\n');
  await once(child, 'exit');
  expect(await survivors(0)).toEqual([child.pid]);
  await closed;
});

it.each([{ startedAt: '1' }, { boot: 'an earlier boot' }])(
  'leaves alone a stranger with the same pid: %j',
  async (other) => {
    await record('read line');
    const file = path.join(folder, 'commands/lane', `${child.pid}.json`);
    fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), ...other }));
    expect(await survivors(0)).toEqual([]);
    child.stdin.end('go\n');
    expect(await once(child, 'exit')).toEqual([0, null]);
  },
);

it("refuses a later release's record, and keeps it", async () => {
  await record('read line');
  const file = path.join(folder, 'commands/lane', `${child.pid}.json`);
  fs.writeFileSync(file, '{"version": 2}');
  await expect(survivors(0)).rejects.toThrow('has format version 2');
  expect(fs.existsSync(file)).toBe(true);
});
