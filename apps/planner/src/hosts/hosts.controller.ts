import { Body, Controller, Get, HttpCode, Inject, NotFoundException, Param, Post, Query } from '@nestjs/common';
import { toJson } from '@saltern/python';
import { FleetLink, hostViewSchema, Stores, type HostView, type RegisteredHost, type Standing } from '@saltern/queue';
import { z } from 'zod';
import { hostFilter } from '../auth/permissions.js';
import { Access, Caller, type Principal } from '../http/access.js';
import { pageByName, pageQuerySchema, pageSchema, type PageQuery } from '../http/paging.js';
import { valid } from '../http/validation.js';
import { rolloutFields, targetOf } from '../rollouts/rollout-request.js';
import { HostDirectory } from './host-directory.js';
import { TargetService } from './target.service.js';

const matchSchema = z.strictObject({
  target: rolloutFields.target,
  targetType: rolloutFields.targetType,
  subset: z.int().min(1).optional().describe('Pick this many of those that are online, at random'),
});

const matchedSchema = z.object({
  hosts: z.array(z.string()),
  missing: z.array(z.string()).describe('The listed IDs that no accepted host has'),
});

const hostDetailSchema = hostViewSchema.extend({ grains: z.record(z.string(), z.unknown()).optional() });

function viewOf({ id, online, busy, lastSeen, trouble }: RegisteredHost, standing: Standing | undefined): HostView {
  const lastRun = standing && {
    rollout: standing.rollout,
    at: standing.at,
    failing: standing.failing,
    drifted: standing.drifted,
  };
  return { id, online, busy, lastSeenAt: lastSeen, trouble, lastRun };
}

@Controller('v1/hosts')
export class HostsController {
  constructor(
    @Inject(HostDirectory) private readonly directory: HostDirectory,
    @Inject(TargetService) private readonly targets: TargetService,
    @Inject(FleetLink) private readonly link: FleetLink,
    @Inject(Stores) private readonly stores: Stores,
  ) {}

  @Get()
  @Access('read', { summary: 'List the accepted hosts', query: pageQuerySchema, returns: pageSchema(hostViewSchema) })
  async list(@Query(valid(pageQuerySchema)) query: PageQuery, @Caller() caller: Principal) {
    const isVisible = hostFilter(caller);
    const hosts = [...(await this.directory.now()).values()].filter(({ id }) => isVisible(id));
    const { items, next } = pageByName(hosts, query, ({ id }) => id);
    const standings = await this.stores.fleet.standings();
    return { items: items.map((host) => viewOf(host, standings.get(host.id))), next };
  }

  @Post('match')
  @HttpCode(200)
  @Access('run', { summary: 'List the hosts that a target selects', body: matchSchema, returns: matchedSchema })
  match(@Body(valid(matchSchema)) request: z.infer<typeof matchSchema>, @Caller() caller: Principal) {
    return this.targets.reach(targetOf(request), caller, request.subset);
  }

  @Get(':id')
  @Access('read', { summary: 'Show a host with its grains', returns: hostDetailSchema })
  async show(@Param('id') id: string, @Caller() caller: Principal) {
    const host = hostFilter(caller)(id) ? await this.link.hosts.status(id) : undefined;
    if (!host) throw new NotFoundException('No accepted host has that ID');
    return {
      ...viewOf(host, await this.stores.fleet.standing(id)),
      grains: host.profile && toJson(host.profile.grains),
    };
  }
}
