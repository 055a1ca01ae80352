import { ArgumentError, HostError, type StateContext, type WritableHost } from '@saltern/contracts';
import { fetchSource, isFile, readBytes } from '@saltern/host/files';
import { keyringContent, receiveKeys, trustedKeyPath, writeKeyring, type AptEntry } from '@saltern/host/repositories';
import { siteOf } from '../file/sources.js';
import type { ManagedArguments } from './parameters.js';

/** A keyring that has to be written. */
export interface KeyWork {
  readonly path: string;
  install(host: WritableHost): Promise<void>;
}

function checkKeyArguments({ key_url, key_text, keyid, keyserver, allow_insecure_key }: ManagedArguments): void {
  if ([key_url, key_text, keyid].filter(Boolean).length > 1) {
    throw new ArgumentError("Give only one of 'key_url', 'key_text' and 'keyid'", keyid ? 'keyid' : 'key_text');
  }
  if (keyid && !keyserver) throw new ArgumentError("'keyid' needs a 'keyserver' to fetch it from", 'keyid');
  if (key_url?.trim().startsWith('http:') && !allow_insecure_key) {
    throw new ArgumentError("'key_url' uses plain HTTP, which 'allow_insecure_key' forbids", 'key_url');
  }
}

async function givenKey({ key_url, key_text = '' }: ManagedArguments, context: StateContext): Promise<Uint8Array> {
  if (!key_url) return Buffer.from(key_text);
  const { path } = await fetchSource(siteOf(context), { source: key_url.trim(), fresh: true });
  return readBytes(path) ?? new Uint8Array();
}

export async function keyWorkFor(
  args: ManagedArguments,
  entry: AptEntry,
  context: StateContext,
): Promise<KeyWork | undefined> {
  checkKeyArguments(args);
  const { key_url, key_text, keyid, keyserver = '' } = args;
  if (!key_url && !key_text && !keyid) return undefined;
  const signedBy = entry.options.get('signed-by');
  const keyring = signedBy?.startsWith('/') ? signedBy : undefined;
  const path = keyring ?? trustedKeyPath(keyid?.join() ?? key_url ?? entry.uri);
  // With `aptkey`, Salt never writes the named keyring, so one that is there belongs to some other state.
  if (isFile(path) && (keyid || (keyring && args.aptkey))) return undefined;
  const install = async (host: WritableHost): Promise<void> => {
    const key = keyid ? await receiveKeys(host, keyserver, keyid) : await givenKey(args, context);
    await writeKeyring(host, path, keyringContent(key, path));
  };
  const present = readBytes(path);
  try {
    return present?.equals(keyringContent(await givenKey(args, context), path)) ? undefined : { path, install };
  } catch (error) {
    throw error instanceof HostError ? new ArgumentError(error.message, key_url ? 'key_url' : 'key_text') : error;
  }
}
