import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { HostError, type WritableHost } from '@saltern/contracts';
import { makeFolders, readBytes, withTemporaryFolder, writeFile } from '../files/index.js';
import { runChecked } from '../process/index.js';

const ARMOUR = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;
/** The first byte of a public-key packet, in OpenPGP's old and new formats. */
const KEY_PACKET = new Set([0x98, 0x99, 0x9a, 0xc6]);

/** The binary form of one or more public keys. */
function dearmor(key: Uint8Array): Buffer {
  const bytes = Buffer.from(key);
  const blocks = Array.from(bytes.toString('latin1').matchAll(ARMOUR), ([, block = '']) => {
    // Headers hold a colon, and the checksum starts with an equals sign.
    const lines = block.split('\n').filter((line) => !/:|^\s*=\S{4}\s*$/.test(line));
    return Buffer.from(lines.join(''), 'base64');
  });
  const binary = blocks.length > 0 ? Buffer.concat(blocks) : bytes;
  if (!KEY_PACKET.has(binary[0] ?? 0)) throw new HostError("The repository's key is not an OpenPGP public key");
  return binary;
}

/** apt reads a keyring by its ending: text in `.asc`, and binary in any other. */
export function keyringContent(key: Uint8Array, path: string): Buffer {
  const binary = dearmor(key);
  if (!path.endsWith('.asc')) return binary;
  if (!binary.equals(key)) return Buffer.from(key);
  throw new HostError(`The repository's key is binary, so apt cannot read it from ${path}. End that name in .gpg`);
}

/** Where a key goes when the repository names no keyring. apt trusts these for every repository, as with apt-key. */
export function trustedKeyPath(identity: string): string {
  return `/etc/apt/trusted.gpg.d/saltern-${createHash('sha256').update(identity).digest('hex').slice(0, 16)}.gpg`;
}

export async function writeKeyring(host: WritableHost, path: string, content: Uint8Array): Promise<void> {
  makeFolders(host, dirname(path), { mode: 0o755 });
  await writeFile(host, path, content, { mode: 0o644 });
}

/** Fetches keys into a keyring of their own, so that root's is left alone. */
export function receiveKeys(host: WritableHost, keyserver: string, ids: readonly string[]): Promise<Uint8Array> {
  return withTemporaryFolder(host, {}, async (home) => {
    const gpg = ['gpg', '--batch', '--homedir', home];
    try {
      await runChecked(host, { argv: [...gpg, `--keyserver=${keyserver}`, '--recv-keys', '--', ...ids] });
      await runChecked(host, { argv: [...gpg, '--armor', '--output', `${home}/keys`, '--export', '--', ...ids] });
      return readBytes(`${home}/keys`) ?? new Uint8Array();
    } finally {
      await host.run({ argv: ['gpgconf', '--homedir', home, '--kill', 'all'] });
    }
  });
}
