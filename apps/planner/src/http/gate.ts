import {
  ForbiddenException,
  Inject,
  Injectable,
  ServiceUnavailableException,
  UnauthorizedException,
} from '@nestjs/common';
import { FleetLink, Stores } from '@saltern/queue';
import type { FastifyInstance, FastifyRequest, RouteOptions } from 'fastify';
import { AuditService } from '../auth/audit.service.js';
import { hasRole } from '../auth/permissions.js';
import { TokenService } from '../auth/token.service.js';
import type { AccessLevel, Principal, RouteDoc } from './access.js';
import { RateLimiter } from './rate-limiter.js';

export interface Route {
  readonly method: string;
  readonly url: string;
  readonly access: AccessLevel;
  readonly doc?: RouteDoc;
}

/** Checks credentials. It is a Fastify hook rather than a Nest guard so that it runs before any body is read. */
@Injectable()
export class Gate {
  readonly routes: Route[] = [];
  private readonly forbidden = new RateLimiter();
  private readonly hostFailures = new RateLimiter();

  constructor(
    @Inject(TokenService) private readonly tokens: TokenService,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(FleetLink) private readonly link: FleetLink,
    @Inject(Stores) private readonly stores: Stores,
  ) {}

  /** Call it before any route is added. */
  guard(server: FastifyInstance): void {
    server.addHook('onRoute', (route) => this.register(route));
    server.addHook('onRequest', (request) => this.admit(request));
  }

  private register({ method, url, config }: RouteOptions): void {
    if (!config?.access) throw new Error(`${String(method)} ${url} needs an @Access decorator`);
    this.routes.push({ method: String(method), url, access: config.access, doc: config.doc });
  }

  private async admit(request: FastifyRequest): Promise<void> {
    // Under /v1, even whether a path exists is for token holders.
    const access = request.routeOptions.config.access ?? (request.url.startsWith('/v1') ? 'read' : 'open');
    if (access === 'open') return;
    const { authorization } = request.headers;
    if (access === 'host') return this.admitHost(request, authorization);
    const secret = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (secret === undefined) throw new UnauthorizedException("This needs a token: send 'Authorization: Bearer TOKEN'");
    // A command would wait for Redis, and might then start a rollout long after its caller had given up.
    if (!this.stores.connected) throw new ServiceUnavailableException('The planner cannot reach Redis for now');
    const principal = { ...(await this.tokens.authenticate(secret, request.ip)), address: request.ip };
    if (!hasRole(principal, access)) {
      await this.noteForbidden(principal, request);
      throw new ForbiddenException(
        `This needs the role '${access}', and the token '${principal.name}' has '${principal.role}'`,
      );
    }
    request.principal = principal;
  }

  /** Only the first few, or a read token could push everything else out of the audit log. */
  private async noteForbidden(principal: Principal, { method, routeOptions }: FastifyRequest): Promise<void> {
    if (this.forbidden.secondsToWait(principal.name) > 0) return;
    this.forbidden.fail(principal.name);
    await this.audit.record(principal, 'request.forbid', `${method} ${routeOptions.url}`);
  }

  private admitHost(request: FastifyRequest, authorization: string | undefined): void {
    request.hostId = this.link.hosts.authenticate(authorization);
    if (request.hostId !== undefined) return;
    if (authorization?.startsWith('Host ')) {
      this.hostFailures.check(request.ip);
      this.hostFailures.fail(request.ip);
    }
    throw new UnauthorizedException('This is for enrolled hosts');
  }
}
