import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { until } from './wait.js';

export const SALTERN = fileURLToPath(new URL('../../../bin/saltern', import.meta.url));

export interface Launch {
  readonly env?: Record<string, string>;
  /** A command to run it under, which must `exec` it. */
  readonly under?: readonly string[];
}

export interface Finished {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

function launch(words: readonly string[], { env, under = [] }: Launch, ...extra: 'ipc'[]): ChildProcess {
  const [program, ...args] = [...under, process.execPath, SALTERN, ...words];
  return spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe', ...extra] });
}

/** Runs one command to its end. */
export async function saltern(words: readonly string[], options: Launch = {}): Promise<Finished> {
  const child = launch(words, options);
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const [code] = await once(child, 'close');
  return { code, stdout, stderr };
}

/** A server: `saltern planner`, `worker`, `metrics` or `up`. It stops by itself if the test's process dies. */
export class Part {
  /** All that it has written, over all its lives. */
  output = '';
  private child: ChildProcess | undefined;
  private exit: Promise<number | null> = Promise.resolve(null);
  private isReady = false;

  constructor(
    readonly words: readonly string[],
    readonly options: Launch = {},
  ) {}

  get pid(): number {
    return this.child.pid;
  }

  get running(): boolean {
    return this.child !== undefined && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Does not wait. */
  launch(): this {
    this.isReady = false;
    this.child = launch(this.words, this.options, 'ipc').on('message', () => (this.isReady = true));
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (text) => (this.output += text));
    this.exit = once(this.child, 'exit').then(([code]) => code);
    return this;
  }

  async ready(): Promise<void> {
    await until(`${this.words[0]} is ready`, () => this.isReady || !this.running).catch(() => undefined);
    if (!this.isReady) throw new Error(`saltern ${this.words.join(' ')} did not start:\n${this.output}`);
  }

  start(): Promise<void> {
    return this.launch().ready();
  }

  async says(text: string): Promise<void> {
    await until(`${this.words[0]} says '${text}'`, () => this.output.includes(text)).catch((error) => {
      throw new Error(`${error.message}:\n${this.output}`);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Its exit code. */
  exited(): Promise<number | null> {
    return this.exit;
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exit;
  }

  stop(): Promise<number | null> {
    this.signal('SIGTERM');
    return this.exit;
  }

  /** Stops it as the death of `saltern up` would: at once, and with no command left behind. */
  async dismiss(): Promise<void> {
    this.signal('SIGCONT');
    if (this.child?.connected) this.child.disconnect();
    await this.exit;
  }
}
