import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';

/** Ed25519 signs, and X25519 receives sealed messages. */
export type Curve = 'Ed25519' | 'X25519';

/** Both halves in base64url, as in a JSON Web Key. */
export interface KeyPair {
  readonly x: string;
  readonly d: string;
}

export function newKeyPair(curve: Curve): KeyPair {
  const encodings = {
    publicKeyEncoding: { type: 'spki', format: 'der' },
    privateKeyEncoding: { type: 'pkcs8', format: 'der' },
  } as const;
  const { publicKey, privateKey } =
    curve === 'Ed25519' ? generateKeyPairSync('ed25519', encodings) : generateKeyPairSync('x25519', encodings);
  // Both encodings end with the 32 bytes of the key itself.
  return { x: publicKey.subarray(-32).toString('base64url'), d: privateKey.subarray(-32).toString('base64url') };
}

export function privateKeyOf(crv: Curve, { x, d }: KeyPair): KeyObject {
  return createPrivateKey({ format: 'jwk', key: { kty: 'OKP', crv, x, d } });
}

export function publicKeyOf(crv: Curve, x: string): KeyObject {
  return createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv, x } });
}

/** SHA-256 in pairs of hex digits, as `salt-key` prints it. */
export function fingerprintOf(...publicKeys: string[]): string {
  return createHash('sha256')
    .update(publicKeys.join('.'))
    .digest('hex')
    .replace(/..(?!$)/g, '$&:');
}
