import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Config } from '@saltern/contracts';
import { isTruthy, sequenceOf, str } from '@saltern/python';

export interface Proxy {
  readonly host: string;
  readonly port: number;
  /** Those that carry its user name and password. */
  readonly headers: Readonly<Record<string, string>>;
  /** The hosts that are reached directly. */
  readonly except: readonly string[];
}

/** The HTTP proxy that Salt's `proxy_host` and related settings name. */
export function proxyOf({ opts }: Pick<Config, 'opts'>): Proxy | undefined {
  const [host, port, username, password] = ['host', 'port', 'username', 'password'].map((part) => {
    const value = opts.get(`proxy_${part}`) ?? null;
    return isTruthy(value) ? str(value) : undefined;
  });
  if (!host || !port) return undefined;
  const login = Buffer.from(`${username}:${password}`).toString('base64');
  return {
    host,
    port: Number(port),
    headers: username && password ? { 'proxy-authorization': `Basic ${login}` } : {},
    except: sequenceOf(opts.get('no_proxy'))?.map(str) ?? [],
  };
}

/** Has the proxy open a connection to an HTTPS server, so that it sees nothing of what is sent. */
export async function tunnel({ host, port, headers }: Proxy, url: URL, signal?: AbortSignal): Promise<Socket> {
  const { request } = await import('node:http');
  const path = `${url.hostname}:${url.port || 443}`;
  const asking = request({ host, port, method: 'CONNECT', path, headers: { ...headers, host: path }, signal }).end();
  const [{ statusCode, statusMessage }, socket] = (await once(asking, 'connect')) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy ${host}:${port} answered ${statusCode} ${statusMessage}`);
}
