#!/usr/bin/env node
// Runs random trees on Saltern and on Salt, for real and in test mode, and sorts the differences by their cause.
//   node test/differential/compare.mjs PYTHON [COUNT]      PYTHON must be able to import Salt 3008
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { causeOf } from './causes.mjs';
import { randomTree } from './trees.mjs';

const [python, count = '1200'] = process.argv.slice(2);
const here = import.meta.dirname;
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'saltern-differential-'));

/** Salt reads every tree from one folder, and Saltern each from its own, which is quicker to list. */
function writeTrees() {
  for (let seed = 0; seed < Number(count); seed += 1) {
    for (const folder of [`${root}/states`, `${root}/${seed}`]) {
      fs.mkdirSync(folder, { recursive: true });
      for (const [name, text] of Object.entries(randomTree(seed))) fs.writeFileSync(`${folder}/${name}`, text);
    }
  }
  const settings = { id: 'web1', file_client: 'local', root_dir: root, file_roots: { base: [`${root}/states`] } };
  fs.writeFileSync(`${root}/minion`, JSON.stringify({ ...settings, pillar_roots: { base: [] } }));
}

/** In this process, because starting `saltern call` thousands of times would take most of the time. */
async function loadSaltern() {
  const contents = ['engine', 'config', 'python'].map((name) => `export * from '@saltern/${name}';`).join('\n');
  const outfile = `${root}/saltern.cjs`;
  buildSync({ stdin: { contents, resolveDir: here }, bundle: true, platform: 'node', outfile, logLevel: 'error' });
  return (await import(outfile)).default;
}

/** Salt fills this list from a set, so its order changes with Python's hash seed. */
const readChanges = (text) =>
  JSON.parse(text, (key, value) => (key === 'Requisites with changes' ? value.sort() : value));

async function runOnSaltern({ callLocally, parseCall, toJson }, config, seed, test) {
  const outcome = await callLocally(parseCall(['state.apply', `t${seed}`, `test=${test}`]), config);
  if (outcome.kind !== 'states') return { refused: outcome.problems.map(({ message }) => message) };
  const states = outcome.results.map(({ tag, result, changes }) => [
    tag,
    result,
    readChanges(JSON.stringify(toJson(changes))),
  ]);
  return { states, comments: outcome.results.map(({ comment }) => comment) };
}

try {
  writeTrees();
  const output = { encoding: 'utf8', maxBuffer: 2 ** 28, stdio: ['ignore', 'pipe', 'ignore'] };
  const fromSalt = execFileSync(python, [`${here}/run_on_salt.py`, root, count], output)
    .trim()
    .split('\n')
    .map(readChanges);
  const saltern = await loadSaltern();
  const seedsByCause = {};
  for (const [seed, salt] of fromSalt.entries()) {
    const config = saltern.loadConfig('minion', root, saltern.toDict({ file_roots: { base: [`${root}/${seed}`] } }));
    const loadPlan = async () => (await saltern.inspectTree({ config, sls: [`t${seed}`] })).plan;
    const causes = [
      await causeOf(salt.real, await runOnSaltern(saltern, config, seed, false), loadPlan),
      await causeOf(salt.test, await runOnSaltern(saltern, config, seed, true), loadPlan),
    ];
    const cause =
      causes.find((each) => each === 'UNEXPLAINED') ?? causes.find((each) => !each.startsWith('same')) ?? causes[0];
    (seedsByCause[cause] ??= []).push(seed);
  }
  for (const [cause, seeds] of Object.entries(seedsByCause).sort(([, a], [, b]) => b.length - a.length)) {
    console.log(`${String(seeds.length).padStart(5)}  ${cause} (seeds ${seeds.slice(0, 12).join(', ')})`);
  }
  if (seedsByCause.UNEXPLAINED) process.exitCode = 1;
} finally {
  fs.rmSync(root, { recursive: true });
}
