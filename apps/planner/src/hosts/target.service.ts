import { randomInt } from 'node:crypto';
import { ForbiddenException, Inject, Injectable } from '@nestjs/common';
import type { RegisteredHost, Target, Trees } from '@saltern/queue';
import { hasRole, hostFilter, requireHosts } from '../auth/permissions.js';
import { ThreadPool } from '../compile/thread-pool.js';
import type { Principal } from '../http/access.js';
import { HostDirectory, refOf } from './host-directory.js';

/** These use neither pillar, whose values a match would give away, nor a regular expression, which can be slow. */
const PLAIN_TYPES: readonly Target['type'][] = ['glob', 'list', 'grain', 'ipcidr'];

export const EVERY_HOST: Target = { type: 'glob', expression: '*' };

const NO_TREES: Trees = { states: '', pillars: '' };

/** Says which hosts a target selects, without running anything. */
@Injectable()
export class TargetService {
  constructor(
    @Inject(ThreadPool) private readonly pool: ThreadPool,
    @Inject(HostDirectory) private readonly directory: HostDirectory,
  ) {}

  /** Among the hosts that the token can see. */
  async visible(target: Target, caller: Principal): Promise<RegisteredHost[]> {
    if (!hasRole(caller, 'run') && !PLAIN_TYPES.includes(target.type))
      throw new ForbiddenException(`A target of the type '${target.type}' needs the role 'run'`);
    const isOwn = hostFilter(caller);
    return (await this.match(target, caller)).filter(({ id }) => isOwn(id));
  }

  /**
   * The hosts that a rollout would have, and the listed IDs that no accepted host has. Like a rollout, it is refused if
   * it reaches beyond the token's hosts. With `subset`, it gives that many online hosts, at random.
   */
  async reach(target: Target, caller: Principal, subset?: number): Promise<{ hosts: string[]; missing: string[] }> {
    const matched = await this.match(target, caller);
    const ids = new Set(matched.map(({ id }) => id));
    const missing = target.type === 'list' ? [...new Set([target.expression].flat())].filter((id) => !ids.has(id)) : [];
    requireHosts(caller, [...ids, ...missing]);
    if (subset === undefined) return { hosts: [...ids], missing };
    const left = matched.filter(({ online }) => online).map(({ id }) => id);
    while (left.length > subset) left.splice(randomInt(left.length), 1);
    return { hosts: left, missing };
  }

  /** In the order of their IDs. */
  private async match(target: Target, caller: Principal): Promise<RegisteredHost[]> {
    const fleet = [...(await this.directory.now()).values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    if (target.type === 'glob' && target.expression === '*') return fleet;
    const isOwn = hostFilter(caller);
    const hosts = fleet.map(refOf);
    // Only a target that can read pillar looks at the trees.
    const trees = PLAIN_TYPES.includes(target.type) ? NO_TREES : await this.pool.call('snapshot', undefined);
    const pillarOnlyOf = hosts.filter(({ id }) => isOwn(id));
    const matched = new Set(await this.pool.call('match', { target, trees, hosts, pillarOnlyOf }));
    return fleet.filter(({ id }) => matched.has(id));
  }
}
