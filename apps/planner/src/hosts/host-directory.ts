import { Inject, Injectable } from '@nestjs/common';
import { FleetLink, type RegisteredHost } from '@saltern/queue';
import type { HostRef } from '../compile/protocol.js';

export type Fleet = ReadonlyMap<string, RegisteredHost>;

/** A survey takes longer for a larger fleet, and so serves for longer. */
const RECENT_MS = { least: 1000, forEachHost: 3 };

export function refOf({ id, profileHash = 'unknown' }: RegisteredHost): HostRef {
  return { id, profileHash };
}

/** The accepted hosts. One survey of them serves every rollout for a moment. */
@Injectable()
export class HostDirectory {
  private survey: { readonly at: number; readonly fleet: Promise<Fleet> } | undefined;
  private hostCount = 0;

  constructor(@Inject(FleetLink) private readonly link: FleetLink) {}

  recent(): Promise<Fleet> {
    const scaledMs = Math.min(this.hostCount * RECENT_MS.forEachHost, this.link.timings.offlineMs / 3);
    const recentMs = Math.max(RECENT_MS.least, scaledMs);
    return this.survey && performance.now() - this.survey.at < recentMs ? this.survey.fleet : this.now();
  }

  now(): Promise<Fleet> {
    const fleet = this.link.hosts.list().then((hosts) => {
      this.hostCount = hosts.length;
      return new Map(hosts.map((host) => [host.id, host]));
    });
    this.survey = { at: performance.now(), fleet };
    return fleet;
  }
}
