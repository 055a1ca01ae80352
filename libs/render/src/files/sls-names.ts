import type { FileServer } from '@saltern/contracts';
import { compareText } from '@saltern/python';

export const slsNameOf = (path: string): string => path.replace(/(\/init)?\.sls$/, '').replaceAll('/', '.');

/** Sorted, and each once. */
export function slsNamesIn(files: FileServer, env: string): string[] {
  const paths = files.files(env).filter((path) => path.endsWith('.sls'));
  return [...new Set(paths.map(slsNameOf))].sort(compareText);
}
