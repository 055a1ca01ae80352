import { Controller, Get, Inject } from '@nestjs/common';
import { Stores } from '@saltern/queue';
import { Access } from './access.js';
import { Gate } from './gate.js';
import { openApiDocument } from './openapi.js';
import { requireRedis } from './require-redis.js';

@Controller()
export class SystemController {
  private document: unknown;

  constructor(
    @Inject(Gate) private readonly gate: Gate,
    @Inject(Stores) private readonly stores: Stores,
  ) {}

  @Get('healthz')
  @Access('open', { summary: 'The process is alive' })
  health() {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Access('open', { summary: 'The planner can reach Redis' })
  readiness() {
    requireRedis(this.stores);
    return { status: 'ok' };
  }

  @Get('v1/openapi.json')
  @Access('read', { summary: 'This document' })
  openApi() {
    return (this.document ??= openApiDocument(this.gate.routes));
  }
}
