// Bundles each app, and each thread or child process that an app starts, into one file in dist/.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import v8 from 'node:v8';
import vm from 'node:vm';
import { build } from 'esbuild';
import { root } from './checkout.mjs';
import { licencesOf } from './licences.mjs';

const dist = path.join(root, 'dist');
const bundledFiles = new Set();

// Nest tries to load these and carries on without them.
const OPTIONAL_PEERS = [
  '@nestjs/microservices',
  '@nestjs/websockets',
  '@nestjs/platform-express',
  '@fastify/static',
  '@fastify/view',
  '@fastify/multipart',
  'class-validator',
  'class-transformer',
  'pg',
];

/** `apps/NAME/src/main.ts` becomes `dist/NAME.js`, and `NAME.entry.ts` anywhere in an app does too. */
function entryPoints() {
  const entries = {};
  for (const file of fs.readdirSync(path.join(root, 'apps'), { recursive: true })) {
    const name = /^([^/]+)\/src\/main\.ts$/.exec(file)?.[1] ?? /([^/]+)\.entry\.ts$/.exec(file)?.[1];
    if (name) entries[name] = path.join(root, 'apps', file);
  }
  return entries;
}

/** Bundles to text that is all ASCII, because V8 keeps a source with any other character at twice the size. */
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: OPTIONAL_PEERS,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    logLevel: 'warning',
    write: false,
    metafile: true,
    ...options,
  });
  for (const file of Object.keys(metafile.inputs)) bundledFiles.add(path.resolve(root, file));
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return outputFiles[0].text.replace(/[\u0080-\uffff]/g, escape);
}

/** In one step, so that a process which starts meanwhile never reads half a file. */
function publish(name, text) {
  fs.writeFileSync(path.join(dist, `${name}.draft`), text);
  fs.renameSync(path.join(dist, `${name}.draft`), path.join(dist, name));
}

/** The form that bin/load-bundle.js runs: one function, with its hash on the last line. */
async function buildCached(name, entry) {
  const text = await bundle(entry, {
    format: 'cjs',
    // A script that comes from the code cache cannot use import().
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__bundleUrl' },
    banner: { js: "(function (require, __bundleUrl) { 'use strict';" },
    footer: { js: '})' },
  });
  const hash = createHash('sha256').update(text).digest('hex').slice(0, 16);
  const stale = (file) => file.startsWith(`${name}.`) && file.endsWith('.cache') && !file.includes(hash);
  for (const file of fs.readdirSync(dist).filter(stale)) fs.rmSync(path.join(dist, file));
  publish(`${name}.cjs`, `${text}// ${hash}\n`);
}

async function buildModule(name, entry) {
  const js =
    "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";
  // Keeping names makes each closure dearer, and a thread's errors cross to the main one without their class.
  const keepNames = !name.endsWith('-thread');
  publish(`${name}.js`, await bundle(entry, { format: 'esm', keepNames, banner: { js } }));
}

/** The web console, which the planner serves from dist/console/. */
async function buildConsole() {
  const source = path.join(root, 'apps/console/src');
  const browser = { platform: 'browser', target: 'es2023', format: 'esm', minify: true };
  fs.mkdirSync(path.join(dist, 'console'), { recursive: true });
  publish('console/console.js', await bundle(path.join(source, 'main.tsx'), browser));
  publish('console/console.css', await bundle(path.join(source, 'styles/console.css'), browser));
  for (const name of ['index.html', 'icon.svg']) publish(`console/${name}`, fs.readFileSync(path.join(source, name)));
}

/** One real dry run, so that the code cache holds what a run needs whichever command comes first. */
function warmCache() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'saltern-build-'));
  fs.writeFileSync(path.join(scratch, 'minion'), `root_dir: ${scratch}\nscratch_dir: ${scratch}\n`);
  const trees = ['--file-root', 'examples/states', '--pillar-root', 'examples/pillar'];
  const words = ['bin/saltern', 'call', '-c', scratch, ...trees, '--out', 'json', 'state.apply', 'test=True'];
  spawnSync(process.execPath, words, { cwd: root, stdio: 'ignore' });
  fs.rmSync(scratch, { recursive: true });
}

/** The engine runs only in a fleet, so no trial run can fill its cache. Every function of it is compiled instead. */
function cacheWhole(name) {
  const source = fs.readFileSync(path.join(dist, `${name}.cjs`), 'latin1');
  const cache = `${name}.${source.slice(-17, -1)}.${process.versions.v8}.cache`;
  if (fs.existsSync(path.join(dist, cache))) return;
  v8.setFlagsFromString('--no-lazy');
  const script = new vm.Script(source, { filename: path.join(dist, `${name}.cjs`) });
  v8.setFlagsFromString('--lazy');
  publish(cache, script.createCachedData());
}

const CACHED = ['cli', 'worker-engine'];

const buildEntry = ([name, entry]) => (CACHED.includes(name) ? buildCached : buildModule)(name, entry);

fs.mkdirSync(dist, { recursive: true });
await Promise.all([buildConsole(), ...Object.entries(entryPoints()).map(buildEntry)]).catch((error) => {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error);
  process.exit(1);
});
publish('LICENCES.txt', licencesOf(bundledFiles));
warmCache();
cacheWhole('worker-engine');
