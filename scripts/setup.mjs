// Installs what a checkout lacks, and builds it. With --test or --system it also installs what those tests need.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ensurePrograms } from './system-packages.mjs';

const root = path.resolve(import.meta.dirname, '..');

function run(...words) {
  const { status } = spawnSync(words[0], words.slice(1), { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function packagesAreCurrent() {
  const read = (file) => JSON.parse(fs.readFileSync(path.join(root, file), 'utf8')).packages;
  if (!fs.existsSync(path.join(root, 'node_modules/.package-lock.json'))) return false;
  const installed = read('node_modules/.package-lock.json');
  return Object.entries(read('package-lock.json')).every(
    ([name, { version, optional }]) => name === '' || optional || installed[name]?.version === version,
  );
}

const NEEDS = {
  '--test': ['gpg', 'git', 'openssl', 'prometheus', 'promtool', 'chromium'],
  '--system': ['debootstrap', 'systemd-nspawn', 'ip', 'openssl'],
};

if (!packagesAreCurrent()) {
  console.log('Installing the npm packages');
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--loglevel=error');
}
ensurePrograms(['redis-server', ...process.argv.slice(2).flatMap((flag) => NEEDS[flag] ?? [])]);
run(process.execPath, 'scripts/build.mjs');
if (process.argv.includes('--system')) (await import('../test/system/support/base-root.mjs')).ensureBaseRoot();
