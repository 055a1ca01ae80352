import { isUtf8 } from 'node:buffer';

/** Salt turns bytes into text wherever they are valid UTF-8. */
export function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  return isUtf8(bytes) ? Buffer.from(bytes).toString('utf8') : new Uint8Array(bytes);
}
