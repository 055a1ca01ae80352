import { GuardTrip, limits, nameLimit, systemCodeOf } from '@saltern/diagnostics';
import { compileRegex, type PyRegex } from './regex.js';

/** A match that cannot take more steps than this runs unwatched. Watching costs a thread. */
const SAFE_STEPS = 1e9;

/** A rough upper bound: each repetition or choice can multiply the work, and a repeated group has no bound at all. */
function mayRunLong(pattern: string, text: string): boolean {
  if (/\)[*+{]/.test(pattern)) return true;
  const count = (marks: RegExp) => pattern.match(marks)?.length ?? 0;
  return (text.length + 1) ** (1 + count(/[*+{]/g)) * 2 ** count(/[?|]/g) > SAFE_STEPS;
}

let sandbox: { run?: () => unknown } | undefined;

/** A pattern that backtracks without end never returns to look at a clock. Only V8's watchdog can stop it. */
export function guardedMatch<T>(regex: PyRegex, text: string, run: () => T): T {
  if (!mayRunLong(regex.pattern, text)) return run();
  const vm = process.getBuiltinModule('node:vm');
  sandbox ??= vm.createContext();
  sandbox.run = run;
  try {
    return vm.runInContext('run()', sandbox, {
      timeout: Math.min(Math.ceil(limits.render_seconds * 1000), 2 ** 31),
    }) as T;
  } catch (error) {
    if (systemCodeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new GuardTrip('render_budget', `The pattern takes too long to match (${nameLimit('render_seconds')})`);
  } finally {
    sandbox.run = undefined;
  }
}

/** Whether a user's pattern matches, under the watchdog. */
export function matchesPattern(how: 'search' | 'match', pattern: string, text: string, flags = 0): boolean {
  const regex = compileRegex(pattern, flags);
  return guardedMatch(regex, text, () => regex[how](text) !== null);
}
