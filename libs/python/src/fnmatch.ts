type Matcher = (text: string) => boolean;

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** Python's `fnmatchcase`: `*` also matches `/`, and a backslash is an ordinary character. */
export function fnmatch(text: string, pattern: string): boolean {
  return globMatcher(pattern)(text);
}

/** For one pattern against many texts. */
export function globMatcher(pattern: string): Matcher {
  if (!hasWildcard(pattern)) return (text) => text === pattern;
  const [first = '', ...rest] = piecesBetweenStars(pattern);
  const last = rest.pop();
  // A lookahead never backtracks, so each middle piece takes its first match and many stars stay cheap.
  const middle = rest.map((piece, index) => `(?=(.*?${piece}))(?:\\${index + 1})`).join('');
  const expression = new RegExp(`^${first}${middle}${last === undefined ? '' : `.*${last}`}$`, 'su');
  return (text) => expression.test(text);
}

const literal = (character: string) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;

function piecesBetweenStars(pattern: string): string[] {
  const pieces: string[] = [];
  let piece = '';
  for (const [token, negated, members] of pattern.matchAll(/\*+|\[(!|(?!!))(.[^\]]*)\]|./gsu)) {
    if (members !== undefined) piece += `[${negated ? '^' : ''}${characterRanges(members)}]`;
    else if (token === '?') piece += '.';
    else if (!token.startsWith('*')) piece += literal(token);
    else {
      pieces.push(piece);
      piece = '';
    }
  }
  return [...pieces, piece];
}

function characterRanges(members: string): string {
  return members.replace(/(.)(?:-(.))?/gsu, (_, from: string, to: string | undefined) => {
    if (to === undefined) return literal(from);
    return (from.codePointAt(0) ?? 0) <= (to.codePointAt(0) ?? 0) ? `${literal(from)}-${literal(to)}` : '';
  });
}
