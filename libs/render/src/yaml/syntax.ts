import { limits, nameLimit } from '@saltern/diagnostics';
import type { CST, ParsedNode, YAMLError } from 'yaml';
import { tabMistake, tokensOf } from './lexer.js';
import { yamlLibrary } from './library.cjs';
import { QUOTE_IT, YamlMistake } from './mistake.js';

/** The parser's stack also holds the document and the scalar being read. */
const STACK_MARGIN = 2;

/** Rules of YAML 1.2 that Salt's parser does not have. */
const TOLERATED = /^Comments must be separated|^Flow (?:map|sequence) in block collection must be sufficiently/;

export function tooDeep(offset: number): YamlMistake {
  const message = `This data is nested too deeply (${nameLimit('nesting')})`;
  return new YamlMistake(offset, message, { guard: 'data_depth' }, 'data-too-deep');
}

/** The syntax tree of the one document in `text`, with every scalar still text. Throws the first `YamlMistake`. */
export function syntaxTreeOf(text: string): ParsedNode | null {
  const { Composer } = yamlLibrary();
  // Its own check for duplicate keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });
  const [first, second] = composer.compose(concreteSyntaxOf(text), true, text.length);
  const errors = first?.errors.filter(({ message }) => !TOLERATED.test(message)) ?? [];
  const [earliest] = errors.sort((one, other) => one.pos[0] - other.pos[0]);
  if (earliest) throw reworded(earliest, text);
  if (second) throw new YamlMistake(second.range[0], 'A second YAML document starts here, and only one is allowed');
  return first?.contents ?? null;
}

function* concreteSyntaxOf(text: string): Generator<CST.Token, void> {
  const parser = new (yamlLibrary().Parser)();
  for (const token of tokensOf(text)) {
    yield* parser.next(token);
    if (parser.stack.length > limits.nesting + STACK_MARGIN) throw tooDeep(parser.offset - token.length);
  }
  yield* parser.end();
}

function reworded({ code, message, pos: [offset] }: YAMLError, text: string): YamlMistake {
  switch (code) {
    case 'TAB_AS_INDENT':
      return tabMistake(offset);
    case 'RESOURCE_EXHAUSTION':
      return tooDeep(offset);
    case 'BAD_SCALAR_START':
      return new YamlMistake(offset, `An unquoted YAML value cannot start with '${text.charAt(offset)}'`, QUOTE_IT);
    default:
      return new YamlMistake(offset, message);
  }
}
