import type { JobSchedulerJson, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Schedule } from './api-views.js';
import { consume, openQueue } from './planner-queue.js';
import { RECORD_VERSION } from './record.js';

const QUEUE = 'schedules';

type Timing = Pick<Schedule, 'name' | 'cron' | 'timezone' | 'everySeconds'>;

/** `id` is the same however often the tick is delivered. */
export type TickHandler = (tick: { readonly schedule: string; readonly id: string }) => Promise<void>;

const everyMs = ({ everySeconds }: Timing) => everySeconds && Math.round(everySeconds * 1000);

function isSetTo(scheduler: JobSchedulerJson, timing: Timing): boolean {
  return scheduler.pattern === timing.cron && scheduler.tz === timing.timezone && scheduler.every === everyMs(timing);
}

/** When schedules tick: one BullMQ job scheduler for each. Every tick goes to one planner. */
export class ScheduleClock {
  private readonly queue;
  private worker: Worker | undefined;

  constructor(private readonly redis: Redis) {
    this.queue = openQueue<{ version: number }>(redis, QUEUE);
  }

  /** A scheduler that is right already is left alone, because setting it again would discard a missed tick. */
  async set(timing: Timing): Promise<void> {
    const { name, cron, timezone } = timing;
    const current = await this.queue.getJobScheduler(name);
    if (current && isSetTo(current, timing)) return;
    if (current) await this.remove(name);
    const every = everyMs(timing);
    // BullMQ would run an interval's first tick at once.
    const repeat = every ? { every, startDate: Date.now() + every } : { pattern: cron, tz: timezone };
    await this.queue.upsertJobScheduler(name, repeat, { name, data: { version: RECORD_VERSION } });
  }

  async remove(name: string): Promise<void> {
    await this.queue.removeJobScheduler(name);
  }

  /** The time of each schedule's next tick. */
  async nextTicks(): Promise<Map<string, number | undefined>> {
    return new Map((await this.queue.getJobSchedulers()).map(({ key, next }) => [key, next]));
  }

  listen(handle: TickHandler): void {
    this.worker = consume(this.redis, QUEUE, (job) => handle({ schedule: job.name, id: job.id ?? '' }));
  }

  async close(): Promise<void> {
    await this.worker?.close(true);
    await this.queue.close();
  }
}
