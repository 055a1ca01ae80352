import fs from 'node:fs';
import { expect, test } from '@jest/globals';
import { execute, SALTERN, scratchFolder } from '../support/saltern.js';
import { caseNames, layOut, observe, play, readCase } from './case.js';

process.umask(0o022);

async function check(name) {
  const testCase = readCase(name);
  const root = scratchFolder();
  try {
    const minion = layOut(testCase, root);
    fs.writeFileSync(`${root}/etc/minion`, minion);
    const { result, said } = await play(testCase, root, async (words) => {
      const flags = ['-c', `${root}/etc`, '--local', '--out', 'json', '--retcode-passthrough'];
      const { exit, stdout, stderr } = await execute([SALTERN, 'call', ...flags, ...words], { cwd: `${root}/work` });
      expect(stderr).not.toContain('Saltern has a defect');
      return { seen: observe(exit, stdout), said: stdout + stderr };
    });
    expect(result).toEqual(testCase.expected);
    for (const text of testCase.mentions) expect(said).toContain(text);
    for (const text of testCase.forbids) expect(said).not.toContain(text);
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

test.concurrent.each(caseNames())('%s', check);
