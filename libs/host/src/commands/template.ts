import type { Minion } from '@saltern/contracts';
import { Dict } from '@saltern/python';
import type { CommandOptions } from './run-command.js';

/** With `template`, Salt renders the command and its working folder. */
export async function renderCommand(
  minion: Minion,
  env: string,
  command: string,
  options: CommandOptions,
): Promise<[command: string, options: CommandOptions]> {
  if (!options.template) return [command, options];
  const render = async (text: string): Promise<string> =>
    minion.renderTemplate({ source: { text, shownAs: '<command>' }, env, variables: new Dict() });
  return [await render(command), { ...options, cwd: options.cwd && (await render(options.cwd)) }];
}
