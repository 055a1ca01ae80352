import type { Chunk, Minion, TreeFile } from '@saltern/contracts';
import { didYouMean, errorAt, note, ProblemError, withNotes, type Problem } from '@saltern/diagnostics';
import { isBinarySource, parseTreeUrl } from '@saltern/host/files';
import { Dict, sequenceOf, str, type Value } from '@saltern/python';
import { checkTemplate, decodeSource } from '@saltern/render';

/** Near misses cost a pass over the tree's listing each. */
const HINTS = 50;

interface Reference {
  readonly argument: string;
  /** The first that exists is used. */
  readonly alternatives: readonly string[];
}

const textsOf = (value: Value | undefined): string[] =>
  (sequenceOf(value) ?? [value]).flatMap((item) => (typeof item === 'string' ? [item] : []));

function referencesOf({ args, module, fun, name }: Chunk): Reference[] {
  const source = args.get('source') ?? null;
  // An alternative may be written with its hash, as `address: hash`, and a package as `name: address`.
  const alternatives = (sequenceOf(source) ?? [source]).flatMap((item) =>
    textsOf(item instanceof Dict ? [...item.keys()] : item),
  );
  const several = (sequenceOf(args.get('sources')) ?? []).flatMap((item) =>
    textsOf(item instanceof Dict ? [...item.values()] : item),
  );
  const script = module === 'cmd' && fun.endsWith('script') && source === null ? textsOf(name) : [];
  return [
    { argument: 'source', alternatives },
    { argument: 'name', alternatives: script },
    ...several.map((address) => ({ argument: 'sources', alternatives: [address] })),
    ...['source_hash', 'requirements', 'key_url'].map((argument) => ({
      argument,
      alternatives: textsOf(args.get(argument)),
    })),
  ].filter((reference) => reference.alternatives.length > 0);
}

/** Finds `salt://` addresses that lead nowhere, and syntax errors in the templates that the others lead to. */
export class SourceCheck {
  private readonly parsed = new Set<string>();
  private hintsLeft = HINTS;

  constructor(private readonly minion: Minion) {}

  async problemsOf(chunk: Chunk): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const reference of referencesOf(chunk)) problems.push(...(await this.follow(chunk, reference)));
    return problems;
  }

  private async follow(chunk: Chunk, { argument, alternatives }: Reference): Promise<Problem[]> {
    const origin = chunk.origins.args.get(argument) ?? chunk.origins.id;
    const addresses = alternatives.map((url) => parseTreeUrl(url, str(chunk.args.get('saltenv') ?? chunk.env)));
    const found = addresses.map((address) => address && this.filesAt(address.path, address.env, chunk)).find(Boolean);
    if (found) {
      const isTemplate = ['source', 'sources', 'name'].includes(argument) && chunk.args.get('template') === 'jinja';
      const problems = isTemplate ? (await Promise.all(found.map((file) => this.parse(file)))).flat() : [];
      // With patterns, file.recurse may never render the file.
      const isFiltered = chunk.args.has('include_pat') || chunk.args.has('exclude_pat');
      const user = note(origin, `used as a template by '${chunk.id}'`);
      return problems.map((problem) => withNotes(isFiltered ? { ...problem, severity: 'warning' } : problem, [user]));
    }
    const [first] = addresses;
    if (!first || addresses.includes(undefined)) return [];
    const hint = this.hintsLeft-- > 0 ? didYouMean(first.path, this.minion.files.files(first.env)) : undefined;
    const what = alternatives.length === 1 ? `${alternatives.join()} is not` : `none of ${alternatives.join(', ')} is`;
    return [errorAt(origin, 'missing-source', `In '${chunk.id}', ${what} in the environment '${first.env}'`, { hint })];
  }

  private filesAt(path: string, env: string, { fun }: Chunk): TreeFile[] | undefined {
    const { files } = this.minion;
    if (fun !== 'recurse') {
      const file = files.find(path, env);
      return file && [file];
    }
    const folder = path.replace(/\/+$/, '');
    if (folder !== '' && !files.folders(env).includes(folder)) return undefined;
    const below = files.files(env).filter((each) => folder === '' || each.startsWith(`${folder}/`));
    return below.flatMap((each) => files.find(each, env) ?? []);
  }

  /** A template that several states use is reported for the first. */
  private async parse(file: TreeFile): Promise<readonly Problem[]> {
    if (this.parsed.has(file.shownAs)) return [];
    this.parsed.add(file.shownAs);
    try {
      if (await isBinarySource(file)) return [];
      return checkTemplate(decodeSource(await file.read(), file.shownAs), this.minion.config);
    } catch (error) {
      if (error instanceof ProblemError) return error.problems;
      throw error;
    }
  }
}
