import type { FunctionSignature, StateFunction } from '@saltern/contracts';
import type { Origin } from '@saltern/diagnostics';

/** What a tree can use, in the order of the report. */
export const KINDS = [
  'state-function',
  'state-argument',
  'execution-function',
  'function-argument',
  'renderer',
  'template-engine',
  'jinja-filter',
  'jinja-test',
  'jinja-tag',
  'python-module',
  'setting',
  'file',
] as const;

export type Kind = (typeof KINDS)[number];

export type Support = 'supported' | 'unsupported' | 'undecided';

/** One place where a tree relies on something. */
export interface Use {
  readonly kind: Kind;
  readonly name: string;
  readonly support: Support;
  readonly origin: Origin;
  readonly note?: string;
}

/** What Saltern has, with the tree's own extensions. */
export interface Catalogue {
  state(name: string): StateFunction | undefined;
  function(name: string): FunctionSignature | undefined;
}

export const supportIf = (isSupported: boolean): Support => (isSupported ? 'supported' : 'unsupported');
