// Reads and plays conformance cases. README.md in this folder gives their format.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execute } from '../support/saltern.js';

const CASES = fileURLToPath(new URL('cases', import.meta.url));

/** Such as `seeds/drain-upgrade-rejoin`. */
export function caseNames() {
  const files = fs.readdirSync(CASES, { recursive: true }).filter((name) => name.endsWith('.txt'));
  return files.map((name) => name.slice(0, -'.txt'.length)).sort();
}

export function readCase(name) {
  const parts = fs.readFileSync(path.join(CASES, `${name}.txt`), 'utf8').split(/^-- (.+) --\n/m);
  const sections = new Map(parts.flatMap((part, n) => (n % 2 === 1 ? [[part, parts[n + 1]]] : [])));
  const lines = (title) => (sections.get(title) ?? '').split('\n').filter(Boolean);
  return {
    files: [...sections].filter(([title]) => title.split(' ')[0].includes('/')),
    config: sections.get('config') ?? '',
    steps: lines('run'),
    mentions: lines('mentions'),
    forbids: lines('forbids'),
    expected: JSON.parse(sections.get('expected')),
  };
}

const fill = (text, root) => text.replaceAll('$WORK', `${root}/work`).replaceAll('$ROOT', root);
const blank = (text, root) => text.replaceAll(`${root}/work`, '$WORK').replaceAll(root, '$ROOT');

/** Writes the case's files below `root`, and returns its minion configuration. */
export function layOut({ files, config }, root) {
  for (const folder of ['etc', 'states', 'pillar', 'work']) fs.mkdirSync(path.join(root, folder), { recursive: true });
  for (const [title, written] of files) {
    const [name, ...options] = title.split(' ');
    let text = fill(written, root);
    if (options.includes('noeol')) text = text.replace(/\n$/, '');
    if (options.includes('crlf')) text = text.replaceAll('\n', '\r\n');
    if (options.includes('bom')) text = `\uFEFF${text}`;
    const mode = parseInt(options.find((option) => /^\d+$/.test(option)) ?? '644', 8);
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text, { mode });
  }
  const defaults = [
    'id: web1',
    'master: 127.0.0.1',
    'file_client: local',
    'root_dir: $ROOT',
    'file_roots: {base: [$ROOT/states]}',
    'pillar_roots: {base: [$ROOT/pillar]}',
  ].filter((line) => !new RegExp(`^${line.split(' ')[0]}`, 'm').test(config));
  return fill(`${defaults.join('\n')}\n${config}`, root);
}

/** What a step is judged on: never comments, times or process ids. */
export function observe(exit, stdout, host = 'local') {
  if (exit === 1 || exit === 5) return { refused: true };
  const value = JSON.parse(stdout, (key, item) => (key === 'pid' ? undefined : item))[host];
  const entries = value !== null && typeof value === 'object' && !Array.isArray(value) ? Object.entries(value) : [];
  if (entries.length === 0 || entries.some(([, item]) => item?.__run_num__ === undefined)) return { exit, value };
  entries.sort(([, a], [, b]) => a.__run_num__ - b.__run_num__);
  return { exit, states: entries.map(([tag, { result, changes }]) => ({ tag, result, changes })) };
}

function filesIn(folder, below = '') {
  return fs.readdirSync(path.join(folder, below)).flatMap((entry) => {
    const name = path.join(below, entry);
    const full = path.join(folder, name);
    const stat = fs.lstatSync(full);
    const mode = (stat.mode & 0o7777).toString(8);
    if (stat.isSymbolicLink()) return [[name, { link: fs.readlinkSync(full) }]];
    if (stat.isFile()) return [[name, { mode, text: fs.readFileSync(full, 'utf8') }]];
    return [[name, { mode }], ...(stat.isDirectory() ? filesIn(folder, name) : [])];
  });
}

/** Takes the steps in turn. `call` gets a step's words, and gives `{ seen, said }`. */
export async function play({ steps }, root, call) {
  const seen = [];
  let said = '';
  for (const step of steps.map((each) => fill(each, root))) {
    if (step.startsWith('$ ')) {
      const { exit, stderr } = await execute(['sh', '-ec', step.slice(2)], { cwd: `${root}/work` });
      if (exit !== 0) seen.push({ shellFailed: step, stderr });
      continue;
    }
    const outcome = await call(step.match(/(?:'[^']*'|[^\s'])+/g).map((word) => word.replaceAll("'", '')));
    seen.push(outcome.seen);
    said = outcome.said;
  }
  const result = { steps: seen, files: Object.fromEntries(filesIn(`${root}/work`)) };
  return { result: JSON.parse(blank(JSON.stringify(result), root)), said: blank(said, root) };
}
