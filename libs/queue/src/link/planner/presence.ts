import { PRESENCE_TTL_MS, PROTOCOL_VERSION, versionMismatch } from '../protocol.js';
import { BOUNDED_FIELD_LUA, type Fetched } from './reports.js';

/** Defines `presence(key)`, which gives a `RawPresence`. */
export const PRESENCE_LUA = `${BOUNDED_FIELD_LUA}
local function presence(key)
  return { redis.call('PTTL', key), field(key, 'state', 8), field(key, 'protocol', 8), field(key, 'hash', 64) }
end`;

export type RawPresence = [ttl: number, state: Fetched, protocol: Fetched, profileHash: Fetched];

export interface Presence {
  /** Infinite for a host that Redis has never heard from. */
  readonly silentMs: number;
  /** Its worker said goodbye. */
  readonly stopped: boolean;
  readonly profileHash?: string;
  /** Set when its worker and this planner cannot understand each other. */
  readonly mismatch?: string;
}

export function readPresence([ttl, state, protocol, hash]: RawPresence): Presence {
  const version = Number(String(protocol));
  return {
    silentMs: ttl < 0 ? Infinity : Math.max(0, PRESENCE_TTL_MS - ttl),
    stopped: String(state) === 'stopped',
    profileHash: Buffer.isBuffer(hash) ? hash.toString('hex') : undefined,
    mismatch: protocol === null || version === PROTOCOL_VERSION ? undefined : versionMismatch('worker', version),
  };
}
