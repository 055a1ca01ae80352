import { Inject, Injectable } from '@nestjs/common';
import { Stores, type RolloutHead, type Trees } from '@saltern/queue';
import { ThreadPool } from '../compile/thread-pool.js';
import { HostDirectory } from '../hosts/host-directory.js';
import { PlannerSettings } from '../settings.js';

/** Time for a terminal to fetch the results of a rollout that newer ones have already pushed out of the history. */
const READING_TIME_MS = 5000;

/** An event that every known reader has passed stays this long, for readers that keep no checkpoint. */
const READ_EVENTS_MS = 300_000;

/** Keeps what the planner stores within its bounds. */
@Injectable()
export class RetentionService {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(ThreadPool) private readonly pool: ThreadPool,
    @Inject(HostDirectory) private readonly directory: HostDirectory,
    @Inject(PlannerSettings) private readonly settings: PlannerSettings,
  ) {}

  /** Never removes a rollout that is still active. */
  async trimHistory(): Promise<void> {
    const { rollouts } = this.stores;
    const { count, ageMs } = this.settings.history;
    const [active, lastInExcess] = await Promise.all([rollouts.activeIds(), rollouts.idFromNewest(count)]);
    const now = Date.now();
    for await (const { rollout, progress } of this.history(5)) {
      const inExcess = lastInExcess !== undefined && rollout.id <= lastInExcess;
      if (!inExcess && now - rollout.createdAt < ageMs) return;
      const endedMsAgo = active.includes(rollout.id) ? 0 : now - (progress.finishedAt ?? now);
      if (endedMsAgo > ageMs || (inExcess && endedMsAgo > READING_TIME_MS)) await rollouts.delete(rollout.id);
    }
  }

  async trimRecords(): Promise<void> {
    const { stores, settings } = this;
    const now = Date.now();
    await stores.events.trim({ readBefore: now - READ_EVENTS_MS, unreadBefore: now - settings.eventsMs });
    await stores.audit.trim(now - settings.auditMs);
    await stores.fleet.keepOnly(new Set((await this.directory.now()).keys()));
  }

  async sweepSnapshots(): Promise<void> {
    const used: Trees[] = [];
    for await (const { rollout } of this.history(200)) used.push(rollout.trees);
    await this.pool.call('sweep', used);
  }

  /** Oldest first. */
  private async *history(atOnce: number): AsyncGenerator<RolloutHead> {
    let heads = await this.stores.rollouts.oldest(atOnce);
    while (heads.length > 0) {
      yield* heads;
      heads = await this.stores.rollouts.oldest(atOnce, heads.at(-1)?.rollout.id);
    }
  }
}
