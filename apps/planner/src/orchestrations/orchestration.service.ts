import { ConflictException, Inject, Injectable } from '@nestjs/common';
import { ArgumentError, type FunctionCall } from '@saltern/contracts';
import { ProblemError } from '@saltern/diagnostics';
import { ORCHESTRATE, orchestratorId, readOrchestrationCall, type PlannedStep } from '@saltern/orchestration';
import { decodeWire, encodeWire } from '@saltern/python';
import {
  newJobId,
  Stores,
  type NewOrchestration,
  type OrchestrationStep,
  type OrchestrationView,
  type Trees,
} from '@saltern/queue';
import { AuditService } from '../auth/audit.service.js';
import { hasRole, requireFunctions } from '../auth/permissions.js';
import type { OrchestrateRequest } from '../compile/protocol.js';
import { ThreadPool } from '../compile/thread-pool.js';
import { refOf } from '../hosts/host-directory.js';
import { EVERY_HOST, TargetService } from '../hosts/target.service.js';
import type { Principal } from '../http/access.js';
import { HostSelector, NoHostMatches } from '../rollouts/host-selector.service.js';
import { IDEMPOTENCY_SECONDS } from '../rollouts/launch.service.js';
import { PlannerSettings } from '../settings.js';
import { OrchestrationHistory, viewOf } from './history.service.js';
import { countsOf } from './journal.js';
import type { OrchestrationRequest } from './orchestration-request.js';
import { OrchestrationSupervisor } from './supervisor.service.js';

export interface Started {
  readonly view: OrchestrationView;
  /** The idempotency key had been used, and this is the orchestration that it started. */
  readonly repeated: boolean;
}

type Idempotency = NewOrchestration['idempotency'];

type Draft = Omit<NewOrchestration, 'orchestration' | 'progress'> & {
  readonly asked: Omit<NewOrchestration['orchestration'], 'id' | 'createdAt'>;
};

function waitingStep({ order, ...step }: PlannedStep, position: number): OrchestrationStep {
  return { position, ...step, status: 'waiting', rollouts: [] };
}

