import { Inject, Injectable } from '@nestjs/common';
import { HostError } from '@saltern/contracts';
import { encodeWire } from '@saltern/python';
import { faultOf, PlannerLog } from '../log.js';
import { PlannerSettings } from '../settings.js';
import { CompileThread } from './compile-thread.js';
import type { MainProcedures, ThreadProcedures } from './protocol.js';
import type { ReplyOf, RequestOf } from './thread-channel.js';

/** The compile threads. One that dies is replaced when it is next needed. */
@Injectable()
export class ThreadPool {
  private threads: CompileThread[] = [];
  private procedures: MainProcedures | undefined;

  constructor(
    @Inject(PlannerSettings) private readonly settings: PlannerSettings,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  /** Resolves once the threads have loaded. */
  async start(procedures: MainProcedures): Promise<void> {
    this.procedures = procedures;
    await Promise.all(this.living().map(({ channel }) => channel.call('ping', undefined)));
  }

  /** Goes to the first of the least busy threads, whose caches are therefore the warmest. */
  async call<K extends keyof ThreadProcedures>(
    name: K,
    request: RequestOf<ThreadProcedures, K>,
  ): ReplyOf<ThreadProcedures, K> {
    const channels = this.living().map(({ channel }) => channel);
    return channels.reduce((best, each) => (each.unanswered < best.unanswered ? each : best)).call(name, request);
  }

  async stop(): Promise<void> {
    this.procedures = undefined;
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }

  private living(): CompileThread[] {
    if (!this.procedures) throw new HostError('The planner is stopping');
    this.threads = this.threads.filter(({ alive }) => alive);
    while (this.threads.length < this.settings.compileThreads) {
      const { opts, ...config } = this.settings.config;
      const onFault = (error: unknown) => this.log.error(faultOf(error), 'A compile thread failed');
      this.threads.push(new CompileThread({ config, opts: encodeWire(opts) }, this.procedures, onFault));
    }
    return this.threads;
  }
}
