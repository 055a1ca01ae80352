import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { messageOf } from '@saltern/diagnostics';
import type { Log } from '@saltern/queue';
import { pruneCache } from './engine/snapshot-cache.js';
import { LedgerStore } from './ledger/ledger-store.js';
import type { WorkerSettings } from './settings.js';
import { LOG, SETTINGS } from './tokens.js';
import { TaskService } from './work/task.service.js';

const EVERY_MS = 900_000;

/** Clears up after the last worker, and keeps this one's folder bounded. */
@Injectable()
export class HousekeepingService implements OnModuleInit, OnModuleDestroy {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: WorkerSettings,
    @Inject(LedgerStore) private readonly ledgers: LedgerStore,
    @Inject(TaskService) private readonly tasks: TaskService,
    @Inject(LOG) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.tasks.endSurvivors().catch((error) => this.log.error(`Cannot end orphaned commands: ${messageOf(error)}`));
    this.timer = setInterval(() => this.prune(), EVERY_MS).unref();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  private prune(): void {
    Promise.all([this.ledgers.prune(), pruneCache(this.settings.folder)]).catch((error) =>
      this.log.warn(`Cannot drop old ledgers and cached files: ${messageOf(error)}`),
    );
  }
}
