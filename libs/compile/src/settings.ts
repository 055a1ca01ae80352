import { option } from '@saltern/config';
import { arg, type Config } from '@saltern/contracts';
import { Dict } from '@saltern/python';

export function flagSetting(config: Config, name: string, fallback = false): boolean {
  return option(config, name, arg.flag.default(fallback, name));
}

/** Empty text counts as not set, as in Salt. */
export function textSetting(config: Config, name: string): string | undefined {
  return option(config, name, arg.text.optional(name)) || undefined;
}

export function listSetting(config: Config, name: string): readonly string[] {
  return option(config, name, arg.texts.default([], name));
}

export function nodegroupsOf({ opts }: Config): Dict {
  const groups = opts.get('nodegroups');
  if (groups instanceof Dict) return groups;
  // Salt also takes a list of one-key mappings.
  return new Dict(Array.isArray(groups) ? groups.flatMap((item) => (item instanceof Dict ? [...item] : [])) : []);
}
