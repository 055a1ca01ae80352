import { gate } from '../../support/fleet/index.js';
import { tracing } from './rollouts.js';

export const SECRET = 'pillar-secret-7731';

export const states = {
  'hooked.sls': tracing('hooked'),
  'once.sls': tracing('once'),
  'gated.sls': tracing('gated', gate('gated')),
  'leaky.sls': `
file:
  file.managed:
    - name: $WORK/{{ pillar.secret }}
    - contents_pillar: secret
command:
  cmd.run:
    - name: echo {{ pillar.secret }}; false
    - retry: {attempts: 2, interval: 0}
blocked:
  test.nop:
    - require: [command]
`,
  'leaky_invalid.sls': 'a:\n  test.nop:\n    - require: [{{ pillar.secret }}]\n',
};
