// Random trees, and fleets whose hosts differ from each other in one or two small ways.
import { Random } from '@saltern/python';

/** As YAML. The members of a row are easily taken for each other. `undefined` leaves the key out. */
const LOOKALIKES = [
  ['1', '1.0', 'true', "'1'"],
  [undefined, 'null', "''", 'absent', '{}', '[]'],
  ['{x: 1, y: 2}', '{y: 2, x: 1}', '{x: 1.0, y: 2}', '{x: 1}', '[x, 1, y, 2]'],
  ['{x: &l [1], y: *l}', '{x: [1], y: [1]}', '{x: [1], y: [2]}'],
  ['[[1], 2]', '[[1, 2]]', '["1,2"]', '[1, 2]', '["1", "2"]'],
  ['0.0', '-0.0', '0', 'false'],
  [`${'long'.repeat(20)}1`, `${'long'.repeat(20)}2`],
];
const KEYS = ['a', 'b', 'c'];

/** `$D` is one of the host's dicts, `$M` its module of functions, and `$K` a key. */
const READS = [
  "$D.get('$K')",
  '$D.$K is defined',
  "'$K' in $D",
  "$D['$K'] | default('unset')",
  "$D.get('$K') | yaml",
  "$D.get('$K') is sameas $D.get('b')",
  "salt['$M.get']('$K:x', 'unset')",
  "salt.$M.get('$K', {'x': 5})",
  "salt['config.get']('$K')",
  "salt['config.get']('$K', merge='recurse')",
  "salt['pillar.get']('$K', {'z': 1}, merge=True)",
  "salt['grains.filter_by']({'1': 'one', 'True': 'yes', 'default': 'other'}, grain='$K')",
  "salt['match.grain']('$K:1')",
  "salt['match.compound']('I@$K:1 or G@b:x')",
  "salt['slsutil.renderer'](string='{{ $D.get(\"$K\") }}', default_renderer='jinja')",
  "salt['test.echo']($D).get('$K')",
  "'tree.only' in salt",
  'settings',
  '$D | length',
  "'full' if $D else 'empty'",
  '$D.get(1)',
  "[saltenv, sls, opts.get('test'), opts.get('pillarenv')]",
];

const BROAD_READS = [
  '$D | list',
  '$D.items() | first | default(0)',
  "$D == {'a': 1}",
  "dict($D).get('$K')",
  'pillar | json(sort_keys=False)',
  "opts.pillar.get('$K')",
  "salt['pillar.items']()",
  "salt['grains.items']().get('$K')",
  'salt | list | length',
  'grains.id',
  'opts.id',
  "salt['match.glob']('web*')",
  "salt['random.seed'](1000000)",
  "salt['cmd.run']('hostname')",
  "'sh' | which",
  "salt['mine.get']('*', 'name')",
  "$D['$K'].x",
];

const CHANGES = [
  "{% do $D.update({'$K': 'set'}) %}",
  "{% do $D.pop('$K', None) %}",
  "{% do $D.setdefault('$K', []) %}",
  "{% if $D.get('$K') is mapping %}{% do salt['defaults.merge']($D['$K'], {'x': 7}) %}{% endif %}",
  "{% if $D.get('$K') is list %}{% do $D['$K'].append(3) %}{% endif %}",
  "{% set own = salt['defaults.deepcopy']($D.get('$K')) %}{% if own | traverse('x') is list %}{% do own.x.append(4) %}{% endif %}\n{{ sls }}-copy: {test.nop: [{seen: {{ own | string | json }} }]}",
  "{% do opts.get('nodegroups', {}).update({grains.id: 'x'}) %}",
];

/** What the compile stage acts on or complains of. */
const SHAPES = [
  "{% if $D.get('$K') %}{{ sls }}-$N: {test.nop: [{order: soon}]}{% endif %}",
  "{% if '$K' in $D %}\n\n{% endif %}{{ sls }}-$N: {test.nop: [{name: {{ $D.get('$K') | json }} }]}",
  "{% if $D.get('$K') == 1 %}{{ sls }}-$N: {test.nop: [{require: [{{ sls }}-first]}]}{% endif %}",
  "{% if $D.get('$K') == 0 %}{{ sls }}-$N: {test.nop: [{require: [missing]}]}{% endif %}",
  "{{ sls }}-$N: {test.nop: [{seen: {{ opts.get('nodegroups') | json }} }]}",
];

const TARGETS = ["'*'", "'web*'", "'G@a:1'", "'I@b:1'", "'not db*'", "'{{ grains.id }}'"];

const HOST_OPTIONS = ['saltenv: dev', 'pillarenv: dev', 'allow_undefined: true', 'disabled_requisites: [require]'];

const CALLS = [
  ['state.apply'],
  ['state.apply'],
  ['state.apply', 's0,s1'],
  ['state.apply', 's1', 'test=True'],
  ['state.apply', 'saltenv=dev'],
  ['state.apply', 'pillarenv=dev'],
  ['state.apply', 'pillar={"a": {"x": 9}}'],
  ['state.apply', 'exclude=s1'],
  ['state.show_highstate'],
  ['pillar.items'],
];

