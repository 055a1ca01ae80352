import { createHash, randomInt } from 'node:crypto';
import { spend } from '@saltern/python';

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const SALT_LENGTH = 16;
const ROUNDS = { usual: 5000, least: 1000, most: 999_999_999 };

export const randomCryptSalt = (): string =>
  Array.from({ length: SALT_LENGTH }, () => ALPHABET.charAt(randomInt(ALPHABET.length))).join('');

/** The `$5$` and `$6$` password hashes of crypt(3), which Node lacks. `setting` is `SALT` or `rounds=N$SALT`. */
export function shaCrypt(algorithm: 'sha256' | 'sha512', password: Buffer, setting: string): string {
  const [, stated, saltText = ''] = /^(?:rounds=(\d+)\$)?([^$]{0,16})/.exec(setting) ?? [];
  const rounds = stated ? Math.min(Math.max(Number(stated), ROUNDS.least), ROUNDS.most) : ROUNDS.usual;
  const digest = stretched(algorithm, password, Buffer.from(saltText), rounds);
  const head = `$${algorithm === 'sha256' ? 5 : 6}$${stated ? `rounds=${rounds}$` : ''}`;
  return `${head}${saltText}$${encoded(digest)}`;
}

function stretched(algorithm: string, password: Buffer, salt: Buffer, rounds: number): Buffer {
  const hash = (parts: readonly Buffer[]): Buffer => {
    spend(parts.length * (1 + (password.length >> 4)));
    return parts.reduce((hasher, part) => hasher.update(part), createHash(algorithm)).digest();
  };
  const alternate = hash([password, salt, password]);
  const opening = [password, salt, Buffer.alloc(password.length, alternate)];
  for (let bits = password.length; bits > 0; bits >>= 1) opening.push(bits & 1 ? alternate : password);
  let digest = hash(opening);
  const key = Buffer.alloc(password.length, hash(Array<Buffer>(password.length).fill(password)));
  const spice = Buffer.alloc(salt.length, hash(Array<Buffer>(16 + digest.readUInt8(0)).fill(salt)));
  for (let round = 0; round < rounds; round += 1) {
    const middle = [...(round % 3 ? [spice] : []), ...(round % 7 ? [key] : [])];
    digest = hash(round % 2 ? [key, ...middle, digest] : [digest, ...middle, key]);
  }
  return digest;
}

/** The format takes one byte from each third of the digest, and turns that triple a step further each time. */
function encoded(digest: Buffer): string {
  const third = Math.floor(digest.length / 3);
  const turn = digest.length === 64 ? 1 : 2;
  const digits = (number: number, count: number) =>
    Array.from({ length: count }, (_, at) => ALPHABET.charAt((number >> (6 * at)) & 63)).join('');
  let text = '';
  for (let at = 0; at < third; at += 1) {
    const byte = (place: number) => digest.readUInt8(at + third * ((place + at * turn) % 3));
    text += digits((byte(0) << 16) | (byte(1) << 8) | byte(2), 4);
  }
  const left = digest.length - third * 3;
  return text + digits(digest.readUIntLE(third * 3, left), left + 1);
}
