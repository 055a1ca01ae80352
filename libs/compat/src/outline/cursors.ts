import { keyOf, sliceOfPiece, type Line, type Piece } from './line.js';
import type { Outline } from './outline.js';

/** One way that the output may have gone so far: the last whole line, and the start of the next. */
interface Cursor {
  readonly last: Outline;
  readonly line: Line;
}

export type Cursors = readonly Cursor[];

/** Every line is still read when some are dropped. It is only not placed beneath every key that it could follow. */
const MOST_CURSORS = 32;

export function merged(...branches: readonly Cursors[]): Cursors {
  const all = branches.flat();
  if (all.length === 1) return all;
  const distinct = new Map(all.map((cursor) => [`${cursor.last.id} ${keyOf(cursor.line)}`, cursor]));
  return [...distinct.values()].slice(0, MOST_CURSORS);
}

export function endLine(cursors: Cursors, indent: Line = []): Cursors {
  return merged(cursors.map(({ last, line }) => ({ last: last.followedBy(line), line: indent })));
}

/** `indent` is the width that an `indent` filter adds after each line break. */
export function written(cursors: Cursors, piece: Piece, indent: number): Cursors {
  const padding = indent > 0 ? [{ ...piece, text: ' '.repeat(indent), printed: false }] : [];
  let current = cursors;
  for (let start = 0; start < piece.text.length;) {
    const found = piece.text.indexOf('\n', start);
    const end = found < 0 ? piece.text.length : found;
    const part = sliceOfPiece(piece, start, end);
    if (end > start) current = current.map(({ last, line }) => ({ last, line: [...line, part] }));
    if (found >= 0) current = endLine(current, padding);
    start = end + 1;
  }
  return current;
}
