import { HostError, type Minion } from '@saltern/contracts';
import { Dict, repr, str } from '@saltern/python';
import { apt } from './apt/manager.js';
import { dnf } from './dnf/manager.js';
import type { PackageManager } from './manager.js';

const BY_PROVIDER = new Map(Object.entries({ aptpkg: apt, yumpkg: dnf }));
const BY_FAMILY = new Map(Object.entries({ Debian: apt, RedHat: dnf }));

/** The package manager of the host's family, unless the state's `provider` or the `providers` setting names one. */
export function packageManagerOf(
  { grains, config }: Pick<Minion, 'grains' | 'config'>,
  provider?: string,
): PackageManager {
  const providers = config.opts.get('providers');
  const named = provider ?? (providers instanceof Dict ? providers.get('pkg') : undefined);
  const family = str(grains.get('os_family') ?? null);
  const manager = named ? BY_PROVIDER.get(str(named)) : BY_FAMILY.get(family);
  if (manager) return manager;
  const asked = named ? `the provider ${repr(named)}` : `the ${family} family`;
  throw new HostError(`Saltern manages packages with apt (aptpkg) and dnf (yumpkg), and has nothing for ${asked}`);
}
