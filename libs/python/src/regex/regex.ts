import { PyError, Tuple } from '../value.js';
import { parsePattern } from './parser.js';
import { regexError } from './syntax.js';
import { parseTemplate, type Template } from './template.js';
import { translate, type Translation } from './translate.js';

export class PyMatch {
  /** An offset for `slice`, so it counts UTF-16 units where Python counts characters. */
  readonly start: number;
  readonly end: number;
  /** Group 0. */
  readonly text: string;

  constructor(
    private readonly regex: PyRegex,
    private readonly found: RegExpExecArray,
    private readonly slots: readonly number[],
  ) {
    this.text = found[0];
    this.start = found.index;
    this.end = found.index + found[0].length;
  }

  /** `null` for a group that took no part in the match. */
  group(key: number | string = 0): string | null {
    const slot = this.slots[typeof key === 'string' ? (this.regex.groupNames.get(key) ?? -1) : key];
    if (slot === undefined) throw new PyError('IndexError', `The pattern has no group ${key}`);
    return this.found[slot] ?? null;
  }

  groups(): (string | null)[] {
    return this.slots.slice(1).map((slot) => this.found[slot] ?? null);
  }

  expand(template: string): string {
    return fill(parseTemplate(template, this.regex.groupCount, this.regex.groupNames), this);
  }
}

/** A template with Python's backslash escapes, or a function whose result is inserted as it is. */
export type Replacement = string | ((match: PyMatch) => string);

const FORMS = {
  search: (source: string, flags: string) => new RegExp(source, `${flags}g`),
  match: (source: string, flags: string) => new RegExp(source, `${flags}y`),
  fullmatch: (source: string, flags: string) => new RegExp(`${source}$`, `${flags}y`),
  // JavaScript backtracks out of an optional group that matched nothing, so this prefers any match that has a length.
  advance: (source: string, flags: string) => new RegExp(`(?:${source})?`, `${flags}y`),
};

/** A compiled pattern, with the methods of Python's `re.Pattern`. */
export class PyRegex {
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  private readonly translation: Translation;
  private readonly forms: Partial<Record<keyof typeof FORMS, RegExp>> = {};

  constructor(
    readonly pattern: string,
    flags: number,
  ) {
    const parsed = parsePattern(pattern, flags);
    this.groupCount = parsed.groups.size;
    this.groupNames = parsed.names;
    this.translation = translate(parsed);
  }

  search(text: string, from = 0): PyMatch | null {
    let match = this.execute('search', text, from);
    // V8 also tries the position between the halves of a surrogate pair.
    while (match && isAstral(text, match.start - 1)) match = this.execute('search', text, match.start + 1);
    return match;
  }

  match(text: string): PyMatch | null {
    return this.execute('match', text, 0);
  }

  fullmatch(text: string): PyMatch | null {
    return this.execute('fullmatch', text, 0);
  }

  *finditer(text: string): Generator<PyMatch, void> {
    for (let match = this.search(text); match; match = this.after(match, text)) yield match;
  }

  /** Whole matches if the pattern has no group, the group if it has one, and tuples if it has more. */
  findall(text: string): (string | Tuple)[] {
    return Array.from(this.finditer(text), (match) =>
      this.groupCount > 1
        ? new Tuple(match.groups().map((group) => group ?? ''))
        : (match.group(this.groupCount) ?? ''),
    );
  }

  /** A `count` of 0 replaces every match. */
  sub(replacement: Replacement, text: string, count = 0): string {
    return this.subn(replacement, text, count)[0];
  }

  subn(replacement: Replacement, text: string, count = 0): [text: string, replaced: number] {
    const replace = typeof replacement === 'string' ? this.filler(replacement) : replacement;
    let [result, position, replaced] = ['', 0, 0];
    for (const match of this.finditer(text)) {
      if (count !== 0 && replaced >= count) break;
      result += text.slice(position, match.start) + replace(match);
      position = match.end;
      replaced += 1;
    }
    return [result + text.slice(position), replaced];
  }

  split(text: string, maxsplit = 0): (string | null)[] {
    const parts: (string | null)[] = [];
    let [position, splits] = [0, 0];
    for (const match of this.finditer(text)) {
      if (maxsplit !== 0 && splits++ >= maxsplit) break;
      parts.push(text.slice(position, match.start), ...match.groups());
      position = match.end;
    }
    return [...parts, text.slice(position)];
  }

  private filler(text: string): (match: PyMatch) => string {
    const template = parseTemplate(text, this.groupCount, this.groupNames);
    return (match) => fill(template, match);
  }

  /** After an empty match, Python looks for a longer one at the same place before it moves on. */
  private after({ text: matched, end }: PyMatch, text: string): PyMatch | null {
    if (matched) return this.search(text, end);
    const longer = this.execute('advance', text, end);
    return longer?.text ? longer : this.search(text, end + (isAstral(text, end) ? 2 : 1));
  }

  private execute(form: keyof typeof FORMS, text: string, from: number): PyMatch | null {
    const { source, flags, slots } = this.translation;
    try {
      const expression = (this.forms[form] ??= FORMS[form](source, flags));
      expression.lastIndex = from;
      const found = expression.exec(text);
      return found && new PyMatch(this, found, slots);
    } catch {
      // V8 compiles on first use, and has limits on both the size of a pattern and the depth of its backtracking.
      throw regexError('The regular expression is too large, or repeats too often on this text');
    }
  }
}

function isAstral(text: string, offset: number): boolean {
  return (text.codePointAt(offset) ?? 0) > 0xffff;
}

function fill(template: Template, match: PyMatch): string {
  return template.map((part) => (typeof part === 'string' ? part : (match.group(part) ?? ''))).join('');
}

const CACHE_SIZE = 512;
const compiled = new Map<string, PyRegex>();

/** Python's `re.compile`. Throws `PyError` for a pattern that is invalid, or that JavaScript cannot express. */
export function compileRegex(pattern: string, flags = 0): PyRegex {
  const key = `${flags}/${pattern}`;
  let regex = compiled.get(key);
  if (!regex) {
    if (compiled.size >= CACHE_SIZE) compiled.clear();
    compiled.set(key, (regex = new PyRegex(pattern, flags)));
  }
  return regex;
}

/** Python's `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}
