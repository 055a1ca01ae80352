// The package's exports. Whatever is added here can never be taken away.
export { arg, defineFunction, defineGrains, defineState, failed, pending, satisfied } from '@saltern/authoring';
export type {
  Command,
  CommandResult,
  Data,
  FunctionContext,
  FunctionDefinition,
  GrainsContext,
  GrainsDefinition,
  Host,
  Mapping,
  Outcome,
  Parameter,
  StateContext,
  StateDefinition,
  Verdict,
  WritableHost,
} from '@saltern/authoring';
export { check, compile } from './inspect.js';
export type { Checked, Compiled, CompiledState, Place, Problem, TreeOptions } from './types.js';
