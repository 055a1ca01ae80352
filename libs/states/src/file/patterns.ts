import { arg, ParameterType } from '@saltern/contracts';
import { compileRegex, globMatcher, isTruthy } from '@saltern/python';

export type PathTest = (relative: string) => boolean;

/** `include_pat` and `exclude_pat`: wildcards, or regular expressions after `E@`. */
export const pathPatterns = new ParameterType<PathTest | undefined>('pattern or list of patterns', (value) => {
  if (!isTruthy(value)) return undefined;
  const tests = arg.texts.read(value).map((pattern): PathTest => {
    if (!pattern.startsWith('E@')) return globMatcher(pattern);
    const regex = compileRegex(pattern.slice(2));
    return (relative) => regex.search(relative) !== null;
  });
  return (relative) => tests.some((test) => test(relative));
});

/** Each folder above a path, innermost first, without the root. */
export function* foldersAbove(path: string): Generator<string, void> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}
