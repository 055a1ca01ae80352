// A process of simulated hosts: FOLDER PLANNER_URL HOST... It tells its parent when all are online, and ends with it.
import fs from 'node:fs';
import path from 'node:path';
import { startSimulatedWorker } from '../../apps/worker/src/testing/simulated-worker.js';

const [folder, master, ...hosts] = process.argv.slice(2);
const JOINING_AT_ONCE = 8;

const quiet = () => undefined;
const log = { debug: quiet, info: quiet, warn: console.error, error: console.error, child: () => log };

async function joinInTurn() {
  for (let id = hosts.shift(); id !== undefined; id = hosts.shift()) {
    const settings = { id, master, root_dir: path.join(folder, id) };
    await (
      await startSimulatedWorker(folder, settings, log)
    ).ready;
  }
}

process.on('disconnect', () => process.exit());
fs.mkdirSync(folder, { recursive: true });
await Promise.all(Array.from({ length: JOINING_AT_ONCE }, joinInTurn));
process.send('ready');
