import { isUtf8 } from 'node:buffer';
import { errorAt, limits, nameLimit, ProblemError, SourceFile } from '@saltern/diagnostics';

const REPLACEMENT = '\ufffd';
const SAVE_AS_UTF8 = 'Save the file as UTF-8.';

/** Call before reading a file, so that a huge one is never loaded. */
export function checkSourceSize(size: number, shownAs: string): void {
  if (size <= limits.source_bytes) return;
  const message = `This file has ${size} bytes, which is too many to render (${nameLimit('source_bytes')})`;
  throw new ProblemError(errorAt({ path: shownAs, line: 1, column: 1 }, 'source-too-large', message));
}

/** A file server gives the same bytes again for a file that has not changed. */
const decoded = new WeakMap<Uint8Array, SourceFile>();

/** Reads UTF-8, or UTF-16 with a byte-order mark, and drops the mark. Any other encoding is refused by name. */
export function decodeSource(bytes: Uint8Array, shownAs: string, secret = false): SourceFile {
  checkSourceSize(bytes.length, shownAs);
  const known = decoded.get(bytes);
  if (known?.path === shownAs && known.secret === secret) return known;
  const file = decode(bytes, shownAs, secret);
  decoded.set(bytes, file);
  return file;
}

function decode(bytes: Uint8Array, shownAs: string, secret: boolean): SourceFile {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const wide = wideEncodingOf(buffer);
  if (wide) return new SourceFile(shownAs, decodeWide(buffer, wide, shownAs), secret);
  const file = new SourceFile(shownAs, buffer.toString('utf8').replace(/^\ufeff+/, ''), secret);
  if (isUtf8(buffer)) return file;
  const message = 'This byte is not valid UTF-8. The file may be encoded as Latin-1 or Windows-1252, or be binary';
  const offset = firstInvalid(file.text, buffer);
  throw new ProblemError(errorAt({ file, offset }, 'bad-encoding', message, { hint: SAVE_AS_UTF8 }));
}

type WideEncoding = 'UTF-16LE' | 'UTF-16BE' | 'UTF-32' | 'UTF-16 without a byte-order mark';

function wideEncodingOf(buffer: Buffer): WideEncoding | undefined {
  const head = buffer.toString('hex', 0, 4);
  if (head === 'fffe0000' || head === '0000feff') return 'UTF-32';
  if (head.startsWith('fffe')) return 'UTF-16LE';
  if (head.startsWith('feff')) return 'UTF-16BE';
  return /^(?:(?:(?!00)..00){2}|(?:00(?!00)..){2})$/.test(head) ? 'UTF-16 without a byte-order mark' : undefined;
}

function decodeWide(buffer: Buffer, encoding: WideEncoding, shownAs: string): string {
  if ((encoding === 'UTF-16LE' || encoding === 'UTF-16BE') && buffer.length % 2 === 0) {
    return (encoding === 'UTF-16BE' ? Buffer.from(buffer).swap16() : buffer).toString('utf16le', 2);
  }
  const message = `This file looks like ${encoding}, and cannot be read as text`;
  const start = { path: shownAs, line: 1, column: 1 };
  throw new ProblemError(errorAt(start, 'bad-encoding', message, { hint: SAVE_AS_UTF8 }));
}

/** The first replacement character that decoding put in, as opposed to one that the file really holds. */
function firstInvalid(text: string, buffer: Buffer): number {
  let byte = buffer.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0;
  let from = 0;
  for (let at = text.indexOf(REPLACEMENT); at >= 0; at = text.indexOf(REPLACEMENT, at + 1)) {
    byte += Buffer.byteLength(text.slice(from, at));
    from = at;
    if (buffer.toString('hex', byte, byte + 3) !== 'efbfbd') return at;
  }
  return 0;
}
