import { matchFunctions } from '@saltern/compile';
import { withOptions } from '@saltern/config';
import {
  ArgumentError,
  functionHint,
  HostError,
  type Config,
  type ExecutionFunction,
  type FileServer,
  type FunctionCall,
  type FunctionSet,
  type FunctionTable,
  type HostFunction,
  type LogLevel,
  type Minion,
  type WritableHost,
} from '@saltern/contracts';
import { hostFunctions } from '@saltern/host/functions';
import { Dict, type Eventually, type Value } from '@saltern/python';
import { dataFunctions, renderText } from '@saltern/render';
import { grainFunctions } from '@saltern/states';
import { localMineFunctions } from './functions/local-mine.js';
import { saltutilFunctions } from './functions/saltutil.js';
import { sysFunctions } from './functions/sys.js';

/** Carries out a call that needs a machine: on this one, or by asking a worker. */
export type HostAccess = (definition: HostFunction, call: FunctionCall, minion: Minion) => Eventually<Value>;

export type Log = (level: LogLevel, message: string) => void;

export interface MinionParts {
  readonly config: Config;
  readonly grains: Dict;
  /** Absent when it did not compile. Whatever then reads it fails, rather than act on half a pillar. */
  readonly pillar: Dict | undefined;
  readonly files: FileServer;
  readonly reachHost: HostAccess;
  /** Added to the built-in functions, or replacing them. */
  readonly functions?: FunctionSet;
  readonly log?: Log;
  readonly exitWith?: (code: number) => void;
}

let builtIn: ReadonlyMap<string, ExecutionFunction> | undefined;

function builtInFunctions(): ReadonlyMap<string, ExecutionFunction> {
  const sets = () => [
    dataFunctions,
    matchFunctions,
    hostFunctions,
    grainFunctions,
    localMineFunctions,
    saltutilFunctions,
  ];
  builtIn ??= new Map([...sets(), sysFunctions(builtInFunctions)].flatMap((set) => Object.entries(set)));
  return builtIn;
}

export function findFunction(name: string, extra: FunctionSet = {}): ExecutionFunction | undefined {
  return Object.hasOwn(extra, name) ? extra[name] : builtInFunctions().get(name);
}

export function functionNames(extra: FunctionSet = {}): string[] {
  return [...new Set([...builtInFunctions().keys(), ...Object.keys(extra)])];
}

export function onThisMachine(host: WritableHost): HostAccess {
  return (definition, call, minion) => definition.invoke(call, minion, host);
}

export function createMinion(parts: MinionParts): Minion {
  const { grains, pillar, files, log = () => undefined, exitWith } = parts;
  // The runner asks for a minion for every chunk, so the options are copied only when they must be.
  const { config } = parts;
  const isCurrent = config.opts.get('grains') === grains && config.opts.get('pillar') === pillar;
  const minion: Minion = {
    config: isCurrent ? config : withOptions(config, { grains, pillar }),
    grains,
    pillar: pillar ?? new Dict(),
    files,
    functions: functionTable(parts),
    renderTemplate: (request) => renderText(minion, request),
    log,
    exitWith,
    fromCommandLine: exitWith !== undefined,
  };
  // Only here, because an object with a getter of its own is slow to make and to collect.
  if (!pillar) Object.defineProperty(minion, 'pillar', { get: refusePillar });
  return minion;
}

function refusePillar(): never {
  throw new HostError("This host's pillar does not compile. pillar.items shows why.");
}

function functionTable({ functions, reachHost }: MinionParts): FunctionTable {
  return {
    has: (name) => findFunction(name, functions) !== undefined,
    names: () => functionNames(functions),
    signatureOf: (name) => findFunction(name, functions),
    call(call, minion) {
      const definition = findFunction(call.fun, functions);
      if (!definition) {
        const hint = functionHint(call.fun, functionNames(functions)) ?? '';
        throw new ArgumentError(`There is no function '${call.fun}'. ${hint}`.trim());
      }
      return definition.runs === 'anywhere' ? definition.invoke(call, minion) : reachHost(definition, call, minion);
    },
  };
}
