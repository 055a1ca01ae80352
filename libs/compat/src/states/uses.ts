import { stateFunction, satisfied } from '@saltern/contracts';
import { formatOrigin } from '@saltern/diagnostics';
import { callUses, COMPUTED_NAME } from '../calls.js';
import { COMPUTED, isComputed, shown } from '../computed.js';
import { supportIf, type Catalogue, type Use } from '../use.js';
import { argumentsOf, argumentUses } from './arguments.js';
import { guardCalls, ownCalls } from './calls.js';
import type { Declaration, Declarations } from './declarations.js';

/** Stands in for a function that is not known, to tell the arguments that every state takes. */
const ANY_STATE = stateFunction({ summary: '', parameters: {}, others: 'rejected', check: () => satisfied('') });

const PRINTED = 'an expression prints them';

export function stateUses(declarations: Declarations, catalogue: Catalogue): Use[] {
  const { found, computedStates, computedArguments } = declarations;
  const undecided = { name: shown(COMPUTED), support: 'undecided', note: PRINTED } as const;
  return [
    ...withoutDisputes(found.flatMap((declaration) => declarationUses(declaration, catalogue))),
    ...computedStates.map((origin): Use => ({ ...undecided, kind: 'state-function', origin })),
    ...computedArguments
      .filter(({ name }) => catalogue.state(name))
      .map(({ name, origin }): Use => ({ ...undecided, kind: 'state-argument', name: `${name}: {{…}}`, origin })),
  ];
}

/** The arguments of a function that Saltern lacks are left out: the function is the gap. */
function declarationUses(declaration: Declaration, catalogue: Catalogue): Use[] {
  const { name, origin } = declaration;
  const state = catalogue.state(name);
  const calls = [...guardCalls(declaration), ...(state ? ownCalls(declaration, state, catalogue) : [])];
  const called = calls.flatMap((call) => callUses(call, catalogue));
  const use = { kind: 'state-function', name: shown(name), origin } as const;
  if (isComputed(name)) return [{ ...use, support: 'undecided', note: COMPUTED_NAME }, ...called];
  if (!name.includes('.')) return [...extensionUses(declaration), ...called];
  const args = state ? argumentsOf(declaration).flatMap((argument) => argumentUses(name, state, argument)) : [];
  return [{ ...use, support: supportIf(state !== undefined) }, ...args, ...called];
}

function extensionUses(declaration: Declaration): Use[] {
  return argumentsOf(declaration)
    .flatMap((argument) => argumentUses(declaration.name, ANY_STATE, argument))
    .map((use) =>
      use.support === 'supported' ? use : { ...use, support: 'undecided', note: "'extend' does not name the function" },
    );
}

/** Where branches choose the function, an argument may be meant for only the one that takes it. */
function withoutDisputes(uses: readonly Use[]): Use[] {
  const isArgument = ({ kind }: Use) => kind === 'state-argument';
  const placesOf = (support: Use['support']) =>
    new Set(uses.filter((use) => isArgument(use) && use.support === support).map(({ origin }) => formatOrigin(origin)));
  const [taken, refused] = [placesOf('supported'), placesOf('unsupported')];
  return uses.flatMap((use): Use[] => {
    const place = formatOrigin(use.origin);
    if (!isArgument(use) || !taken.has(place) || !refused.has(place)) return [use];
    return use.support === 'unsupported'
      ? [{ ...use, support: 'undecided', note: 'it may be for another branch' }]
      : [];
  });
}
