import { categoryMembers, translateSet } from './characters.js';
import { RegexFlag, regexError, widthOf, type Node, type ParsedPattern, type Repeat } from './syntax.js';

const { IGNORECASE, MULTILINE, ASCII } = RegexFlag;

export interface Translation {
  readonly source: string;
  /** Never `m` or `s`: JavaScript also ends a line at \r, U+2028 and U+2029. */
  readonly flags: string;
  /** JavaScript's number for each of Python's groups, from group 0. Atomic groups take up numbers in between. */
  readonly slots: readonly number[];
}

export function translate(pattern: ParsedPattern): Translation {
  const caseless = ignoresCaseThroughout(pattern.root);
  const translator = new Translator(pattern, caseless);
  return { source: translator.write(pattern.root), flags: caseless ? 'iu' : 'u', slots: translator.slots };
}

function ignoresCaseThroughout(node: Node): boolean {
  if ('flags' in node) return (node.flags & (IGNORECASE | ASCII)) === IGNORECASE;
  if ('body' in node) return ignoresCaseThroughout(node.body);
  return ('items' in node ? node.items : [node.yes, node.no]).every(ignoresCaseThroughout);
}

function translateAnchor(symbol: string, flags: number): string {
  if (symbol === 'A') return '^';
  if (symbol === 'Z') return '$';
  if (symbol === '^') return flags & MULTILINE ? '(?<=^|\\n)' : '^';
  if (symbol === '$') return flags & MULTILINE ? '(?=\\n|$)' : '(?=\\n?$)';
  const word = `[${categoryMembers('w', flags)}]`;
  const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
  // Python's \B does not match in an empty text.
  return symbol === 'b' ? `(?:${boundary})` : `(?!${boundary}|^$)`;
}

class Translator {
  readonly slots = [0];
  private slotCount = 0;
  /** Groups that a match may pass by, so that they stay unset. */
  private readonly avoidable = new Set<number>();

  constructor(
    private readonly pattern: ParsedPattern,
    private readonly caseless: boolean,
  ) {}

  write(node: Node): string {
    switch (node.kind) {
      case 'set':
        return translateSet(node, !this.caseless && (node.flags & IGNORECASE) !== 0);
      case 'anchor':
        return translateAnchor(node.symbol, node.flags);
      case 'sequence':
        return node.items.map((item) => this.write(item)).join('');
      case 'choice':
        return `(?:${node.items.map((item) => this.optional(item)).join('|')})`;
      case 'repeat':
        return this.repeat(node);
      case 'group':
        this.slots[node.index] = ++this.slotCount;
        return `(${this.write(node.body)})`;
      case 'atomic': {
        const slot = ++this.slotCount;
        return `(?=(${this.write(node.body)}))(?:\\${slot})`;
      }
      case 'look':
        return this.look(node);
      case 'reference':
        return this.reference(node.index, node.flags);
      case 'condition': {
        if (this.canBeEmpty(node.index))
          throw regexError('Saltern cannot test whether a group that may be empty matched');
        const unset = this.unset(node.index);
        return `(?:(?!${unset})${this.optional(node.yes)}|(?=${unset})${this.optional(node.no)})`;
      }
    }
  }

  private optional(node: Node): string {
    const first = this.slots.length;
    const source = this.write(node);
    for (let index = first; index < this.slots.length; index += 1) this.avoidable.add(index);
    return source;
  }

  private repeat({ body, min, max, lazy }: Repeat): string {
    const source = min === 0 ? this.optional(body) : this.write(body);
    // JavaScript rejects an optional round that matches nothing, and Python takes it: `(a*)?` captures ''.
    if (min === 0 && max === 1) return lazy ? `(?:|${source})` : `(?:${source}|)`;
    return `(?:${source}){${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
  }

  private look({ behind, negated, body }: Extract<Node, { kind: 'look' }>): string {
    const source = negated ? this.optional(body) : this.write(body);
    const sign = negated ? '!' : '=';
    // JavaScript matches a look-behind from right to left. Python steps back, and then matches forwards.
    return behind ? `(?<${sign}(?=${source})[^]{${widthOf(body, this.pattern.groups)[0]}})` : `(?${sign}${source})`;
  }

  private reference(index: number, flags: number): string {
    if (flags & IGNORECASE && !this.caseless) {
      throw regexError('Saltern can ignore case in a back-reference only if the whole pattern does, without ASCII');
    }
    // A reference to an unset group fails in Python, and matches nothing in JavaScript.
    const guard = this.avoidable.has(index) && !this.canBeEmpty(index) ? `(?!${this.unset(index)})` : '';
    return `(?:\\${this.slots[index]}${guard})`;
  }

  /** Only a reference to nothing can match at the very end of the text. */
  private unset(index: number): string {
    return `[^]*$\\${this.slots[index]}`;
  }

  private canBeEmpty(index: number): boolean {
    return widthOf({ kind: 'reference', index, flags: 0 }, this.pattern.groups)[0] === 0;
  }
}
