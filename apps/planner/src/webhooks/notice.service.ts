import { Inject, Injectable } from '@nestjs/common';
import { systemCodeOf } from '@saltern/diagnostics';
import { Stores, type Notice } from '@saltern/queue';
import { PlannerLog } from '../log.js';
import { viewOf } from '../rollouts/views.js';
import { PlannerSettings } from '../settings.js';
import { signatureOf } from './signature.js';

const ANSWER_WITHIN_MS = 10_000;

/** Tells the receivers under `notify` that a rollout has ended. */
@Injectable()
export class NoticeService {
  constructor(
    @Inject(Stores) private readonly stores: Stores,
    @Inject(PlannerSettings) private readonly settings: PlannerSettings,
    @Inject(PlannerLog) private readonly log: PlannerLog,
  ) {}

  start(): void {
    if (this.settings.receivers.size > 0) this.stores.outbox.listen((notice) => this.deliver(notice));
  }

  async announce(id: string): Promise<void> {
    const head = this.settings.receivers.size > 0 ? await this.stores.rollouts.head(id) : undefined;
    const ending = head?.progress.ending;
    if (!head || !ending) return;
    const runs = [...(await this.stores.rollouts.hosts(id)).values()];
    const unsuccessful = runs
      .filter(({ status }) => status !== 'succeeded')
      .map(({ host, status }) => ({ host, status }));
    const body = JSON.stringify({ event: 'rollout.finished', rollout: viewOf(head), unsuccessful });
    for (const [receiver, { value }] of this.settings.receivers) {
      if (value.endings?.includes(ending) ?? true)
        await this.stores.outbox.post({ id: `${id}-${receiver}`, receiver, body });
    }
  }

  private async deliver({ id, receiver, body }: Notice): Promise<void> {
    const { url, secret } = this.settings.receivers.get(receiver)?.value ?? {};
    if (url === undefined)
      return this.log.warn({ receiver, delivery: id }, 'Dropped a notice for a receiver that is gone');
    const signature = secret === undefined ? undefined : { 'x-saltern-signature-256': signatureOf(secret, body) };
    const headers = { 'content-type': 'application/json', 'x-saltern-delivery': id, ...signature };
    let failure: string | undefined;
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
      });
      await response.body?.cancel();
      failure = response.ok ? undefined : `status ${response.status}`;
    } catch (error) {
      // The error's own message may quote the URL, which is often the secret.
      failure = systemCodeOf(error instanceof Error ? error.cause : undefined) ?? 'no answer';
    }
    if (failure === undefined) return;
    this.log.warn({ receiver, delivery: id, failure }, 'Cannot deliver a notice');
    throw new Error(failure);
  }
}
