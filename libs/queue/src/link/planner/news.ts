import type { Redis } from 'ioredis';
import { keysOf } from '../protocol.js';

/** Wakes whoever waits for a host's key to change. News can be lost, so every wait also has a time limit. */
export class News {
  private readonly listeners = new Map<string, Set<() => void>>();
  private connectedAt = performance.now();

  private constructor(
    private readonly redis: Redis,
    private readonly subscriber: Redis,
  ) {}

  /** Listens on a connection of its own, which Redis may close if a host floods it. */
  static async open(redis: Redis): Promise<News> {
    const subscriber = redis.duplicate({ autoResubscribe: false });
    const news = new News(redis, subscriber);
    const subscribe = (): Promise<unknown> => subscriber.psubscribe(keysOf('*').news);
    // The main connection reports outages.
    subscriber.on('error', () => undefined);
    subscriber.on('pmessage', (_pattern, _channel, key: string) => news.announce(key));
    redis.on('ready', () => (news.connectedAt = performance.now()));
    await subscribe();
    subscriber.on('ready', () => void subscribe().catch(() => undefined));
    return news;
  }

  /** For how long hosts could have been heard. Nobody's silence counts for longer than this. */
  get listeningMs(): number {
    return this.redis.status === 'ready' ? performance.now() - this.connectedAt : 0;
  }

  /** Start watching before the first look at `key`, so that no change falls between a look and a wait. */
  watch(key: string): Watch {
    const listeners = this.listeners.get(key) ?? new Set();
    const watch = new Watch(() => {
      listeners.delete(watch.wake);
      if (listeners.size === 0) this.listeners.delete(key);
    });
    this.listeners.set(key, listeners.add(watch.wake));
    return watch;
  }

  close(): void {
    this.subscriber.disconnect();
  }

  private announce(key: string): void {
    for (const wake of this.listeners.get(key) ?? []) wake();
  }
}

export class Watch {
  private changed = false;
  private resume: (() => void) | undefined;

  constructor(readonly close: () => void) {}

  readonly wake = (): void => {
    this.changed = true;
    this.resume?.();
  };

  /** Resolves when the key has changed since the last wait, or after `ms`. */
  async wait(ms: number): Promise<void> {
    if (!this.changed) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.resume = resolve;
        timer = setTimeout(resolve, ms).unref();
      });
      clearTimeout(timer);
    }
    this.changed = false;
  }
}
