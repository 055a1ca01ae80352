import { ArgumentError } from '@saltern/contracts';
import { hasErrors, ProblemError } from '@saltern/diagnostics';
import { printable } from '@saltern/output';
import type { Command } from 'commander';
import { printProblems } from '../../../print-problems.js';
import { addSubjectFlags, subjectOf, type SubjectFlags } from '../subject.js';
import { inspectWithoutHost } from '../without-host.js';
import { explainPillarKey } from './pillar.js';
import { explainState } from './state.js';

const EXAMPLES = `
Examples:
  saltern explain -c etc --id web1 nginx-service      a state of web1's highstate
  saltern explain --file-root salt 'file: motd' base  a state of the SLS base
  saltern explain -c etc --id web1 pillar nginx:port  which file set a pillar key`;

export function registerExplain(program: Command): void {
  const command = program
    .command('explain')
    .description('say why a state runs where it does, or which file set a pillar key')
    .usage('[options] <id> [sls...]\n       saltern explain [options] pillar <key>')
    .argument('<id>', "a state's ID, 'module: ID' or name")
    .argument('[sls...]', 'the SLS files to look in (default: the highstate)');
  addSubjectFlags(command)
    .option('--json', 'explain a pillar key as JSON')
    .addHelpText('after', EXAMPLES)
    .action(explain);
}

async function explain(wanted: string, names: string[], flags: SubjectFlags & { json?: boolean }): Promise<void> {
  const [key, ...rest] = names;
  if (wanted === 'pillar' && key !== undefined && rest.length === 0) {
    return explainPillarKey(key, subjectOf(flags, []), flags.json);
  }
  if (flags.json)
    throw new ArgumentError("--json is for 'explain pillar'. For states, use: saltern graph --format json");
  const { plan, draft, problems } = await inspectWithoutHost(subjectOf(flags, names));
  if (!draft) throw new ProblemError(problems);
  printProblems(problems);
  process.stdout.write(`${printable(explainState(wanted, draft, plan))}\n`);
  if (hasErrors(problems)) process.exitCode = 1;
}
