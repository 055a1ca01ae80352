import type { Config } from '@saltern/contracts';
import type { MetricsSettings } from '@saltern/monitoring';
import type { connectRedis, Log } from '@saltern/queue';

type Connection = Awaited<ReturnType<typeof connectRedis>>;

/** What the app is given at start-up. Abstract, so that it can be its own injection token. */
export abstract class MetricsSite {
  abstract readonly config: Config;
  abstract readonly settings: MetricsSettings;
  abstract readonly log: Log;
  abstract readonly redis: Connection;
  /** For waiting on the event stream, which blocks a connection. */
  abstract readonly waitingRedis: Connection;
}

/** Commands wait for as long as Redis is away, and a scrape or a shutdown cannot. `undefined` if time runs out. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), milliseconds)));
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
