// 1,000 scheduled runs on one real worker. A schedule ticks once a second at most, so many of them take turns.
import { setTimeout as sleep } from 'node:timers/promises';
import { testStates, withFleet } from './harness.mjs';
import { percentile } from './runs.mjs';
import { bytesOfKeys, residentMiB } from './usage.mjs';

const SCHEDULES = 16;
const WARM_UP_RUNS = 300;
const RUNS = 1000;
const SAMPLED_RUNS = 150;
const LONGEST_MS = 600_000;

/** Short, so that it applies within the benchmark. */
const RETENTION = { history_count: 50, event_seconds: 2 };

/** A rollout that the history no longer needs stays a few seconds, for whoever is reading it. */
const RETENTION_MS = 12_000;

async function setSchedules(fleet, on) {
  for (let number = 0; number < SCHEDULES; number += 1) {
    const body = on ? { target: '*', args: ['main'], every: 1 } : undefined;
    const { status } = await fleet.api(on ? 'PUT' : 'DELETE', `/v1/schedules/soak${number}`, { body });
    if (status >= 300) throw new Error(`The planner answered ${status} about a schedule`);
    if (on) await sleep(1000 / SCHEDULES);
  }
}

/** A tick that finds the host busy is skipped, and is not counted. */
function runsSoFar({ planner }) {
  const endings = Array.from(planner.output.matchAll(/"ending":"(\w+)"/g), ([, ending]) => ending);
  const bad = endings.find((ending) => ending !== 'succeeded' && ending !== 'skipped');
  if (bad) throw new Error(`A scheduled rollout ended as ${bad}`);
  return endings.filter((ending) => ending === 'succeeded').length;
}

/** Resident memory rises and falls with garbage collection, so this takes the median over the last runs. */
async function memoryUpTo(fleet, runs) {
  const samples = [];
  const giveUpAt = Date.now() + LONGEST_MS;
  for (let done = 0; done < runs; done = runsSoFar(fleet)) {
    if (Date.now() > giveUpAt) throw new Error(`Only ${done} of ${runs} scheduled runs took place`);
    if (done >= runs - SAMPLED_RUNS) samples.push([fleet.worker(), fleet.planner].map(({ pid }) => residentMiB(pid)));
    await sleep(250);
  }
  const [worker, planner] = [0, 1].map((part) =>
    percentile(
      samples.map((sample) => sample[part]),
      0.5,
    ),
  );
  return { worker, planner };
}

/** Each tick leaves a small key that expires after an hour, which no setting shortens. Those are counted apart. */
async function redisAtRest(redis) {
  await sleep(RETENTION_MS);
  const keys = await redis.keys('*');
  const isTick = (key) => key.includes(':idempotency:');
  const kibibytes = async (some) => (await bytesOfKeys(redis, some)) / 1024;
  return { redis: await kibibytes(keys.filter((key) => !isTick(key))), ticks: await kibibytes(keys.filter(isTick)) };
}

async function runUpTo(fleet, redis, runs) {
  await setSchedules(fleet, true);
  const memory = await memoryUpTo(fleet, runs);
  await setSchedules(fleet, false);
  return { ...memory, ...(await redisAtRest(redis)) };
}

export function soak() {
  return withFleet({ states: { 'main.sls': testStates(20) }, master: RETENTION }, async (fleet) => {
    const redis = fleet.redis.client();
    const before = await runUpTo(fleet, redis, WARM_UP_RUNS);
    const after = await runUpTo(fleet, redis, runsSoFar(fleet) + RUNS);
    const growth = (part, name, unit, under) => ({
      figure: `Growth over 1,000 scheduled runs: ${name}`,
      unit,
      saltern: after[part] - before[part],
      target: under && { under },
    });
    return [
      growth('worker', 'worker', 'MiB', 10),
      growth('planner', 'planner', 'MiB', 20),
      growth('redis', 'Redis', 'KiB', 100),
      growth('ticks', 'marks of ticks in Redis, kept for an hour', 'KiB'),
    ];
  });
}
