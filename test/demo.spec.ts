import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from '@jest/globals';
import { descendantsOf, isAlive, saltern, until } from './support/fleet/index.js';
import { REPOSITORY, scratchFolder } from './support/saltern.js';

test('the demo of `npm start` rolls out the examples, shows them in the metrics, and stops on Ctrl-C', async () => {
  const folder = scratchFolder();
  const demo = spawn(process.execPath, ['scripts/demo.mjs', folder], { cwd: REPOSITORY });
  const exited = once(demo, 'exit');
  let said = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (text) => (said += text));
  try {
    await until('the demo is up', () => said.includes('Ctrl-C') || demo.exitCode !== null);
    expect(said.match(/Succeeded: 4 \(changed=4\)/g)).toHaveLength(3);
    expect(fs.readFileSync(`${folder}/scratch/local3/pool.log`, 'utf8')).toBe('left the pool\nrejoined the pool\n');

    const again = await saltern(['run', '-c', folder, '*', 'state.apply']);
    expect(again.stdout.match(/Succeeded: 4\n/g)).toHaveLength(3);
    const cycle = await saltern(['run', '-c', folder, 'local1', 'state.apply', 'cycle']);
    expect([cycle.code, cycle.stdout + cycle.stderr]).toEqual([1, expect.stringContaining('cycle.sls:5')]);

    const metrics = await (await fetch(/http\S+metrics/.exec(said)[0])).text();
    expect(metrics).toContain(
      'saltern_state_duration_seconds_count{sls="site",function="file.managed",id="site-page"} 6',
    );
    expect(metrics).toContain('saltern_recursion_guard_trips_total{guard="requisite_cycle"} 1');
  } finally {
    const family = descendantsOf(demo.pid);
    demo.kill('SIGINT');
    const [code] = await exited;
    fs.rmSync(folder, { recursive: true });
    expect([code, family.filter(({ pid }) => isAlive(pid))]).toEqual([0, []]);
  }
});
