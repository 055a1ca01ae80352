import { codeOf } from './scanner.js';
import { RegexFlag, type Category, type CharacterSet, type Range } from './syntax.js';

const ASCII_CATEGORIES = new Map(Object.entries({ d: '0-9', s: ' \\t-\\r', w: 'a-zA-Z0-9_' }));
const UNICODE_CATEGORIES = new Map(
  Object.entries({ d: '\\p{Nd}', s: '\\p{White_Space}\\x1c-\\x1f', w: '\\p{L}\\p{N}_' }),
);
const LAST_CASED_CHARACTER = 0x1e943;

/** The inside of a JavaScript class for a category. Its upper-case opposite has the same members. */
export function categoryMembers(category: Category, flags: number): string {
  return (flags & RegexFlag.ASCII ? ASCII_CATEGORIES : UNICODE_CATEGORIES).get(category.toLowerCase()) ?? '';
}

/** One JavaScript atom. `spellCases` writes out both cases, for patterns that cannot use the `i` flag. */
export function translateSet({ negated, ranges, categories, flags }: CharacterSet, spellCases: boolean): string {
  const spelled = spellCases ? [...ranges, ...ranges.flatMap((range) => otherCases(range, flags))] : ranges;
  let members = spelled.map(rangeText).join('');
  const opposites: string[] = [];
  for (const category of categories) {
    if (category === category.toLowerCase()) members += categoryMembers(category, flags);
    else opposites.push(`[^${categoryMembers(category, flags)}]`);
  }
  if (!negated && categories.length === 0 && spelled.length === 1 && !members.includes('-')) return members;
  if (opposites.length === 0) return `[${negated ? '^' : ''}${members}]`;
  const union = members ? [`[${members}]`, ...opposites] : opposites;
  if (union.length === 1 && !negated) return union.join('');
  // The alternatives can overlap. Inside a look-ahead, they give backtracking nothing to retry.
  return `(?:(?${negated ? '!' : '='}${union.join('|')})[^])`;
}

function rangeText([first, last]: Range): string {
  const literal = (code: number) => `\\u{${code.toString(16)}}`;
  return first === last ? literal(first) : `${literal(first)}-${literal(last)}`;
}

function otherCases([first, last]: Range, flags: number): Range[] {
  const found: Range[] = [];
  const end = Math.min(last, flags & RegexFlag.ASCII ? 0x7f : LAST_CASED_CHARACTER);
  for (let code = first; code <= end; code += 1) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      if (other !== character && other.length === character.length) found.push([codeOf(other), codeOf(other)]);
    }
  }
  return found;
}
