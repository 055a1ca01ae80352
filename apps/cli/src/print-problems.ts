import { formatProblems, type Problem } from '@saltern/diagnostics';
import { printable } from '@saltern/output';

/** On stderr, for a command whose answer on stdout is something else. */
export function printProblems(problems: readonly Problem[]): void {
  if (problems.length > 0) process.stderr.write(`${printable(formatProblems(problems))}\n`);
}
