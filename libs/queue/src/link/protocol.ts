import { sign, verify, type KeyObject } from 'node:crypto';
import type { CallOutcome, FunctionCall } from '@saltern/contracts';
import { decodeWire, encodeWire, type Dict, type Value } from '@saltern/python';
import { SealError, type Vault } from './vault.js';

/**
 * Raised whenever a planner and a worker of different releases could misread each other. What lets them say so must
 * never change: `protocol` in enrolment and in a presence key, and the notice below.
 */
export const PROTOCOL_VERSION = 1;

/** Sent in clear on a host's channel, with the planner's version after it. The worker only logs it. */
export const PROTOCOL_NOTICE = 'protocol ';

export function versionMismatch(other: 'planner' | 'worker', version: unknown): string {
  const shown = Number.isSafeInteger(version) ? String(version) : 'unknown';
  const self = other === 'planner' ? 'worker' : 'planner';
  return (
    `The ${other} speaks protocol version ${shown}, and this ${self} speaks ${PROTOCOL_VERSION}. ` +
    'Run the same release of Saltern on both.'
  );
}

const MIB = 1024 * 1024;

/** The most that a planner reads of what a host reports, both as stored and once inflated. */
export const REPORT_BYTES = { profile: MIB, progress: 16 * 1024, result: 64 * MIB };

export const HOST_QUEUE_PREFIX = 'saltern-host';

/** Every Redis key and channel of one host. Its Redis user reaches these and nothing else. */
export function keysOf(name: string) {
  const head = `${HOST_QUEUE_PREFIX}:${name}`;
  return {
    pattern: `${head}:*`,
    queue: (part: 'wait' | 'active' | 'meta' | 'stalled' | 'stalled-check') => `${head}:${part}`,
    job: (jobId: string) => `${head}:${jobId}`,
    lock: (jobId: string) => `${head}:${jobId}:lock`,
    presence: `${head}:presence`,
    journal: (runId: string) => `${head}:journal:${runId}`,
    reply: (requestId: string) => `${head}:reply:${requestId}`,
    /** The channel that the host listens on. */
    requests: `${head}:requests`,
    /** The channel that planners listen on. Each message is the name of a key that has changed. */
    news: `${head}:news`,
  };
}

export type HostKeyNames = ReturnType<typeof keysOf>;

export const jobIdOf = (runId: string): string => `run-${runId}`;
export const runIdOf = (jobId: string): string => jobId.slice('run-'.length);

/** A presence key is renewed to this, so what is left of it gives a host's silence by Redis's clock alone. */
export const PRESENCE_TTL_MS = 3650 * 86_400_000;

/** A journal that no planner came back for. */
export const JOURNAL_TTL_MS = 7 * 86_400_000;

/** Sent in clear on a host's channel: it only makes the worker look at the journal of its run. */
export const CANCEL_NOTICE = 'cancel';

/** Run and call IDs become parts of Redis keys and of file names. */
export function requireSafeId(id: string): void {
  if (!/^[\w-]{1,160}$/.test(id)) throw new Error(`'${id}' cannot name a run or a call`);
}

export interface RunOrder {
  readonly runId: string;
  /** What the engine's `prepare` made. It holds the host's pillar. */
  readonly job: string;
  readonly snapshot?: string;
  /** Milliseconds since the epoch. */
  readonly startBy: number;
}

export interface HostCall {
  readonly callId: string;
  readonly call: FunctionCall;
  readonly snapshot?: string;
  readonly pillar?: Dict;
}

export type ControlRequest =
  { readonly kind: 'ping'; readonly callId: string } | ({ readonly kind: 'call'; readonly startBy: number } & HostCall);

export type ControlReply = { readonly value: Value } | { readonly error: string };

export interface RunProgress {
  readonly startedAt: number;
  readonly finished: number;
  readonly changed: number;
  readonly failed: number;
}

export interface FinishedRun {
  readonly kind: 'finished';
  readonly outcome: CallOutcome;
  readonly startedAt: number;
  readonly endedAt: number;
}

/** The last entry of a journal. */
export type RunReport = FinishedRun | { readonly kind: 'expired' | 'cancelled' };

/** The data of a BullMQ job. */
export interface JobData {
  readonly version: number;
  readonly sealed: string;
}

const SIGNATURE_BYTES = 64;

interface Messages {
  run: RunOrder;
  control: ControlRequest;
}

/** One host's end of the link, or the planner's end for that host. */
export interface Channel {
  readonly name: string;
  readonly vault: Vault;
}

function signedPart(kind: string, name: string, body: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`saltern ${PROTOCOL_VERSION} ${kind} for ${name}\n`), body]);
}

/** Signs, then seals. The signature covers the addressee, so a host cannot pass an order on to another. */
export function sealOrder<K extends keyof Messages>(to: Channel, key: KeyObject, kind: K, order: Messages[K]): string {
  const body = Buffer.from(encodeWire(order));
  const signature = sign(null, signedPart(kind, to.name, body), key);
  return to.vault.seal(Buffer.concat([signature, body]), `order ${kind}`).toString('base64');
}

/** Throws `SealError` unless the planner signed exactly this for this host. */
export function openOrder<K extends keyof Messages>(to: Channel, key: KeyObject, kind: K, sealed: string): Messages[K] {
  const opened = to.vault.open(Buffer.from(sealed, 'base64'), `order ${kind}`);
  const body = opened.subarray(SIGNATURE_BYTES);
  if (!verify(null, signedPart(kind, to.name, body), key, opened.subarray(0, SIGNATURE_BYTES))) {
    throw new SealError('was not signed by the planner for this host');
  }
  return decodeWire(body.toString()) as Messages[K];
}

/** What each thing that a host and the planner exchange is sealed for. */
export const contexts = {
  profile: 'profile',
  progress: (runId: string) => `progress ${runId}`,
  report: (runId: string) => `report ${runId}`,
  reply: (callId: string) => `reply ${callId}`,
  question: (runId: string) => `question ${runId}`,
  answer: (runId: string) => `answer ${runId}`,
};
