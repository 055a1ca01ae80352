import { allowText, replaceMatches } from './budget.js';
import { escapeCodePoint } from './repr.js';
import { PyError } from './value.js';

interface Codec {
  readonly encoding: BufferEncoding;
  /** The characters that it cannot hold. */
  readonly foreign: RegExp;
}

const UTF8: Codec = { encoding: 'utf8', foreign: /\p{Cs}/gu };
const ASCII: Codec = { encoding: 'latin1', foreign: /\P{ASCII}/gu };
const LATIN1: Codec = { encoding: 'latin1', foreign: /[\u0100-\u{10ffff}]/gu };
const UTF16: Codec = { encoding: 'utf16le', foreign: /\p{Cs}/gu };
const CODECS = new Map(
  Object.entries({ utf8: UTF8, ascii: ASCII, usascii: ASCII, latin1: LATIN1, iso88591: LATIN1, utf16le: UTF16 }),
);

function codecOf(name: string): Codec {
  const codec = CODECS.get(name.toLowerCase().replace(/[-_ ]/g, ''));
  if (codec) return codec;
  throw new PyError('LookupError', `The encoding '${name}' is not supported. Use utf-8, utf-16-le, ascii or latin-1`);
}

/** Python's `str.encode`. */
export function encodeText(text: string, name = 'utf-8', errors = 'strict'): Uint8Array {
  const { encoding, foreign } = codecOf(name);
  const fitting = replaceMatches(text, foreign, ([character]) => {
    const code = character.codePointAt(0) ?? 0;
    if (errors === 'ignore') return '';
    if (errors === 'replace') return '?';
    if (errors === 'backslashreplace') return escapeCodePoint(code);
    if (errors === 'xmlcharrefreplace') return `&#${code};`;
    throw new PyError('UnicodeEncodeError', `The text has a character that ${name} cannot hold`);
  });
  allowText(fitting.length);
  return new Uint8Array(Buffer.from(fitting, encoding));
}

/** Python's `bytes.decode`. */
export function decodeBytes(bytes: Uint8Array, name = 'utf-8', errors = 'strict'): string {
  const { encoding, foreign } = codecOf(name);
  allowText(bytes.length);
  const text = replaceMatches(Buffer.from(bytes).toString(encoding), foreign, () => '\ufffd');
  if (errors === 'replace' || Buffer.from(text, encoding).equals(bytes)) return text;
  if (errors === 'ignore') return text.replaceAll('\ufffd', '');
  throw new PyError('UnicodeDecodeError', `The bytes are not valid ${name}`);
}
