import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const SALTERN = path.join(REPOSITORY, 'bin/saltern');

/** Runs a program to its end, and gives its exit code or signal with all that it printed. */
export function execute([program, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 110_000,
      killSignal: 'SIGKILL',
      ...options,
    });
    const said = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (said[stream] += text));
    child.on('error', reject).on('close', (code, signal) => resolve({ ...said, exit: code ?? signal }));
  });
}

export function scratchFolder() {
  return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'saltern-test-')));
}

/** Writes `{ 'relative/path': text }` below `root`, with `$ROOT`, or other markers, in the text filled in. */
export function writeFiles(root, files, markers = { $ROOT: root }) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    const filled = Object.entries(markers).reduce((all, [marker, value]) => all.replaceAll(marker, value), text);
    fs.writeFileSync(path.join(root, name), filled);
  }
}

/** A masterless set-up in a scratch folder, with `states/`, `pillar/` and `etc/minion`. */
export function localTree(files, settings = '') {
  const root = scratchFolder();
  const minion = `id: web1\nroot_dir: $ROOT\nfile_roots: {base: [$ROOT/states]}\npillar_roots: {base: [$ROOT/pillar]}\n`;
  writeFiles(root, { 'etc/minion': minion + settings, ...files });
  const words = (args) => [SALTERN, 'call', '-c', `${root}/etc`, ...args];
  return {
    root,
    words,
    call: (...args) => execute(words(args)),
    json: async (...args) => JSON.parse((await execute(words(['--out', 'json', ...args]))).stdout).local,
    remove: () => fs.rmSync(root, { recursive: true, force: true }),
  };
}