const MASTERS = ['', 'nodegroups: {all: "*"}', 'pillar_merge_lists: true', "ext_pillar: [{cmd_json: 'echo {}'}]"];

export interface TestHost {
  id: string;
  /** As YAML. */
  grains: string;
  opts: string;
  /** Its tree has functions of its own, one of which replaces a built-in. */
  extended?: boolean;
}

export function randomFleet(seed: number) {
  const random = new Random(seed);
  const pick = <T>(items: readonly T[]) => items[random.below(items.length)];
  const oneIn = (count: number) => random.below(count) === 0;
  const several = <T>(most: number, make: (index: number) => T) =>
    Array.from({ length: 1 + random.below(most) }, (_, index) => make(index));

  function filled(text: string, number = 0) {
    const [dict, module] = pick([
      ['grains', 'grains'],
      ['pillar', 'pillar'],
      ['pillar', 'pillar'],
      ['opts', 'config'],
    ]);
    const words = { $D: dict, $M: module, $K: pick(KEYS), $N: String(number) };
    return text.replace(/\$[DMKN]/g, (mark) => words[mark]);
  }
  const shown = () => `{{ (${filled(pick(oneIn(5) ? BROAD_READS : READS))}) | string | json }}`;
  const header = (body: string) => `{% from 'map.jinja' import settings with context %}\n${body}`;
  const withImports = (body: string) => (body.includes('(settings)') ? header(body) : body);

  function stateFile(name: string, next?: string) {
    const lines = several(2, (number) => {
      if (oneIn(8) && number === 0) return filled(pick(CHANGES));
      return oneIn(5) ? filled(pick(SHAPES), number) : `${name}-${number}: {test.nop: [{seen: ${shown()} }]}`;
    });
    const include = next && oneIn(3) ? [`include: [${next}]`] : [];
    return withImports([...include, `${name}-first: test.nop`, ...lines].join('\n'));
  }
  const top = (env: string, first: string, others: string[]) =>
    `${env}:\n  '?*': [${first}]\n${others.map((name, index) => `  ${pick(TARGETS).replace(/'$/, `${' '.repeat(index)}'`)}: [${name}]`).join('\n')}`;
  const map = () => filled("{% set settings = salt['$M.get']('$K', 'usual') %}");
  const inBoth = (files: (env: string) => Record<string, string>) => ({
    ...files('base'),
    ...Object.fromEntries(Object.entries(files('dev')).map(([path, text]) => [`dev:${path}`, text])),
  });

  const states = () => ({
    ...inBoth((env) => ({
      'top.sls': env === 'base' ? `${top('base', 's0', ['s1', 's2'])}\ndev: {'*': [d0]}` : top('dev', 's0', ['s1']),
      'map.jinja': map(),
      's0.sls': stateFile('s0', 's2'),
      's1.sls': stateFile('s1', 's2'),
      's2.sls': stateFile('s2'),
      'd0.sls': stateFile('d0'),
    })),
  });

  const rows = Array.from({ length: 3 * KEYS.length }, () => pick(LOOKALIKES));
  const usual = rows.map(pick);
  const pillarFiles = {};
  const hosts = Array.from({ length: 8 }, (_, index): TestHost => {
    const id = `${pick(['web', 'db'])}${index}`;
    const values = usual.map((value, at) => (oneIn(5) ? pick(rows[at]) : value));
    const [grains, pillar, opts] = [0, 1, 2].map((part) => {
      const entries = KEYS.map((key, at) => [key, values[part * KEYS.length + at]?.replace(/([&*])l/g, `$1${key}`)]);
      const lines = entries.filter(([, value]) => value !== undefined).map(([key, value]) => `${key}: ${value}`);
      if (oneIn(12)) lines.push('1: numbered');
      return oneIn(12) ? lines.reverse() : lines;
    });
    pillarFiles[`hosts/${id}.sls`] = [...pillar, ...(seed % 2 ? [`password: secret-of-${id}`] : [])].join('\n');
    if (oneIn(6)) opts.push(pick(HOST_OPTIONS));
    if (oneIn(20)) grains.push(pick(['test: true', 'state_runs_disabled: [highstate]']));
    return { id, grains: [`id: ${id}`, ...grains].join('\n'), opts: opts.join('\n'), extended: oneIn(10) };
  });

  const pillars = () =>
    inBoth((env) => ({
      ...pillarFiles,
      'top.sls': top(env, "p0, 'hosts.{{ grains.id }}'", ['p1']).replace('I@', 'G@'),
      'map.jinja': map(),
      'p0.sls': withImports(oneIn(2) ? `${oneIn(4) ? filled(pick(CHANGES.slice(0, 5))) : ''}\nd: ${shown()}` : ''),
      'p1.sls': `include: [{p2: {defaults: {given: ${shown().replace('(settings)', '(1)')} }, key: e}}]\nb: {y: [5]}`,
      'p2.sls': 'given: {{ given | json }}',
    }));

  const snapshots = [0, 1].map(() => ({ states: states(), pillars: pillars() }));
  const rollouts = Array.from({ length: 3 }, (_, index) => ({ snapshot: index >> 1, words: pick(CALLS) }));
  return { master: pick(oneIn(16) ? MASTERS : MASTERS.slice(0, -1)), hosts, snapshots, rollouts };
}
