import fs from 'node:fs';
import path from 'node:path';
import { readPrivateFile, Vault, writePrivateFile } from '@saltern/queue';
import { deadlineIn, LedgerFile } from './ledger-file.js';

const HOUR_MS = 3_600_000;

/** How long a ledger outlasts both its deadline and its last entry. Past its deadline, an order cannot start again. */
const KEPT_MS: Readonly<Record<string, number>> = { '.done': HOUR_MS, '.open': 7 * 24 * HOUR_MS };

/** Every ledger of one worker, by the name of its run or call. */
export class LedgerStore {
  private readonly folder: string;
  private readonly vault: Vault;
  private readonly horizonFile: string;
  /** The latest deadline of any ledger that has been dropped. It holds even if the clock is set back. */
  private horizon: number;

  constructor(workerFolder: string, key: Uint8Array) {
    this.folder = path.join(workerFolder, 'ledger');
    this.vault = new Vault(key);
    this.horizonFile = path.join(this.folder, 'horizon.json');
    this.horizon = readPrivateFile<{ deadline: number }>(this.horizonFile)?.deadline ?? 0;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  has(name: string): boolean {
    return fs.existsSync(this.fileOf(name, 'open')) || fs.existsSync(this.fileOf(name, 'done'));
  }

  /** Throws `LedgerError`. */
  find(name: string): LedgerFile | undefined {
    const open = (state: 'open' | 'done') => LedgerFile.open(this.fileOf(name, state), this.vault);
    return this.has(name) ? (open('done') ?? open('open')) : undefined;
  }

  /** Whether an order that has no ledger is too late to begin. */
  isPast(deadline: number): boolean {
    return deadline < Date.now() || deadline <= this.horizon;
  }

  /** Gives the path of the new ledger. */
  begin(name: string, deadline: number, order: string): string {
    const ledger = LedgerFile.create(this.fileOf(name, 'open'), this.vault, deadline, order);
    ledger.close();
    return ledger.file;
  }

  /** Notes that a ledger has its report, so that it is dropped sooner. */
  retire(name: string): void {
    const file = this.fileOf(name, 'open');
    if (fs.existsSync(file)) fs.renameSync(file, this.fileOf(name, 'done'));
  }

  async prune(now = Date.now()): Promise<void> {
    const old: string[] = [];
    let horizon = this.horizon;
    for (const name of await fs.promises.readdir(this.folder)) {
      const file = path.join(this.folder, name);
      const keptMs = KEPT_MS[path.extname(name)];
      const deadline = keptMs === undefined ? undefined : await deadlineIfBefore(file, now - keptMs);
      if (deadline === undefined) continue;
      old.push(file);
      horizon = Math.max(horizon, deadline);
    }
    if (horizon > this.horizon) writePrivateFile(this.horizonFile, { deadline: horizon });
    this.horizon = horizon;
    for (const file of old) await fs.promises.rm(file, { force: true });
  }

  private fileOf(name: string, state: 'open' | 'done'): string {
    return path.join(this.folder, `${name}.${state}`);
  }
}

/** A ledger's deadline, if both that and its last entry lie before `time`. */
async function deadlineIfBefore(file: string, time: number): Promise<number | undefined> {
  // It may have been retired since the folder was listed.
  const handle = await fs.promises.open(file).catch(() => undefined);
  try {
    if (!handle || (await handle.stat()).mtimeMs >= time) return undefined;
    const { buffer } = await handle.read({ buffer: Buffer.alloc(64) });
    const deadline = deadlineIn(buffer.toString('latin1')) || 0;
    return deadline < time ? deadline : undefined;
  } finally {
    await handle?.close();
  }
}
