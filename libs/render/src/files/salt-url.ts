import type { Minion, TreeFile } from '@saltern/contracts';
import { parseTreeUrl } from '@saltern/host/files';
import { isTruthy, str } from '@saltern/python';

export function defaultEnv(minion: Minion): string {
  const configured = minion.config.opts.get('saltenv');
  return configured && isTruthy(configured) ? str(configured) : 'base';
}

export const isSaltUrl = (text: string): boolean => text.startsWith('salt://');

/** The file that `salt://PATH` or `salt://PATH?saltenv=NAME` names. */
export function findSaltUrl(minion: Minion, url: string, env = defaultEnv(minion)): TreeFile | undefined {
  const wanted = parseTreeUrl(url, env);
  return wanted && minion.files.find(wanted.path, wanted.env);
}