/** What operators do to orchestrations. Each deed goes in the audit log. */
@Injectable()
export class OrchestrationService {
  constructor(
    @Inject(ThreadPool) private readonly pool: ThreadPool,
    @Inject(TargetService) private readonly targets: TargetService,
    @Inject(HostSelector) private readonly selector: HostSelector,
    @Inject(OrchestrationSupervisor) private readonly supervisor: OrchestrationSupervisor,
    @Inject(OrchestrationHistory) private readonly history: OrchestrationHistory,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerSettings) private readonly settings: PlannerSettings,
  ) {}

  /** It has been rendered and validated by the time that this resolves, so its status may be `refused`. */
  async start(request: OrchestrationRequest, caller: Principal, idempotencyKey?: string): Promise<Started> {
    return this.startCall(await this.callOf(request), caller, idempotencyKey);
  }

  /** `call` is the wire text of a call of Salt's runner. */
  async startCall(call: string, caller: Principal, idempotencyKey?: string): Promise<Started> {
    const { sealer } = this.stores;
    const idempotency: Idempotency =
      idempotencyKey === undefined
        ? undefined
        : {
            key: sealer.mark(ORCHESTRATE, caller.name, idempotencyKey),
            requestMark: sealer.mark(call),
            seconds: IDEMPOTENCY_SECONDS,
          };
    let started = await this.startedWith(idempotency, caller);
    if (started) return started;
    const draft = { ...(await this.render(call, caller)), idempotency };
    while (!started) started = (await this.create(draft, caller)) ?? (await this.startedWith(idempotency, caller));
    return started;
  }

  async cancel(id: string, caller: Principal): Promise<OrchestrationView> {
    await this.history.find(id, caller);
    if (!(await this.stores.orchestrations.cancel(id, caller.name)))
      throw new ConflictException(`Cannot cancel orchestration ${id}: it has ended`);
    await this.audit.record(caller, 'orchestration.cancel', id);
    return viewOf(await this.history.find(id, caller));
  }

  private async callOf({ sls, args = [], kwargs, test }: OrchestrationRequest): Promise<string> {
    // In a list, the names are not read as YAML.
    const words = [[sls].flat().join().split(','), ...args, ...(test ? ['test=True'] : [])];
    return (await this.pool.call('checkCall', { function: ORCHESTRATE, args: words, kwargs })).call;
  }

  private async render(call: string, caller: Principal): Promise<Draft> {
    const sls = [...readOrchestrationCall(decodeWire(call) as FunctionCall).sls];
    const planner = orchestratorId(this.settings.config);
    const trees = await this.pool.call('snapshot', undefined);
    const hosts = await this.visibleHosts(caller);
    const request = { planner, trees, call, hosts, mayUsePlanner: hasRole(caller, 'admin') };
    const { steps, score, test, problems } = await this.pool.call('orchestrate', request);
    const functions = [...new Set(steps.flatMap(({ order }) => order?.function ?? []))];
    const by = { name: caller.name, targets: caller.targets, functions: caller.functions };
    return {
      asked: { sls, test, planner, functions, startedBy: caller.name, trees },
      steps: steps.map(waitingStep),
      hosts: await this.permittedHosts(steps, trees, caller),
      problems: encodeWire(problems),
      brief: score === undefined ? undefined : { by, score },
    };
  }

  private async visibleHosts(caller: Principal): Promise<OrchestrateRequest['hosts']> {
    const hosts = await this.targets.visible(EVERY_HOST, caller);
    return hosts.map((host) => ({ ...refOf(host), online: host.online }));
  }

  /**
   * Refuses the whole orchestration if any step, as things stand, is beyond the token. Each step selects its hosts again
   * when it starts, under the same limits, because earlier steps may add hosts or change their grains.
   */
  private async permittedHosts(steps: readonly PlannedStep[], trees: Trees, caller: Principal): Promise<string[]> {
    const orders = steps.flatMap(({ order }) => order ?? []);
    for (const order of orders) requireFunctions(caller, order);
    const hosts = new Set<string>();
    for (const target of new Map(orders.map(({ target }) => [JSON.stringify(target), target])).values()) {
      try {
        for (const host of await this.selector.select(target, trees, { by: caller, trigger: 'orchestration' }))
          hosts.add(host);
      } catch (error) {
        const failsAtItsTurn = [NoHostMatches, ProblemError, ArgumentError].some((kind) => error instanceof kind);
        if (!failsAtItsTurn) throw error;
      }
    }
    return [...hosts];
  }

  /** Nothing if its ID or its idempotency key is taken. */
  private async create({ asked, ...draft }: Draft, caller: Principal): Promise<Started | undefined> {
    const createdAt = Date.now();
    const orchestration = { id: newJobId(createdAt), ...asked, createdAt };
    const refusal = draft.brief ? undefined : ({ ending: 'refused', finishedAt: createdAt } as const);
    const progress = { counts: countsOf(draft.steps), ...refusal };
    if (!(await this.stores.orchestrations.create({ ...draft, orchestration, progress }))) return undefined;
    await this.audit.record(caller, 'orchestration.start', orchestration.id, asked.sls.join());
    if (!refusal) this.supervisor.adopt(orchestration.id);
    return { view: viewOf({ orchestration, progress, revision: 1 }), repeated: false };
  }

  private async startedWith(idempotency: Idempotency, caller: Principal): Promise<Started | undefined> {
    const start = idempotency && (await this.stores.orchestrations.startedWith(idempotency.key));
    if (!start) return undefined;
    const used = `This idempotency key started orchestration ${start.orchestration}`;
    if (start.requestMark !== idempotency.requestMark) throw new ConflictException(`${used} with a different request`);
    if (!(await this.stores.orchestrations.head(start.orchestration)))
      throw new ConflictException(`${used}, which has left the history`);
    return { view: viewOf(await this.history.find(start.orchestration, caller)), repeated: true };
  }
}
