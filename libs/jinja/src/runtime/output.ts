import { GuardTrip, limits, nameLimit, type Span } from '@saltern/diagnostics';
import type { OutputSpan, Rendered } from '../api.js';

/** Text, and for each piece of it the place that wrote it. The places are shared with the compiled template. */
export class Output implements Rendered {
  text = '';
  private readonly starts: number[] = [];
  private readonly sources: OutputSpan[] = [];
  /** For a substituted piece, the output of the macro or block that it was made from. */
  private origins: Map<number, Rendered> | undefined;

  /** `start` stands for the whole while it is empty. `outer` is where writing goes on when a capture ends. */
  constructor(
    private readonly start: Span,
    readonly outer?: Output,
  ) {}

  write(text: string, source: OutputSpan, origin?: Rendered): void {
    if (text === '') return;
    if (this.text.length + text.length > limits.rendered_bytes) {
      throw new GuardTrip('render_budget', `The rendered text is too long (${nameLimit('rendered_bytes')})`);
    }
    if (origin) (this.origins ??= new Map()).set(this.starts.length, origin);
    this.starts.push(this.text.length);
    this.sources.push(source);
    this.text += text;
  }

  spanAt(offset: number): OutputSpan {
    const index = this.pieceAt(offset);
    const source = this.sources[index];
    if (!source) return { ...this.start, substituted: false };
    const piece = this.text.slice(this.starts[index], this.starts[index + 1]);
    const within = Math.max(0, Math.min(offset - (this.starts[index] ?? 0), piece.length));
    if (!source.substituted) return { ...source, offset: source.offset + within };
    const origin = this.origins?.get(index);
    const original = origin && offsetBeforeFilters(piece, within, origin.text);
    return origin && original !== undefined ? origin.spanAt(original) : source;
  }

  private pieceAt(offset: number): number {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

function* contentLines(text: string): Generator<{ content: string; start: number }> {
  for (const { 0: line, index } of text.matchAll(/\S[^\n]*/g)) yield { content: line.trimEnd(), start: index };
}

/** Filters such as `indent` and `trim` change only the space around lines, so a line is found again by its content. */
function offsetBeforeFilters(filtered: string, offset: number, original: string): number | undefined {
  if (filtered === original) return offset;
  const seen = new Map<string, number>();
  for (const { content, start } of contentLines(filtered)) {
    let earlier = seen.get(content) ?? 0;
    seen.set(content, earlier + 1);
    if (start + content.length < offset) continue;
    for (const line of contentLines(original)) {
      if (line.content === content && earlier-- === 0) return line.start + Math.max(0, offset - start);
    }
    break;
  }
  return undefined;
}
