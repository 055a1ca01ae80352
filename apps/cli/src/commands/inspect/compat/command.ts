import { surveyTrees, type Count } from '@saltern/compat';
import { subjectOf, type SubjectFlags } from '../subject.js';
import { shareOf, surveyText, totalOf } from './report.js';

export interface CompatFlags extends SubjectFlags {
  readonly format: string;
  readonly allPlaces?: boolean;
  readonly strict?: boolean;
}

const withShare = <T extends Count>(count: T) => ({ ...count, share: totalOf(count) > 0 ? shareOf(count) : 100 });

export async function checkCompatibility(flags: CompatFlags): Promise<void> {
  const survey = await surveyTrees(subjectOf(flags, []));
  const { files, uses, kinds, unsupported, undecided, supported } = survey;
  const counts = { files: withShare(files), uses: withShare(uses), kinds: kinds.map(withShare) };
  const report =
    flags.format === 'json'
      ? JSON.stringify({ version: 1, ...counts, unsupported, undecided, supported }, undefined, 2)
      : surveyText(survey, flags.allPlaces === true);
  process.stdout.write(`${report}\n`);
  if (uses.unsupported > 0 || (flags.strict && uses.undecided > 0)) process.exitCode = 1;
}
