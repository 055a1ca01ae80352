import type { Redis } from 'ioredis';
import { KEYS } from './keys.js';
import { parseRecord, parseRecords } from './record.js';

/** How a host's last state run went. */
export interface Standing {
  readonly host: string;
  readonly rollout: string;
  readonly at: number;
  readonly failing: boolean;
  /** Only a dry run has failed, so a dry run can clear it. */
  readonly failureIsPredicted?: true;
  readonly drifted: boolean;
  /** The plan mark of the last successful real run of each of its recent calls, newest first. */
  readonly applied: readonly (readonly [call: string, planMark: string])[];
}

/** What is true of hosts across rollouts. Commits of rollouts write it. */
export class FleetStore {
  constructor(private readonly redis: Redis) {}

  async standings(): Promise<Map<string, Standing>> {
    return parseRecords<Standing>(await this.redis.hgetall(KEYS.standings), 'host standing');
  }

  async standing(host: string): Promise<Standing | undefined> {
    const text = await this.redis.hget(KEYS.standings, host);
    return text === null ? undefined : parseRecord<Standing>(text, 'host standing');
  }

  /** Drops the standing and the mine data of each host whose key is gone. */
  async keepOnly(hosts: ReadonlySet<string>): Promise<void> {
    for (const key of [KEYS.standings, KEYS.mine]) {
      const gone = (await this.redis.hkeys(key)).filter((host) => !hosts.has(host));
      await Promise.all(gone.map((host) => this.redis.hdel(key, host)));
    }
  }

  /** True for only one planner in each period, so that a shared chore is done once. */
  async takeTurn(chore: string, periodMs: number): Promise<boolean> {
    return (await this.redis.set(KEYS.turn(chore), 'taken', 'PX', Math.ceil(periodMs), 'NX')) !== null;
  }
}
