import path from 'node:path';
import { arg, type Config } from '@saltern/contracts';
import { badOption, option } from './option.js';

export interface ApiAddress {
  /** Where the planner listens. */
  readonly host: string;
  readonly port: number;
  /** Where a client on this machine reaches it, with no slash at the end. */
  readonly url: string;
}

const ANY_ADDRESS = ['0.0.0.0', '::'];

/** The planner's API, as a `master` file describes it. */
export function apiAddress(config: Config): ApiAddress {
  const host = option(config, 'api_host', arg.text.default('127.0.0.1', 'The address that the API listens on'));
  const port = option(config, 'api_port', arg.integer.default(8000, 'The port of the API'));
  if (port < 1 || port > 65535) throw badOption(config.opts, 'api_port', 'must be from 1 to 65535');
  const scheme = config.opts.get('api_tls_cert') ? 'https' : 'http';
  const name = ANY_ADDRESS.includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  const url = option(config, 'api_url', arg.text.default(`${scheme}://${name}:${port}`, 'The URL that clients use'));
  return { host, port, url: url.replace(/\/+$/, '') };
}

/** The planner writes a token here, for those who may read its own files. */
export function adminTokenFile({ rootDir }: Config): string {
  return path.join(rootDir, 'etc/saltern/admin.token');
}
