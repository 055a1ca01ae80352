import fs from 'node:fs';
import path from 'node:path';
import { HostError } from '@saltern/contracts';
import { messageOf } from '@saltern/diagnostics';
import { SocketFolder } from '@saltern/host/lock';
import { Redis, type RedisOptions } from 'ioredis';
import type { Log } from './log.js';
import { isLoopback, withoutLogin, type RedisSettings } from './settings.js';

const FIRST_CONNECTION_MS = 30_000;

/** This Redis must not be used as it is set up, so trying again is no use. */
export class UnusableRedisError extends HostError {}

export const isLoginRefusal = (error: unknown): boolean => /^(WRONGPASS|NOAUTH)/.test(messageOf(error));

/** Sends the commands of one turn of the event loop together: a system call costs more than a command does. */
class GatheringRedis extends Redis {
  constructor(options: Omit<RedisOptions, 'replyMapping'>) {
    super(options);
  }

  override sendCommand(...command: Parameters<Redis['sendCommand']>): unknown {
    const { stream } = this;
    if (this.status === 'ready' && !stream.writableCorked) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return super.sendCommand(...command);
  }
}

/**
 * Resolves once Redis answers, and refuses one that evicts keys. From then on the client reconnects for ever, and its
 * commands wait for that. A command whose answer was lost is sent again, so each must be safe to repeat.
 */
export async function connectRedis(
  settings: RedisSettings,
  log: Log,
  { patienceMs = FIRST_CONNECTION_MS, socketTimeout }: { patienceMs?: number; socketTimeout?: number } = {},
): Promise<Redis> {
  const shownAs = withoutLogin(settings.url);
  const redis = new GatheringRedis({
    ...addressOf(settings),
    ...settings.login,
    socketTimeout,
    maxRetriesPerRequest: null,
    keepAlive: 10_000,
    disableClientInfo: true,
    retryStrategy: (attempt) => Math.min(50 * attempt, 500) * (1 + Math.random()),
  });
  // BullMQ adds to this limit and takes from it, so 0 would not stay unlimited.
  redis.setMaxListeners(Infinity);
  reportOutages(redis, shownAs, log);
  try {
    await firstConnection(redis, shownAs, patienceMs);
    await refuseEviction(redis, shownAs);
  } catch (error) {
    redis.disconnect();
    throw error;
  }
  return redis;
}

function addressOf({ url, tls, allowPlaintext }: RedisSettings): RedisOptions {
  if (url.startsWith('unix://')) return { path: socketAddress(url.slice('unix://'.length)) };
  const { protocol, hostname, port, username, password, pathname } = new URL(url);
  if (protocol === 'redis:' && !isLoopback(hostname) && !allowPlaintext) {
    throw new UnusableRedisError(
      `${withoutLogin(url)} would send Redis passwords over the network in clear. ` +
        'Use rediss://, or set allow_plaintext: True.',
    );
  }
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 6379),
    db: Number(pathname.slice(1)) || 0,
    username: decodeURIComponent(username) || undefined,
    password: decodeURIComponent(password) || undefined,
    tls: protocol === 'rediss:' ? { ...tls } : undefined,
  };
}

/** Kept open for the life of the process, because a client may reconnect at any time. */
const socketFolders = new Map<string, SocketFolder>();

function socketAddress(socket: string): string {
  const folder = path.dirname(socket);
  if (!fs.existsSync(folder)) return socket;
  const sockets = socketFolders.get(folder) ?? new SocketFolder(folder);
  socketFolders.set(folder, sockets);
  return sockets.address(path.basename(socket));
}

/** One line when Redis goes and one when it is back, however many attempts lie between. */
function reportOutages(redis: Redis, shownAs: string, log: Log): void {
  let down = false;
  redis.on('error', (error) => {
    if (!down) log.warn(`Cannot use Redis at ${shownAs}: ${messageOf(error)}`);
    down = true;
  });
  redis.on('ready', () => {
    if (down) log.info(`Connected to Redis at ${shownAs}`);
    down = false;
  });
}

function firstConnection(redis: Redis, shownAs: string, patienceMs: number): Promise<void> {
  return new Promise((resolve, reject) => {
    let cause = 'no answer';
    const settle = (error?: Error): void => {
      clearTimeout(timer);
      redis.off('error', onError).off('ready', settle);
      if (error) reject(error);
      else resolve();
    };
    const onError = (error: Error): void => {
      cause = error.message;
      if (isLoginRefusal(error)) settle(new HostError(`Redis at ${shownAs} refused the login: ${cause}`));
    };
    const giveUp = (): void =>
      settle(new HostError(`Cannot reach Redis at ${shownAs}: ${cause}. Is it running, and is redis_url right?`));
    const timer = setTimeout(giveUp, patienceMs);
    redis.on('error', onError).on('ready', settle);
  });
}

async function refuseEviction(redis: Redis, shownAs: string): Promise<void> {
  const policy = /^maxmemory_policy:(\S+)/m.exec(await redis.info('memory'))?.[1];
  if (policy === undefined || policy === 'noeviction') return;
  throw new UnusableRedisError(
    `Redis at ${shownAs} evicts keys (maxmemory-policy is ${policy}), which would lose jobs without a trace. ` +
      'Set maxmemory-policy to noeviction.',
  );
}
