import { setMaxListeners } from 'node:events';
import { Inject, Injectable } from '@nestjs/common';
import { LeaseLost, Stores, type RolloutLease } from '@saltern/queue';
import { HostDirectory } from '../hosts/host-directory.js';
import { faultOf, PlannerLog } from '../log.js';
import { PlannerSettings } from '../settings.js';
import { RetentionService } from '../upkeep/retention.service.js';
import { NoticeService } from '../webhooks/notice.service.js';
import { assignmentOf, HostWork } from './host-work.service.js';
import { RolloutDriver } from './rollout-driver.js';
import { RolloutState } from './rollout-state.js';

const RENEWALS_PER_LEASE = 5;

/** Sees that every active rollout has a planner. Whichever planner takes its lease drives it. */
@Injectable()
export class Supervisor {
  private readonly driving = new Map<string, { readonly stop: AbortController; readonly done: Promise<void> }>();
  private stopping = false;

  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(HostDirectory) private readonly directory: HostDirectory,
    @Inject(HostWork) private readonly work: HostWork,
    @Inject(NoticeService) private readonly notices: NoticeService,
    @Inject(RetentionService) private readonly retention: RetentionService,
    @Inject(PlannerSettings) private readonly settings: PlannerSettings,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  get lookEveryMs(): number {
    return this.settings.leaseMs / RENEWALS_PER_LEASE;
  }

  async adoptOrphans(): Promise<void> {
    for (const id of await this.stores.rollouts.activeIds()) this.adopt(id);
  }

  /** Does nothing if a planner has it already. */
  adopt(id: string): void {
    if (this.stopping || this.driving.has(id)) return;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const done = this.driveUnderLease(id, stop)
      .catch((error: unknown) => {
        if (this.stopping) return;
        if (error instanceof LeaseLost)
          this.log.warn({ rollout: id }, 'Lost the lease. The rollout goes on from Redis.');
        else this.log.error({ rollout: id, ...faultOf(error) }, 'Cannot drive the rollout. It will be tried again.');
      })
      .finally(() => this.driving.delete(id));
    this.driving.set(id, { stop, done });
  }

  /** Hands every rollout back, so that another planner need not wait for the leases to run out. */
  async stop(): Promise<void> {
    this.stopping = true;
    const drivers = [...this.driving.values()];
    for (const { stop } of drivers) stop.abort();
    await Promise.all(drivers.map(({ done }) => done));
  }

  private async driveUnderLease(id: string, stop: AbortController): Promise<void> {
    const lease = await this.stores.lease(id, this.settings.leaseMs);
    if (!lease) return;
    const renewal = setInterval(
      () => void lease.renew().catch((error: unknown) => stop.abort(error)),
      this.lookEveryMs,
    );
    try {
      await this.drive(lease, stop.signal);
    } finally {
      clearInterval(renewal);
      stop.abort();
      await lease.release();
    }
  }

  private async drive(lease: RolloutLease, signal: AbortSignal): Promise<void> {
    const { stores, directory, work } = this;
    const { id } = lease;
    const [head, hosts, call] = await Promise.all([
      stores.rollouts.head(id),
      stores.rollouts.hosts(id),
      stores.secrets.call(id),
    ]);
    if (head && call !== undefined) {
      if (head.revision > 1) this.log.info({ rollout: id }, 'Taking over the rollout');
      const state = new RolloutState(head.rollout, head.progress, hosts.values(), head.revision);
      const assignment = assignmentOf(head.rollout, call);
      await new RolloutDriver({ state, assignment, lease, stores, directory, work, signal }).drive();
      for (const { host, status } of state.having('failed', 'invalid', 'offline', 'expired', 'lost'))
        this.log.warn({ rollout: id, host, status }, 'The host did not succeed');
      this.log.info(
        { rollout: id, ending: state.progress.ending, counts: state.progress.counts },
        'The rollout has ended',
      );
      await this.notices.announce(id);
    }
    await lease.retire();
    await this.retention.trimHistory();
  }
}
