import { PyError } from '../value.js';

/** The numbers are Python's, because trees pass them as integers. */
export const RegexFlag = { IGNORECASE: 2, LOCALE: 4, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 };

export type Range = readonly [first: number, last: number];

/** A letter of `dDsSwW`. */
export type Category = string;

export interface CharacterSet {
  readonly kind: 'set';
  readonly negated: boolean;
  readonly ranges: readonly Range[];
  readonly categories: readonly Category[];
  readonly flags: number;
}

export interface Repeat {
  readonly kind: 'repeat';
  readonly body: Node;
  readonly min: number;
  readonly max: number;
  readonly lazy: boolean;
}

/** A parsed pattern. Each leaf carries the flags in force where it was written. */
export type Node =
  | CharacterSet
  | Repeat
  | { readonly kind: 'anchor'; readonly symbol: string; readonly flags: number }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly Node[] }
  | { readonly kind: 'group'; readonly index: number; readonly body: Node }
  | { readonly kind: 'atomic'; readonly body: Node }
  | { readonly kind: 'look'; readonly behind: boolean; readonly negated: boolean; readonly body: Node }
  | { readonly kind: 'reference'; readonly index: number; readonly flags: number }
  | { readonly kind: 'condition'; readonly index: number; readonly yes: Node; readonly no: Node };

export interface ParsedPattern {
  readonly root: Node;
  /** The body of each group, by its number. */
  readonly groups: ReadonlyMap<number, Node>;
  readonly names: ReadonlyMap<string, number>;
}

export function regexError(message: string): PyError {
  return new PyError('re.error', message);
}

/** The fewest and the most characters that a node can match. */
export function widthOf(node: Node, groups: ParsedPattern['groups']): Range {
  const width = (inner: Node | undefined): Range => (inner ? widthOf(inner, groups) : [0, Infinity]);
  const either = (items: readonly Node[]) =>
    items.map(width).reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
  switch (node.kind) {
    case 'set':
      return [1, 1];
    case 'anchor':
    case 'look':
      return [0, 0];
    case 'group':
    case 'atomic':
      return width(node.body);
    case 'reference':
      return width(groups.get(node.index));
    case 'sequence':
      return node.items.map(width).reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);
    case 'choice':
      return either(node.items);
    case 'condition':
      return either([node.yes, node.no]);
    case 'repeat': {
      const [least, most] = width(node.body);
      return [least * node.min, most === 0 || node.max === 0 ? 0 : most * node.max];
    }
  }
}
