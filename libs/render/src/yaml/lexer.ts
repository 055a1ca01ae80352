import { yamlLibrary } from './library.cjs';
import { QUOTE_IT, YamlMistake } from './mistake.js';

/** The members of `yaml`'s lexer that are private. Its version is pinned, and the tests cover each change below. */
interface LexerInternals {
  indentNext: number;
  flowLevel: number;
  flowKey: boolean;
  lex(source: string): Generator<string, void>;
  charAt(ahead: number): string | undefined;
  pushCount(count: number): Generator<string, number>;
  pushSpaces(allowTabs: boolean): Generator<string, number>;
  pushUntil(ends: (character: string | undefined) => boolean): Generator<string, number>;
  pushIndicators(): Generator<string, number>;
  parseFlowCollection(): Generator<string, string>;
  parseQuotedScalar(): Generator<string, string>;
}

let SaltLexer: (new () => LexerInternals) | undefined;

function defineLexer(): new () => LexerInternals {
  const Stock = yamlLibrary().Lexer as unknown as new () => LexerInternals;
  return class extends Stock {
    override parseFlowCollection() {
      return this.atAnyIndent(super.parseFlowCollection());
    }

    override parseQuotedScalar() {
      return this.atAnyIndent(super.parseQuotedScalar());
    }

    /** Anchor names hold only letters, digits, `_` and `-`, which is what lets `*name: value` work. */
    override pushUntil(ends: (character: string | undefined) => boolean) {
      if (this.charAt(0) !== '*' && this.charAt(0) !== '&') return super.pushUntil(ends);
      let length = 1;
      while (/[\w-]/.test(this.charAt(length) ?? '')) length += 1;
      return this.pushCount(length);
    }

    /** Inside brackets, a lone `-` is text, and `?` and `:` are indicators whatever follows them. */
    override *pushIndicators() {
      const next = this.charAt(0);
      if (this.flowLevel === 0) return yield* super.pushIndicators();
      if (next === '-' && /[,[\]{}]/.test(this.charAt(1) ?? '')) return 0;
      if (next !== '?' && next !== ':') return yield* super.pushIndicators();
      this.flowKey = false;
      const count: number = (yield* this.pushCount(1)) + (yield* this.pushSpaces(true));
      return count + (yield* (this as LexerInternals).pushIndicators());
    }

    /** Salt does not care how the later lines of brackets and quotes are indented. */
    private *atAnyIndent(part: Generator<string, string>) {
      const outer = this.indentNext;
      this.indentNext = 0;
      const next = yield* part;
      this.indentNext = outer;
      return next;
    }
  };
}

/** Splits YAML into `yaml`'s tokens as Salt's parser would, and refuses the tabs and anchor names that it refuses. */
export function* tokensOf(text: string): Generator<string, void> {
  const { CST } = yamlLibrary();
  const lexer = new (SaltLexer ??= defineLexer())();
  let offset = 0;
  let isScalar = false;
  let keyMayStart = true;
  let afterPlain = false;
  for (const token of lexer.lex(text)) {
    const type: string | null = isScalar ? 'text' : CST.tokenType(token);
    if (type === 'space' && keyMayStart && lexer.flowLevel === 0) checkTabs(text, offset, token, afterPlain);
    if (type === 'alias' || type === 'anchor') checkName(text, offset, token);
    yield token;
    isScalar = type === 'scalar';
    if (isScalar || type === 'doc-mode' || type === 'flow-error-end') continue;
    offset += token.length;
    if (type === 'space') continue;
    keyMayStart = type === 'newline' || type === 'seq-item-ind' || type === 'explicit-key-ind' || token.endsWith('\n');
    if (type !== 'newline') afterPlain = type === 'text' && !token.endsWith('\n');
  }
}

export function tabMistake(offset: number): YamlMistake {
  return new YamlMistake(offset, 'A tab cannot be used for indentation in YAML', { hint: 'Indent with spaces.' });
}

/** Salt overlooks a tab on an otherwise empty line only where it follows both a plain scalar and some spaces. */
function checkTabs(text: string, offset: number, blanks: string, afterPlain: boolean): void {
  const tab = blanks.indexOf('\t');
  if (tab < 0) return;
  const endsLine = /^[\r\n#]?$/.test(text.charAt(offset + blanks.length));
  if (!(afterPlain && endsLine && text[offset + tab - 1] === ' ')) throw tabMistake(offset + tab);
}

function checkName(text: string, offset: number, token: string): void {
  if (token.length > 1 && /^[ \t\r\n?:,\]}]?$/.test(text.charAt(offset + token.length))) return;
  const kind = token.startsWith('*') ? 'an alias' : 'an anchor';
  const message = `In YAML, '${token.charAt(0)}' starts ${kind}, whose name must be letters, digits, '-' or '_'`;
  throw new YamlMistake(offset, message, QUOTE_IT);
}
