import { Inject, Injectable } from '@nestjs/common';
import { FleetLink, type RegisteredHost } from '@saltern/queue';
import type { HostRef } from '../compile/protocol.js';

export type Fleet = ReadonlyMap<string, RegisteredHost>;

const RECENT_MS = 1000;

export function refOf({ id, profileHash = 'unknown' }: RegisteredHost): HostRef {
  return { id, profileHash };
}

/** The accepted hosts. One survey of them serves every rollout for a moment. */
@Injectable()
export class HostDirectory {
  private survey: { readonly at: number; readonly fleet: Promise<Fleet> } | undefined;

  constructor(@Inject(FleetLink) private readonly link: FleetLink) {}

  recent(): Promise<Fleet> {
    return this.survey && performance.now() - this.survey.at < RECENT_MS ? this.survey.fleet : this.now();
  }

  now(): Promise<Fleet> {
    const fleet = this.link.hosts.list().then((hosts) => new Map(hosts.map((host) => [host.id, host])));
    this.survey = { at: performance.now(), fleet };
    return fleet;
  }
}
