import type { Minion } from '@saltern/contracts';
import type { Filter, Filters } from '@saltern/jinja';
import { callFunction } from './salt-object.js';

/** Each filter that looks at the machine, and the function that answers for it there. */
const FUNCTIONS = new Map([
  ['http_query', 'http.query'],
  ['which', 'cmd.which'],
  ...['dns_check', 'file_hashsum', 'get_uid', 'is_bin_file', 'is_empty', 'is_text_file', 'list_files'].map(
    (name) => [name, `template.${name}`] as const,
  ),
]);

export const HOST_FILTER_NAMES: readonly string[] = [...FUNCTIONS.keys()];

export function hostFilters(minion: Minion): Filters {
  const filters: Record<string, Filter> = {};
  for (const [name, fun] of FUNCTIONS) {
    filters[name] = (value, args, kwargs) => callFunction(minion, fun, [value, ...args], kwargs);
  }
  return filters;
}
