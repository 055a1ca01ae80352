import type { Config } from '@saltern/contracts';
import { warningAt, type Problem } from '@saltern/diagnostics';
import { isTruthy } from '@saltern/python';
import { optionOrigin } from './option.js';

const USE_A_CHECKOUT = 'Check the files out, and list the folder under file_roots.';
const USE_TOKENS = 'Use API tokens with roles.';

/** Salt's settings that change what it does and that Saltern does not act on, with what to do instead. */
const UNSUPPORTED: Readonly<Record<string, string | undefined>> = {
  gitfs_remotes: USE_A_CHECKOUT,
  hgfs_remotes: USE_A_CHECKOUT,
  svnfs_remotes: USE_A_CHECKOUT,
  external_auth: USE_TOKENS,
  publisher_acl: USE_TOKENS,
  publisher_acl_blacklist: USE_TOKENS,
  schedule: "Use the planner's schedules.",
  startup_states: 'Use a schedule, or start a rollout when the host joins.',
  master_tops: 'Use a top file.',
  reactor: undefined,
  beacons: undefined,
  engines: undefined,
  peer: undefined,
  peer_run: undefined,
  syndic_master: undefined,
  event_return: undefined,
  ext_job_cache: undefined,
  module_dirs: undefined,
  states_dirs: undefined,
  grains_dirs: undefined,
  disable_modules: undefined,
  whitelist_modules: undefined,
  global_state_conditions: undefined,
  state_aggregate: undefined,
  snapper_states: undefined,
  sudo_user: undefined,
};

/** One warning for each setting that would have mattered to Salt. */
export function unsupportedSettings({ opts }: Config): Problem[] {
  return Object.entries(UNSUPPORTED)
    .filter(([name]) => isTruthy(opts.get(name)))
    .map(([name, hint]) => {
      return warningAt(optionOrigin(opts, name), 'unsupported-setting', `Saltern does not act on '${name}'`, { hint });
    });
}
