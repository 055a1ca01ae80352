import type { Dict } from '@saltern/python';

/** Whether Salt would hold this as an ordered dict, which its YAML dumper does not sort. */
export function isOrdered(dict: Dict): boolean {
  return 'ordered' in dict && dict.ordered === true;
}

export function setOrdered(dict: Dict, ordered: boolean): Dict {
  return ordered ? Object.assign(dict, { ordered }) : dict;
}
