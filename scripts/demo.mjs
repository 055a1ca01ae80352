// Brings up a three-host fleet in .demo/, rolls out examples/, and stays up until Ctrl-C.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { root as checkout } from './checkout.mjs';

const saltern = path.join(checkout, 'bin/saltern');
const folder = path.resolve(process.argv[2] ?? path.join(checkout, '.demo'));

/** The usual port, or any free one if that is taken. */
async function freePort(usual) {
  const server = net.createServer().listen(usual, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (usual === 0) throw error;
    return freePort(0);
  }
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const [apiPort, metricsPort] = [await freePort(8000), await freePort(2112)];
const settings = {
  root_dir: folder,
  file_roots: { base: [path.join(checkout, 'examples/states')] },
  pillar_roots: { base: [path.join(checkout, 'examples/pillar')] },
  scratch_dir: path.join(folder, 'scratch'),
  api_port: apiPort,
  metrics_port: metricsPort,
};
fs.mkdirSync(folder, { recursive: true });
const lines = Object.entries(settings).map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`);
fs.writeFileSync(path.join(folder, 'master'), lines.join(''));

const logFile = path.join(folder, 'log');
const fleet = spawn(saltern, ['up', '-c', folder, '--workers', '3'], {
  stdio: ['ignore', 'pipe', fs.openSync(logFile, 'w', 0o600)],
});
let stopping = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    stopping = true;
    fleet.kill('SIGTERM');
  });
}
fleet.on('exit', (code) => {
  if (!stopping) console.error(`${fs.readFileSync(logFile, 'utf8')}\nThe fleet has stopped.`);
  process.exit(stopping ? 0 : code || 1);
});

console.log('Starting Redis, a planner, the metrics app and three workers');
await new Promise((ready) =>
  readline.createInterface(fleet.stdout).on('line', (line) => line.startsWith('ready') && ready()),
);

const rollout = ['run', '-c', folder, '--state-output=terse_id', '*', 'state.apply'];
const [code] = await once(spawn(saltern, rollout, { stdio: 'inherit' }), 'exit');
if (code !== 0) {
  fleet.kill('SIGTERM');
} else {
  const shown = path.relative('.', folder) || '.';
  console.log(`
Console  http://127.0.0.1:${apiPort}/  (sign in with the token in ${shown}/etc/saltern/admin.token)
API      http://127.0.0.1:${apiPort}/v1
Metrics  http://127.0.0.1:${metricsPort}/metrics
Files    ${shown}/scratch
Log      ${shown}/log

In another terminal, try:
  bin/saltern run -c ${shown} '*' state.apply 'pillar={site: {release: "2.0"}}' test=True
  bin/saltern run -c ${shown} '*' state.apply cycle

Ctrl-C stops the fleet.`);
}
