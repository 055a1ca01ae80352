import { hasErrors } from '@saltern/diagnostics';
import type { Command } from 'commander';
import { configFromFlags } from '../../../tree-flags.js';
import { addFormatFlag } from '../format-flag.js';
import { addSubjectFlags, hasSettings, subjectOf, type SubjectFlags } from '../subject.js';
import { checkHosts } from './findings.js';
import { CHECK_FORMATS } from './formats.js';
import { subjectsFrom } from './inventory.js';

interface CheckFlags extends SubjectFlags {
  readonly format: keyof typeof CHECK_FORMATS;
  readonly inventory?: string;
  readonly pinnedGrains?: string;
  readonly strict?: boolean;
}

const EXAMPLES = `
Examples:
  saltern check --file-root salt --pillar-root pillar nginx     one SLS and what it includes
  saltern check -c etc --id web1 --grains ci/debian.yaml        one host's highstate
  saltern check -c etc --inventory ci/hosts.yaml --format sarif every host's, for code scanning`;

export function registerCheck(program: Command): void {
  const command = program
    .command('check')
    .description('validate a state tree without touching a host; exit 1 on errors')
    .argument('[sls...]', 'the SLS files to check (default: the highstate)');
  addFormatFlag(addSubjectFlags(command), Object.keys(CHECK_FORMATS))
    .option('--inventory <file>', 'check for each host of a YAML mapping of IDs to grains')
    .option('--pinned-grains <names>', 'the grains that are pinned at enrolment, with commas')
    .option('--strict', 'exit 1 on warnings too')
    .addHelpText('after', EXAMPLES)
    .action(check);
}

/** On a planner, the accepted keys say which grains are pinned. Elsewhere only the flag can. */
async function pinnedGrains(flags: CheckFlags): Promise<string[]> {
  if (flags.pinnedGrains !== undefined) return flags.pinnedGrains.split(',');
  if (!hasSettings(flags, 'master')) return [];
  const { grainsPinnedEverywhere } = (await import(
    new URL('./pinned-grains.js', import.meta.url).href
  )) as typeof import('./pinned-grains.entry.js');
  return [...grainsPinnedEverywhere(configFromFlags(flags, 'master').rootDir)];
}

async function check(names: string[], flags: CheckFlags): Promise<void> {
  const pinned = await pinnedGrains(flags);
  const subjects =
    flags.inventory === undefined ? [subjectOf(flags, names)] : subjectsFrom(flags.inventory, flags, names);
  const findings = await checkHosts(subjects, pinned);
  process.stdout.write(`${CHECK_FORMATS[flags.format](findings)}\n`);
  if (flags.strict ? findings.problems.length > 0 : hasErrors(findings.problems)) process.exitCode = 1;
}
