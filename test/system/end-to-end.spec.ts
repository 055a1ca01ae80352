import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { byId, Fleet, until } from '../support/fleet/index.js';
import { startRoot } from './support/root.mjs';

const states = {
  'admins/init.sls': `
sudo: pkg.installed
{% for name, rule in pillar.admins | dictsort %}
admin-{{ name }}:
  file.managed:
    - name: /etc/sudoers.d/{{ name }}
    - source: salt://admins/rule.jinja
    - template: jinja
    - mode: '0440'
    - check_cmd: visudo -c -f
    - context: { user: {{ name }}, rule: {{ rule | json }} }
    - require: [pkg: sudo]
{% endfor %}`,
  'admins/rule.jinja': '{{ user }} {{ grains.id }}={{ rule }}\n',
};

const pillar = { 'top.sls': "base: {'*': [admins]}", 'admins.sls': 'admins: {games: (ALL) /usr/bin/id}' };

let fleet;
let root;

// Planner, metrics and Redis are processes on this machine. The worker is in a throwaway root, which it changes.
beforeAll(async () => {
  [fleet, root] = await Promise.all([
    Fleet.start({ states, pillar, workers: [], metrics: true }),
    startRoot({ init: 'none' }),
  ]);
  await root.write({ '/etc/salt/minion': `id: web1\nmaster: ${fleet.planners[0].url}\n` });
  root.spawn(['saltern', 'worker'], { hostNetwork: true, stdio: 'ignore' });
  await until('the worker answers', async () => (await fleet.cli('run', 'web1', 'test.ping')).code === 0);
}, 900_000);

afterAll(() => Promise.all([root?.stop(), fleet?.stop()]));

test('a tree goes through planner, queue and worker, converges, and shows in the metrics', async () => {
  const changed = async () => {
    const { code, returns } = await fleet.run('web1', 'state.apply', 'admins');
    expect(code).toBe(0);
    return Object.entries(byId(returns.web1)).flatMap(([id, { changes }]) =>
      Object.keys(changes).length > 0 ? id : [],
    );
  };
  expect(await changed()).toEqual(['sudo', 'admin-games']);
  expect(await root.sh('stat -c %a /etc/sudoers.d/games; cat /etc/sudoers.d/games')).toBe(
    '440\ngames web1=(ALL) /usr/bin/id',
  );
  expect(await changed()).toEqual([]);

  const timed = 'saltern_state_duration_seconds_count{sls="admins",function="pkg.installed",id="sudo"} 2';
  await until('both runs are timed', async () => (await fleet.scrape()).includes(timed));
  expect(await fleet.scrape()).toContain(
    'saltern_state_results_total{sls="admins",function="file.managed",result="changed"} 1',
  );
});
