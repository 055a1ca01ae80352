import { HostError, type FunctionCall } from '@saltern/contracts';
import { warningAt, type Problem } from '@saltern/diagnostics';
import { inspectTree, type Inspection } from '@saltern/engine';
import { Dict, toDict, type Value } from '@saltern/python';
import type { Subject } from './subject.js';

const NO_HOST = 'can only be answered by the host';
const MAY_DEPEND = 'This may come only from an answer that the host would have given.';

/** The shape of answer that lets most templates go on. */
export function emptyAnswer({ fun }: FunctionCall): Value {
  if (fun === 'cmd.retcode') return 0;
  if (fun === 'cmd.run_all') return toDict({ pid: 0, retcode: 0, stdout: '', stderr: '' });
  if (/exists$|\.(is|has)_|\.(available|enabled|disabled|status|contains|search|access)$/.test(fun)) return false;
  if (/\.(info|stats|list_pkgs|interfaces|query|usage|active|items)$/.test(fun)) return new Dict();
  return /addrs6?$|\.(list_\w+|find|readdir|getent|get_all)$/.test(fun) ? [] : '';
}

/**
 * Compiles with no host and runs no command. The first pass refuses every question for the host, which finds where each
 * file first asks one. If any did, a second pass gives empty answers so that the rest of the tree is still checked.
 */
export async function inspectWithoutHost(subject: Subject): Promise<Inspection> {
  const asked = new Set<string>();
  const refusing = await inspectTree({
    ...subject,
    askHost({ fun }) {
      asked.add(fun);
      throw new HostError(`${fun} ${NO_HOST}`);
    },
  });
  if (asked.size === 0) return refusing;
  const answered = await inspectTree({
    ...subject,
    askHost(call) {
      asked.add(call.fun);
      return emptyAnswer(call);
    },
  });
  const questions = refusing.problems.filter(({ message }) => message.includes(NO_HOST));
  const askingFiles = new Set(questions.flatMap(filesOf));
  const problems = answered.problems.map((problem) =>
    mayDependOnHost(problem, askingFiles) ? doubted(problem) : problem,
  );
  return { ...answered, problems: [...notChecked(questions, asked), ...problems] };
}

function filesOf(problem: Problem): string[] {
  const chain = problem.notes.filter(({ message }) => !/^included/.test(message));
  return [problem, ...chain].flatMap(({ place }) => place?.path ?? []);
}

/** A state that is missing, and is no misspelling, may be one that an asking file defines only on some hosts. */
function mayDependOnHost(problem: Problem, askingFiles: ReadonlySet<string>): boolean {
  if (problem.severity !== 'error' || problem.hint?.startsWith('Did you mean')) return false;
  if (problem.code === 'requisite-cycle' || problem.code === 'unknown-function') return false;
  return problem.code === 'missing-requisite' || filesOf(problem).some((path) => askingFiles.has(path));
}

function doubted(problem: Problem): Problem {
  return { ...problem, severity: 'warning', hint: problem.hint ? `${problem.hint} ${MAY_DEPEND}` : MAY_DEPEND };
}

function notChecked(questions: readonly Problem[], asked: ReadonlySet<string>): Problem[] {
  const hint = 'An empty answer stood in for it, so whatever depends on the real one was not checked.';
  const functionIn = ({ message }: Problem) => [...asked].find((fun) => message.includes(`${fun} ${NO_HOST}`));
  const warning = (fun = 'This call') =>
    warningAt(undefined, 'not-checked', `Could not check ${fun}, which asks the host`, { hint });
  const placed = new Set(questions.map(functionIn));
  return [
    ...questions.map((question) => ({ ...question, ...warning(functionIn(question)), notes: question.notes })),
    ...[...asked].filter((fun) => !placed.has(fun)).map(warning),
  ];
}
