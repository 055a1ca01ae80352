import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import { execute, localTree, SALTERN } from './support/saltern.js';
import { until } from './support/until.mjs';

let tree;
afterEach(() => tree.remove());

const TOUCH = '$ROOT/touched: file.touch\n';
const WAITING = 'wait:\n  cmd.run:\n    - name: echo $$ > $ROOT/pid; while [ ! -e $ROOT/go ]; do sleep 0.05; done\n';

async function startWaitingRun() {
  const [program, ...args] = tree.words(['state.apply', 'waiting']);
  const child = spawn(program, args, { stdio: 'ignore' });
  const pid = () => fs.existsSync(`${tree.root}/pid`) && Number(fs.readFileSync(`${tree.root}/pid`, 'utf8'));
  return { child, commandPid: await until('the command runs', pid), exited: once(child, 'exit') };
}

test.each([
  ['a YAML error', 'broken:\n  test.nop:\n    - name: a: b\n', 'bad.sls:4'],
  ['a missing requisite', 'a:\n  test.nop:\n    - require:\n      - test: nothing\n', 'bad.sls:5'],
  ['a requisite cycle', 'a:\n  test.nop:\n    - require:\n      - test: a\n', 'bad.sls:5'],
])('%s gives its line, exits 1 and changes nothing', async (_, sls, place) => {
  tree = localTree({ 'states/bad.sls': TOUCH + sls });
  const { stdout, exit } = await tree.call('--retcode-passthrough', 'state.apply', 'bad');
  expect([exit, fs.existsSync(`${tree.root}/touched`)]).toEqual([1, false]);
  expect(stdout).toContain(place);
});

test('lists an unknown function beside an error in another file, and no false missing target', async () => {
  const main = 'include: [broken]\na:\n  test.nopp:\n    - require:\n      - test: in-broken\n';
  tree = localTree({ 'states/main.sls': main, 'states/broken.sls': 'in-broken: {{ oops }}' });
  const problems = await tree.json('state.apply', 'main');
  expect(problems.map((text) => /\w+\.sls:\d+/.exec(text)[0])).toEqual(['broken.sls:1', 'main.sls:3']);
});

test('lists the errors of a refusal before its warnings', async () => {
  tree = localTree({ 'states/main.sls': 'a:\n  test.nop:\n    - name: 80\n    - require: [nothing]\n' });
  const problems = await tree.json('state.apply', 'main');
  expect(problems.map((text) => /error|warning/.exec(text)[0])).toEqual(['error', 'warning']);
});

test("takes salt-call's logging flags, and says that it writes no log file", async () => {
  tree = localTree({});
  const { exit, stderr } = await tree.call('--log-file', 'log', '--log-file-level=debug', '--hard-crash', 'test.ping');
  expect([exit, stderr]).toEqual([0, expect.stringContaining('no log file')]);
});

test('warns that state.single ignores a requisite, and prints as pprint', async () => {
  tree = localTree({});
  const { stdout, stderr } = await tree.call('--out', 'pprint', 'state.single', 'test.nop', 'a', 'onchanges=[b]');
  expect(stdout).toContain("{'local': {'test_|-a_|-a_|-nop': {");
  expect(stderr).toContain("'onchanges' is ignored");
});

test.each([['tset=True'], ['test=Ture'], ['pillar=text']])('refuses %s rather than run for real', async (word) => {
  tree = localTree({ 'states/demo.sls': TOUCH });
  const { exit } = await tree.call('state.apply', 'demo', word);
  expect([exit, fs.existsSync(`${tree.root}/touched`)]).toEqual([1, false]);
});

test('exits as salt-call does', async () => {
  tree = localTree({ 'states/fails.sls': 'a: test.fail_without_changes' });
  const exitOf = async (...words) => (await tree.call(...words)).exit;
  expect(await exitOf('state.apply', 'fails')).toBe(1);
  expect(await exitOf('--retcode-passthrough', 'state.apply', 'fails')).toBe(2);
  expect(await exitOf('--retcode-passthrough', 'state.highstate')).toBe(2);
  expect(await exitOf('--retcode-passthrough', 'cmd.run', 'exit 3')).toBe(3);
  expect(await exitOf('test.false')).toBe(0);
});

test('answers a ping with a broken pillar, and lets nothing read it', async () => {
  tree = localTree({ 'pillar/top.sls': "base: {'*': [gone]}" });
  expect(await tree.json('test.ping')).toBe(true);
  expect(await tree.json('config.get', 'anything')).toEqual([expect.stringContaining('pillar does not compile')]);
  expect(await tree.json('pillar.get', 'anything')).toEqual([expect.stringContaining('top.sls:1')]);
});

test('acts as salt-call through a link of that name', async () => {
  tree = localTree({});
  fs.symlinkSync(SALTERN, `${tree.root}/salt-call`);
  const { stdout } = await execute([`${tree.root}/salt-call`, '-c', `${tree.root}/etc`, '--local', 'test.ping']);
  expect(stdout).toBe('local:\n    True\n');
});

test('keeps a mine of its own', async () => {
  tree = localTree({}, 'mine_functions: {greeting: [{mine_function: test.echo}, hello]}');
  expect(await tree.json('mine.get', '*', 'greeting')).toEqual({});
  await tree.call('mine.update');
  expect(await tree.json('mine.get', 'web*', 'greeting')).toEqual({ web1: 'hello' });
  expect(await tree.json('mine.get', 'db*', 'greeting')).toEqual({});
  expect(await tree.json('saltutil.runner', 'mine.get', 'arg=[web1]', 'fun=greeting')).toEqual({ web1: 'hello' });
});

test("lets the configuration's mine function win over pillar's", async () => {
  const says = (word) => `mine_functions: {greeting: [{mine_function: test.echo}, ${word}]}`;
  tree = localTree({ 'pillar/top.sls': "base: {'*': [mine]}", 'pillar/mine.sls': says('pillar') }, says('config'));
  await tree.call('mine.update');
  expect(await tree.json('mine.get', '*', 'greeting')).toEqual({ web1: 'config' });
});

test('reads the network', async () => {
  tree = localTree({});
  expect(await tree.json('network.ip_addrs', 'cidr=127.0.0.0/8', 'include_loopback=True')).toEqual(['127.0.0.1']);
  expect(await tree.json('network.ip_addrs', 'cidr=127.0.0.0/8')).toEqual([]);
});

test('never overlaps another run, and waits for it with queue=True', async () => {
  tree = localTree({ 'states/waiting.sls': WAITING, 'states/demo.sls': TOUCH });
  const { child, exited } = await startWaitingRun();
  expect((await tree.call('state.apply', 'demo')).stdout).toContain(`Process ${child.pid} is running states`);
  const queued = tree.call('state.apply', 'demo', 'queue=True');
  fs.writeFileSync(`${tree.root}/go`, '');
  expect([(await exited)[0], (await queued).exit]).toEqual([0, 0]);
});

test('Ctrl-C ends the running command and starts no further state', async () => {
  tree = localTree({ 'states/waiting.sls': WAITING + TOUCH });
  const { child, commandPid, exited } = await startWaitingRun();
  child.kill('SIGINT');
  expect((await exited)[0]).toBe(1);
  expect([fs.existsSync(`/proc/${commandPid}`), fs.existsSync(`${tree.root}/touched`)]).toEqual([false, false]);
});
