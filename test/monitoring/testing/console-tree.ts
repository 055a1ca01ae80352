import { gate } from '../../support/fleet/index.js';

export const SECRET = 'hunter2-from-pillar';
export const MARKUP = '<img src=x onerror=alert(1)>';

export const pillar = { 'top.sls': "base:\n  '*': [shop]\n", 'shop.sls': `password: ${SECRET}\n` };

/** `shop` waits at a gate, needs two tries for one state, and fails on every host but web1. */
export const states = {
  'shop.sls': `
release-folder:
  file.directory:
    - name: $WORK/{{ grains.id }}
shop-config:
  file.managed:
    - name: $WORK/{{ grains.id }}.conf
    - contents: ['listen 8080', 'password {{ pillar.password }}', 'workers 4']
download-release:
  cmd.run:
    - name: sleep 0.2; test -e $WORK/{{ grains.id }}/tried || ! touch $WORK/{{ grains.id }}/tried
    - retry: {attempts: 3, interval: 0}
    - require: [release-folder]
drain-connections:
  cmd.run:
    - name: ${gate('drain')}
    - onchanges: [shop-config]
migrate-database:
  cmd.run:
    - name: test {{ grains.id }} = web1 || ! cat $WORK/complaint >&2
    - require: [download-release, drain-connections]
restart-shop:
  test.succeed_with_changes:
    - require: [migrate-database]
warm-cache:
  test.nop:
    - require: [restart-shop]
`,
  'waits.sls': `waits:\n  cmd.run:\n    - name: ${gate('never')}\n`,
  'cycle.sls': ['app', 'config', 'package']
    .map((id, index, ids) => `${id}:\n  test.nop:\n    - require:\n      - ${ids[(index + 1) % 3]}\n`)
    .join(''),
  'large.sls': `
{% for n in range(3000) %}
step-{{ n }}:
  test.{{ 'fail_without_changes' if n == 1400 else 'nop' }}:
    - require: [{{ 'step-%d' % ((n - 1) // 2) if n }}]
{% endfor %}
`,
};
