import { surveyTrees, type Count } from '@saltern/compat';
import { errorAt, ProblemError } from '@saltern/diagnostics';
import { subjectOf, type SubjectFlags } from '../subject.js';
import { shareOf, surveyText, totalOf } from './report.js';

export interface CompatFlags extends SubjectFlags {
  readonly format: string;
  readonly allPlaces?: boolean;
  readonly strict?: boolean;
}

const withShare = <T extends Count>(count: T) => ({ ...count, share: totalOf(count) > 0 ? shareOf(count) : 100 });

export async function checkCompatibility(flags: CompatFlags): Promise<void> {
  const subject = subjectOf(flags, []);
  const survey = await surveyTrees(subject);
  const { files, uses, kinds, unsupported, undecided, supported } = survey;
  if (totalOf(files) === 0) {
    const roots = [...subject.config.fileRoots.values()].flat().join(', ');
    const hint = 'Name the tree with --file-root, or its configuration with -c, and check any --saltenv.';
    throw new ProblemError(errorAt(undefined, 'empty-tree', `There is no SLS file in ${roots}`, { hint }));
  }
  const counts = { files: withShare(files), uses: withShare(uses), kinds: kinds.map(withShare) };
  const report =
    flags.format === 'json'
      ? JSON.stringify({ version: 1, ...counts, unsupported, undecided, supported }, undefined, 2)
      : surveyText(survey, flags.allPlaces === true);
  process.stdout.write(`${report}\n`);
  if (uses.unsupported > 0 || (flags.strict && uses.undecided > 0)) process.exitCode = 1;
}
