import { HostError } from '@saltern/contracts';

export interface TypedCall {
  readonly fun: string;
  readonly args: readonly string[];
}

/** `salt` runs several functions if they have commas between them, and their arguments are then divided by `separator`. */
export function splitCalls(functions: string, words: readonly string[], separator = ','): TypedCall[] {
  const names = functions.split(',');
  if (names.length === 1) return [{ fun: functions, args: words }];
  if (new Set(names).size < names.length) throw new HostError(`A function is named twice in '${functions}'`);
  // If just enough separators stand alone, those inside a word are part of it.
  const standAlone = words.filter((word) => word === separator).length === names.length - 1;
  const groups: string[][] = [[]];
  for (const word of words) {
    const parts = standAlone && word !== separator ? [word] : word.split(separator);
    for (const [index, part] of parts.entries()) {
      if (index > 0) groups.push([]);
      if (part !== '' || word === '') groups.at(-1)?.push(part);
    }
  }
  if (groups.length > names.length)
    throw new HostError(
      `There are ${names.length} functions, and arguments for ${groups.length}. See --args-separator.`,
    );
  return names.map((fun, index) => ({ fun, args: groups[index] ?? [] }));
}

/** The API reads text in `args` as YAML, and takes `kwargs` as they are. */
export function keepAsText(args: readonly string[], keys: readonly string[]) {
  const keyOf = (word: string) => keys.find((key) => word.startsWith(`${key}=`));
  const kept = args.flatMap((word) => {
    const key = keyOf(word);
    return key === undefined ? [] : [[key, word.slice(key.length + 1)] as const];
  });
  return kept.length === 0 ? { args } : { args: args.filter((word) => !keyOf(word)), kwargs: Object.fromEntries(kept) };
}
