// Bundles each app, and each thread or child process that an app starts, into one file in dist/.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.resolve(import.meta.dirname, '..');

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

await build({
  absWorkingDir: root,
  entryPoints: entryPoints(),
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  keepNames: true,
  external: OPTIONAL_PEERS,
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
}).catch(() => process.exit(1));
