import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { loadConfig } from '@saltern/config';
import { toDict, toJson } from '@saltern/python';
import { FileRoots } from '@saltern/render';
import { pillarFor } from './planner-side.js';

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'planner-side-'));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

function write(name, text, mode = 0o644) {
  const file = path.join(scratch, name);
  fs.writeFileSync(file, text, { mode });
  return file;
}

test("a host's grains do not choose the shell of a pillar's commands", async () => {
  const shell = write('shell', `#!/bin/sh\ntouch ${scratch}/ran\n`, 0o755);
  write('master', `ext_pillar: [{cmd_yaml: "echo 'external: 1'"}]`);
  write('top.sls', "base: {'*': [own]}");
  write('own.sls', "said: {{ salt['cmd.shell']('echo hello') }}\nseen: {{ grains.shell }}");
  const tree = new FileRoots(new Map([['base', [scratch]]]));

  const { pillar, problems } = await pillarFor({
    config: loadConfig('master', scratch),
    host: { id: 'web1', grains: toDict({ shell }), opts: toDict({}) },
    states: tree,
    pillars: tree,
    askHost: () => Promise.reject(new Error('Pillar asks no host')),
  });

  expect(fs.existsSync(`${scratch}/ran`)).toBe(false);
  expect([toJson(pillar), problems]).toEqual([{ said: 'hello', seen: shell, external: 1 }, []]);
});
