// Seeded random state trees. They use only states that change nothing, so they are safe to run anywhere.

const FUNCTIONS = [
  ...Array(4).fill('test.succeed_with_changes'),
  ...Array(3).fill('test.succeed_without_changes'),
  'test.fail_without_changes',
  'test.fail_with_changes',
  'file.exists',
];
const KEYWORDS = [
  ...['require', 'require', 'require', 'require_in', 'require_any', 'watch', 'watch_in', 'watch_any'],
  ...['onchanges', 'onchanges_in', 'onchanges_any', 'onfail', 'onfail_in', 'onfail_any', 'onfail_all'],
  ...['listen', 'listen_in', 'use', 'use_in'],
];
const PREREQS = ['prereq', 'prereq', 'prereq', 'prereq_in', 'prereq_in'];
const EXTRAS = [
  [0.03, 'failhard: True'],
  [0.05, 'onlyif: [{fun: test.echo, text: ""}]'],
  [0.05, 'unless: [{fun: test.echo, text: ""}]'],
  [0.03, 'creates: /'],
  [0.04, 'retry: {attempts: 2, interval: 0}'],
];

function dice(seed) {
  let state = Math.imul(seed + 1, 2654435761) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, chance: (odds) => next() < odds, pick: (items) => items[below(items.length)] };
}

function targetOf(other, keyword, { chance }, sls) {
  const isPlain = /^(listen|use)|_in$/.test(keyword);
  if (!isPlain && chance(0.06)) return `${other.module}: ${other.id}*`;
  if (!/^(listen|use)/.test(keyword) && sls !== other.sls && other.sls.endsWith('lib') && chance(0.15)) {
    return `sls: ${other.sls}`;
  }
  if (chance(0.15)) return other.id;
  return `${other.module}: ${other.name && other.module === 'test' && chance(0.4) ? other.name : other.id}`;
}

function addRequisite(state, states, keyword, roll) {
  // Most requisites agree with one hidden order, so that most trees have no cycle.
  const comesFirst = keyword.endsWith('_in') !== keyword.startsWith('prereq');
  const others = roll.chance(0.02)
    ? states
    : states.filter(({ rank }) => (comesFirst ? rank > state.rank : rank < state.rank));
  if (others.length === 0 || state.lines.some((line) => line.startsWith(`${keyword}:`))) return;
  const targets = Array.from({ length: 1 + roll.below(2) }, () =>
    targetOf(roll.pick(others), keyword, roll, state.sls),
  );
  state.lines.push(`${keyword}: [${targets.map((target) => `${target.replace(/\S+\*$/, "'$&'")}`).join(', ')}]`);
}

/** The files of tree number `seed`, whose entry point is the SLS `t<seed>`. Every third tree may have `prereq`. */
export function randomTree(seed) {
  const roll = dice(seed);
  const files = [`t${seed}`, `t${seed}_lib`];
  const states = Array.from({ length: 3 + roll.below(8) }, (_, index) => {
    const fun = roll.pick(FUNCTIONS);
    const sls = files[Number(roll.chance(0.3))];
    const name = fun === 'file.exists' ? roll.pick(['/', '/no/such/file']) : roll.chance(0.2) && `name${index}`;
    const rank = roll.next() - (sls === files[1] ? 0.7 : 0);
    return { id: `s${index}`, fun, module: fun.split('.')[0], sls, name, rank, lines: name ? [`name: ${name}`] : [] };
  });
  const keywords = seed % 3 === 0 ? [...KEYWORDS, ...PREREQS] : KEYWORDS;
  for (const state of states) {
    if (!state.name && roll.chance(0.1)) state.lines.push(`names: [${state.id}z, ${state.id}a]`);
    if (roll.chance(0.15)) state.lines.push(`order: ${roll.pick([1, 2, 2, 50, -1, -2, 'first', 'last'])}`);
    for (const [odds, line] of EXTRAS) if (roll.chance(odds)) state.lines.push(line);
    for (let left = roll.below(3); left > 0; left -= 1) addRequisite(state, states, roll.pick(keywords), roll);
  }
  const write = ({ id, fun, lines }) =>
    `${id}:\n  ${fun}${lines.length > 0 ? ':' : ''}\n${lines.map((line) => `    - ${line}\n`).join('')}`;
  const [main, library] = files.map((sls) =>
    states
      .filter((state) => state.sls === sls)
      .map(write)
      .join(''),
  );
  return { [`${files[0]}.sls`]: `include: [${files[1]}]\n${main}`, [`${files[1]}.sls`]: library };
}
