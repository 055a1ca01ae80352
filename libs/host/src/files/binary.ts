import { isUtf8 } from 'node:buffer';
import { bytesOf } from './content.js';
import { readStart } from './inspect.js';
import { looksBinary, SAMPLE_BYTES } from './text.js';

/** Salt copies such a source as it is, whatever `template` says. UTF-16 text with its mark is still a template here. */
export function isBinarySource(path: string): boolean {
  const start = readStart(path, SAMPLE_BYTES);
  const isMarkedUtf16 = ['fffe', 'feff'].includes(start.toString('hex', 0, 2));
  return looksBinary(start) && !isMarkedUtf16 && !isUtf8(bytesOf({ file: path }));
}
