import { createHash, randomBytes } from 'node:crypto';

export const newSecret = () => `saltern_${randomBytes(32).toString('base64url')}`;

/** The secrets are random and long, so a fast hash is enough. */
export const hashOf = (secret: string) => createHash('sha256').update(secret).digest('hex');
