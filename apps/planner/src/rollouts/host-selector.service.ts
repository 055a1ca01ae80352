import { randomInt } from 'node:crypto';
import { Inject, Injectable, UnprocessableEntityException } from '@nestjs/common';
import { didYouMean } from '@saltern/diagnostics';
import type { Target, Trees, Trigger } from '@saltern/queue';
import { hostFilter, requireHosts, type Limits } from '../auth/permissions.js';
import { ThreadPool } from '../compile/thread-pool.js';
import { HostDirectory, refOf, type Fleet } from '../hosts/host-directory.js';

export interface Selection {
  readonly by: Limits;
  readonly trigger: Trigger;
  /** Take only this many of the hosts, at random, and online ones first. */
  readonly subset?: number;
  /** A survey that the caller has just made, for many targets in a row. */
  readonly fleet?: Fleet;
}

export class NoHostMatches extends UnprocessableEntityException {}

/** One deleted host must not stop these for the others. Their rollouts name it as offline. */
const WRITTEN_IN_ADVANCE: readonly Trigger[] = ['schedule', 'orchestration'];

function hintFor(typed: string, fleet: Fleet, by: Limits): string {
  return didYouMean(typed, [...fleet.keys()].filter(hostFilter(by))) ?? '';
}

function pickAtRandom(hosts: readonly string[], count: number, fleet: Fleet): string[] {
  const ranked = hosts.map((id) => ({ id, away: Number(!fleet.get(id)?.online), lot: randomInt(2 ** 32) }));
  ranked.sort((a, b) => a.away - b.away || a.lot - b.lot);
  return ranked.slice(0, count).map(({ id }) => id);
}

/** Turns a target into hosts, within the limits of whoever asks. */
@Injectable()
export class HostSelector {
  constructor(
    @Inject(ThreadPool) private readonly pool: ThreadPool,
    @Inject(HostDirectory) private readonly directory: HostDirectory,
  ) {}

  async select(target: Target, trees: Trees, selection: Selection): Promise<string[]> {
    const fleet = selection.fleet ?? (await this.directory.now());
    const isList = target.type === 'list' && target.expression.length > 0;
    const hosts = isList ? this.listed(target, fleet, selection) : await this.matched(target, trees, fleet, selection);
    return selection.subset === undefined ? hosts : pickAtRandom(hosts, selection.subset, fleet);
  }

  private listed({ expression }: Target, fleet: Fleet, { by, trigger }: Selection): string[] {
    const listed = [...new Set([expression].flat())];
    requireHosts(by, listed);
    const unknown = listed.filter((id) => !fleet.has(id));
    if (unknown.length === 0 || WRITTEN_IN_ADVANCE.includes(trigger)) return listed;
    const hint = hintFor(unknown[0] ?? '', fleet, by);
    throw new UnprocessableEntityException(`No accepted host has the ID ${unknown.join(', ')}. ${hint}`.trim());
  }

  private async matched(target: Target, trees: Trees, fleet: Fleet, { by }: Selection): Promise<string[]> {
    const hosts = Array.from(fleet.values(), refOf);
    const isOwn = hostFilter(by);
    const pillarOnlyOf = hosts.filter(({ id }) => isOwn(id));
    const matched = await this.pool.call('match', { target, trees, hosts, pillarOnlyOf });
    requireHosts(by, matched);
    if (matched.length > 0) return matched;
    const expression = String(target.expression);
    const hint = fleet.size === 0 ? 'No host has been accepted yet: see saltern key.' : hintFor(expression, fleet, by);
    throw new NoHostMatches(`No host matches the target '${expression}'. ${hint}`.trim());
  }
}
