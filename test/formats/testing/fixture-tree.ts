import { command } from '../../support/fleet/index.js';

// The fixtures' open rollouts go on wherever the tests run, so these states change nothing and name no path.

export const states = {
  'site.sls': `
{% set asked = salt['cmd.run']('echo asked') %}
{% set shared = salt['mine.get']('web1', 'motto').web1 %}
greet:
  cmd.script:
    - source: salt://greet.sh
    - template: jinja
    - context: { asked: {{ asked }}, shared: {{ shared }} }
after:
  test.succeed_without_changes:
    - require: [cmd: greet]
`,
  'greet.sh': '#!/bin/sh\necho {{ grains.id }} {{ pillar.colour }} {{ asked }} {{ shared }}\n',
  'failing.sls': 'broken: test.fail_without_changes\n',
  'invalid.sls': 'orphan:\n  test.nop:\n    - require: [test: nobody]\n',
  'cut.sls':
    command('before', 'echo before') +
    command('held', 'touch "$HOME/held"; while [ -e "$HOME/held" ]; do sleep 0.1; done') +
    command('rest', 'echo rest'),
};

export const pillar = {
  'top.sls': "base: {'*': [site]}",
  'site.sls': 'colour: green\nmine_functions: {motto: [mine_function: test.echo, onward]}\n',
};
