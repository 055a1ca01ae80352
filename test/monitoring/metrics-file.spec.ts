import fs from 'node:fs';
import { afterAll, expect, it } from '@jest/globals';
import { localTree } from '../support/saltern.js';
import { promtool, seriesIn } from './testing/prometheus.js';

const tree = localTree({
  'states/site.sls': 'page:\n  file.managed:\n    - name: $ROOT/page\n    - contents: hello\n',
  'states/cycle.sls': 'a:\n  test.nop:\n    - require: [a]\n',
  'states/touch.sls': 'touch $ROOT/touched:\n  cmd.run\n',
  'textfile/other.prom': '',
});
const file = `${tree.root}/textfile/saltern.prom`;
const call = (...words: string[]) => tree.call('--metrics-file', file, ...words);
const written = () => seriesIn(fs.readFileSync(file, 'utf8'));
const SUCCEEDED = 'saltern_runs_total{outcome="succeeded",trigger="call"}';

afterAll(() => tree.remove());

it('adds up calls, those that were refused and those made at once included', async () => {
  await call('state.apply', 'site');
  await Promise.all([call('state.apply', 'site'), call('test.ping'), call('test.ping')]);
  expect((await call('state.apply', 'cycle')).exit).toBe(1);
  expect(written()).toMatchObject({
    'saltern_state_results_total{sls="site",function="file.managed",result="changed"}': 1,
    'saltern_state_results_total{sls="site",function="file.managed",result="unchanged"}': 1,
    'saltern_state_duration_seconds_count{sls="site",function="file.managed",id="page"}': 2,
    'saltern_recursion_guard_trips_total{guard="requisite_cycle"}': 1,
    'saltern_recursion_guard_trips_total{guard="macro_depth"}': 0,
    'saltern_compile_errors_total{kind="requisite-cycle"}': 1,
    'saltern_runs_total{outcome="invalid",trigger="call"}': 1,
    [SUCCEEDED]: 4,
    saltern_last_call_succeeded: 0,
  });
  expect(promtool(['check', 'metrics'], fs.readFileSync(file, 'utf8'))).toBe('');
  expect(fs.readdirSync(`${tree.root}/textfile`)).toEqual(['other.prom', 'saltern.prom']);
  expect(fs.statSync(file).mode & 0o777).toBe(0o644);
});

it('says so and starts again when its totals are damaged', async () => {
  fs.writeFileSync(`${tree.root}/var/lib/saltern/metrics/web1.json`, '{"version": 1, "tot');
  expect(await call('test.ping')).toMatchObject({ exit: 0, stderr: expect.stringContaining('web1.json is damaged') });
  expect(written()[SUCCEEDED]).toBe(1);
});

it.each(['absent/saltern.prom', 'textfile'])('runs nothing when it could not write %s', async (name) => {
  const { exit, stderr } = await tree.call('--metrics-file', `${tree.root}/${name}`, 'state.apply', 'touch');
  expect([exit, stderr]).toEqual([1, expect.stringContaining(`error: Cannot write metrics to ${tree.root}/${name}`)]);
  expect(fs.existsSync(`${tree.root}/touched`)).toBe(false);
});
