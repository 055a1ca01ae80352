import { ArgumentError, bindCall, ParameterType, readArguments } from '@saltern/contracts';
import type { ArgumentsOf, FunctionCall, FunctionSignature, Parameters } from '@saltern/contracts';
import { isTruthy, type Plain } from '@saltern/python';
import type { Role } from '@saltern/queue';
import type { Asker } from '../command.js';

/** A function that runs on the planner. */
export interface Runner {
  readonly role: Role;
  /** Throws `ArgumentError` for a mistake in the call. Nothing is done until what it returns is called. */
  bind(call: FunctionCall, asker: Asker): () => Promise<Plain>;
}

export type Runners = Readonly<Record<string, Runner>>;

/** An argument of Salt's that is refused when it is set. It keeps its place, because callers pass them by position. */
export const unsupported = new ParameterType('none', (value) => {
  if (isTruthy(value)) throw new ArgumentError('is not supported by Saltern');
}).optional('');

/** A runner that only looks, and so is open to a read token. */
export function lookingRunner<P extends Parameters>(
  signature: FunctionSignature<P>,
  look: (args: ArgumentsOf<P>, asker: Asker) => Promise<Plain>,
): Runner {
  return {
    role: 'read',
    bind(call, asker) {
      const args = readArguments(signature.parameters, bindCall(signature, call).given);
      return () => look(args, asker);
    },
  };
}
