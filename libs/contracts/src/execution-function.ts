import { didYouMean } from '@saltern/diagnostics';
import { andThen, Dict, isTruthy, str, toValue, type Eventually, type Plain, type Value } from '@saltern/python';
import type { WritableHost } from './host.js';
import type { FunctionCall, FunctionSignature, Minion } from './minion.js';
import { ArgumentError, readArguments, type ArgumentsOf, type Parameters } from './parameter.js';

interface Signature<P extends Parameters> extends FunctionSignature<P> {
  readonly summary: string;
  /** Whether this return value gives `saltern call` a failing exit code. */
  readonly fails?: (returned: Value) => boolean;
}

export interface FunctionContext {
  readonly minion: Minion;
  readonly rest: readonly Value[];
  readonly keywords: Dict;
  /** Every argument by name, as given, for telling None from absent. */
  readonly given: Dict;
}

export interface HostFunctionContext extends FunctionContext {
  readonly host: WritableHost;
}

/** Needs only grains, pillar, configuration and the tree, so the planner can answer it for a host. */
export interface DataFunction extends Signature<Parameters> {
  readonly runs: 'anywhere';
  /** Reads the clock or a random source, so a render that calls it is never reused. */
  readonly volatile?: boolean;
  invoke(call: FunctionCall, minion: Minion): Eventually<Value>;
}

/** Reads or changes a machine or its network, so the planner sends it to the host's worker. */
export interface HostFunction extends Signature<Parameters> {
  readonly runs: 'on-host';
  invoke(call: FunctionCall, minion: Minion, host: WritableHost): Eventually<Value>;
}

export type ExecutionFunction = DataFunction | HostFunction;

/** Functions by their full name, such as `pillar.get`. */
export type FunctionSet = Readonly<Record<string, ExecutionFunction>>;

/** What `call` returns is passed on as it is, so that a template can change the list or dict that it was given. */
export function dataFunction<P extends Parameters>(
  definition: Signature<P> & {
    readonly volatile?: boolean;
    call(args: ArgumentsOf<P>, context: FunctionContext): Eventually<Value>;
  },
): DataFunction {
  return {
    ...definition,
    runs: 'anywhere',
    invoke(call, minion) {
      const bound = bindCall(definition, call);
      return definition.call(readArguments(definition.parameters, bound.given), { ...bound, minion });
    },
  };
}

export function hostFunction<P extends Parameters>(
  definition: Signature<P> & { call(args: ArgumentsOf<P>, context: HostFunctionContext): Eventually<Plain> },
): HostFunction {
  return {
    ...definition,
    runs: 'on-host',
    invoke(call, minion, host) {
      const bound = bindCall(definition, call);
      const returned = definition.call(readArguments(definition.parameters, bound.given), { ...bound, minion, host });
      return andThen<Plain, Value>(returned, toValue);
    },
  };
}

/** Matches a call's arguments to their names, as Python would. Throws `ArgumentError`. */
export function bindCall(
  signature: FunctionSignature,
  { fun, args, kwargs }: FunctionCall,
): Omit<FunctionContext, 'minion'> {
  const names = Object.keys(signature.parameters);
  if (args.length > names.length && !signature.rest) {
    throw new ArgumentError(`${fun} takes at most ${names.length} arguments by position, and was given ${args.length}`);
  }
  const given = new Dict(names.slice(0, args.length).map((name, index) => [name, args[index] ?? null]));
  const keywords = new Dict();
  for (const [key, value] of kwargs) {
    const name = str(key);
    if (given.has(name)) throw new ArgumentError(`${fun} was given '${name}' twice`, name);
    if (names.includes(name)) given.set(name, value);
    else if (signature.unsupported?.includes(name)) {
      if (isTruthy(value)) throw new ArgumentError(`Saltern does not support the argument '${name}' of ${fun}`, name);
    } else if (signature.keywords) keywords.set(name, value);
    else throw new ArgumentError(`${fun} has no argument '${name}'. ${didYouMean(name, names) ?? ''}`.trim(), name);
  }
  return { given, rest: args.slice(names.length), keywords };
}
