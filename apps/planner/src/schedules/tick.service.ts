import { HttpException, Inject, Injectable } from '@nestjs/common';
import { ArgumentError, HostError } from '@saltern/contracts';
import { formatProblems, ProblemError, withoutSecrets } from '@saltern/diagnostics';
import { hasEnded, Stores } from '@saltern/queue';
import { faultOf, PlannerLog } from '../log.js';
import { LaunchService } from '../rollouts/launch.service.js';

/** A tick is delivered again only if its planner dies, and then within a minute of the next planner's start. */
const TICK_REMEMBERED_SECONDS = 3600;

/** Turns each tick of a schedule into a rollout. */
@Injectable()
export class TickService {
  constructor(
    @Inject(LaunchService) private readonly launcher: LaunchService,
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  start(): void {
    this.stores.clock.listen(({ schedule, id }) => this.tick(schedule, id));
  }

  private async tick(name: string, key: string): Promise<void> {
    const { schedules, clock } = this.stores;
    const schedule = await schedules.find(name);
    if (!schedule) return clock.remove(name);
    const { call, sls, test, target, strategy } = schedule;
    const at = Date.now();
    try {
      const { head } = await this.launcher.launch(
        { call, function: schedule.function, sls, test, target, strategy },
        {
          trigger: 'schedule',
          by: { name },
          idempotency: { key, seconds: TICK_REMEMBERED_SECONDS },
          busy: await this.stillInEarlierTicks(name),
        },
      );
      await schedules.saveTick(name, { at, rollout: head.rollout.id });
    } catch (error) {
      const reason = reasonOf(error);
      this.log.warn({ schedule: name, ...(reason ? { reason } : faultOf(error)) }, 'A tick started nothing');
      await schedules.saveTick(name, { at, error: reason ?? 'The planner failed. Its log has the place.' });
    }
  }

  /** Such a host may be idle, waiting for its wave or to come back online, and must still not gather a run for each tick. */
  private async stillInEarlierTicks(name: string): Promise<Set<string>> {
    const { rollouts } = this.stores;
    const hosts = new Set<string>();
    for (const { rollout } of await rollouts.heads(await rollouts.activeIds())) {
      if (rollout.trigger !== 'schedule' || rollout.startedBy !== name) continue;
      for (const { host, status } of (await rollouts.hosts(rollout.id)).values())
        if (!hasEnded(status)) hosts.add(host);
    }
    return hosts;
  }
}

function reasonOf(error: unknown): string | undefined {
  if (error instanceof ProblemError) return formatProblems(error.problems.map(withoutSecrets));
  return error instanceof HttpException || error instanceof HostError || error instanceof ArgumentError
    ? error.message
    : undefined;
}
