import { encodeWire } from '@saltern/python';
import type { Redis } from 'ioredis';
import { contexts, type RunProgress } from '../protocol.js';
import { jobIdOf, JOURNAL_TTL_MS, keysOf } from '../redis-names.js';
import type { Channel } from '../sealed-orders.js';
import { Script } from '../script.js';

// Every write is fenced by the job's lock. Without a field to write, it only asks for the standing.
// Only a start and an end are news. The planner looks at progress at its own pace, so a fleet cannot swamp it.
const WRITE = new Script<Buffer>(`
if redis.call('GET', KEYS[2]) ~= ARGV[1] then return 'lost' end
local marks = redis.call('HMGET', KEYS[1], 'cancel', 'withdraw', 'progress')
if ARGV[4] == 'first' and not marks[3] and (marks[1] or marks[2]) then return 'withdrawn' end
if ARGV[5] then
  redis.call('HSET', KEYS[1], ARGV[5], ARGV[6])
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
  if ARGV[5] == 'report' or not marks[3] then redis.call('PUBLISH', ARGV[3], KEYS[1]) end
end
return marks[1] and 'cancelled' or 'held'`);

export type Standing = 'held' | 'cancelled' | 'withdrawn' | 'lost';

/** The worker's end of one run's journal, for one delivery of its job. */
export class JournalWriter {
  private readonly losing = new AbortController();
  private readonly cancelling = new AbortController();
  /** Aborted once this delivery no longer holds the job's lock. */
  readonly lost = this.losing.signal;
  readonly cancelled = this.cancelling.signal;
  private unsent: RunProgress | undefined;
  private sending = false;

  constructor(
    private readonly redis: Redis,
    private readonly channel: Channel,
    private readonly runId: string,
    private readonly token: string,
  ) {}

  /** Claims the start of a run. It is atomic with a planner's withdrawal, so exactly one of the two succeeds. */
  start(progress: RunProgress, resuming: boolean): Promise<Standing> {
    return this.write(resuming ? 'later' : 'first', 'progress', this.sealProgress(progress));
  }

  /** Never waits. While Redis is slow or away, only the latest progress is kept. */
  update(progress: RunProgress): void {
    this.unsent = progress;
    if (!this.sending) void this.sendProgress();
  }

  /** `report` is a `RunReport` in the wire format. */
  finish(report: string): Promise<Standing> {
    this.unsent = undefined;
    return this.write('later', 'report', this.channel.vault.seal(report, contexts.report(this.runId)));
  }

  /** Looks for a cancel, and for the loss of the lock. */
  check(): void {
    this.write('later').catch(() => undefined);
  }

  lose(): void {
    this.losing.abort();
  }

  private async sendProgress(): Promise<void> {
    this.sending = true;
    for (let progress = this.unsent; progress; progress = this.unsent) {
      this.unsent = undefined;
      // Progress is only for watching: the next entry makes up for one that is lost.
      await this.write('later', 'progress', this.sealProgress(progress)).catch(() => undefined);
    }
    this.sending = false;
  }

  private sealProgress(progress: RunProgress): Buffer {
    return this.channel.vault.seal(encodeWire(progress), contexts.progress(this.runId));
  }

  private async write(turn: 'first' | 'later', ...entry: [field: string, sealed: Buffer] | []): Promise<Standing> {
    const { journal, lock, news } = keysOf(this.channel.name);
    const keys = [journal(this.runId), lock(jobIdOf(this.runId))];
    const reply = await WRITE.run(this.redis, keys, [this.token, JOURNAL_TTL_MS, news, turn, ...entry]);
    const standing = reply.toString() as Standing;
    if (standing === 'lost') this.lose();
    if (standing === 'cancelled') this.cancelling.abort();
    return standing;
  }
}
