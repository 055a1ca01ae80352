import { ArgumentError } from '@saltern/contracts';
import { encodeText } from './text.js';

export const ENCODING_ERRORS = ['strict', 'ignore', 'replace', 'xmlcharrefreplace'] as const;

const BOM = '\ufeff';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

/** By Python's name for each, without punctuation. */
const UNICODE = new Map<string, (text: string) => Buffer>([
  ['utf8', encodeText],
  ['utf8sig', (text) => encodeText(BOM + text)],
  ['utf16', (text) => utf16(BOM + text)],
  ['utf16le', utf16],
  ['utf16be', (text) => utf16(text).swap16()],
]);

/** Python's `text.encode(encoding, errors)`, for UTF-8, UTF-16 and the encodings of one byte a character. */
export function encodeAs(text: string, encoding: string, errors: (typeof ENCODING_ERRORS)[number] = 'strict'): Buffer {
  const name = encoding.toLowerCase().replace(/[-_ ]/g, '');
  const unicode = UNICODE.get(name);
  if (unicode) return unicode(text);
  const alphabet = alphabetOf(name);
  if (!alphabet) throw new ArgumentError(`Saltern cannot write the encoding '${encoding}'`, 'encoding');
  const bytes = text.replace(/[^\0-\x7f]/gu, (character) => {
    if (alphabet.includes(character)) return String.fromCharCode(alphabet.indexOf(character));
    if (errors === 'strict') throw new ArgumentError(`The text has a character that ${encoding} lacks`, 'encoding');
    return { ignore: '', replace: '?', xmlcharrefreplace: `&#${character.codePointAt(0)};` }[errors];
  });
  return Buffer.from(bytes, 'latin1');
}

/** The character that each byte stands for. */
function alphabetOf(name: string): string | undefined {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  if (/^(us)?ascii$/.test(name)) return bytes.toString('latin1', 0, 128);
  if (/^(latin1?|iso88591)$/.test(name)) return bytes.toString('latin1');
  const [, windows, iso, koi] = /^(?:(?:cp|windows)(125\d)|iso8859(\d+)|koi8([ru]))$/.exec(name) ?? [];
  try {
    const label = windows ? `windows-${windows}` : iso ? `iso-8859-${iso}` : `koi8-${koi}`;
    // Without `stream`, some versions of Node read windows-1252 as Latin-1.
    return new TextDecoder(label).decode(bytes, { stream: true });
  } catch {
    return undefined;
  }
}
