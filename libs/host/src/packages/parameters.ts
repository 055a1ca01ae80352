import { arg, ArgumentError, ParameterType, wrongType, type ArgumentsOf } from '@saltern/contracts';
import { Dict, repr, sequenceOf, str, type Value } from '@saltern/python';
import { environmentArgument } from '../commands/index.js';

/** A package as the tree asks for it. */
export interface Wanted {
  readonly name: string;
  /** An exact version, a wildcard, conditions such as `>=1.2,<2`, or `latest`. */
  readonly version?: string;
  /** The address of a package file. */
  readonly source?: string;
}

/** No name can pass for an option, a file or one of apt's search patterns. */
export function checkedName(name: string): string {
  if (/^[\w@*][^\s]*$/.test(name) || /^@[\w ^-]+$/.test(name)) return name;
  throw new ArgumentError(`holds ${repr(name)}, which cannot be the name of a package`);
}

function pairsOf(value: Value): [string, string | undefined][] {
  const pairs = (sequenceOf(value) ?? [value]).flatMap((item): [Value, Value][] => {
    if (item instanceof Dict) return [...item];
    if (item === null || sequenceOf(item)) throw wrongType('a list of names, or of `name: value` pairs', item);
    return [[item, null]];
  });
  return pairs.map(([name, detail]) => [checkedName(str(name)), detail === null ? undefined : str(detail)]);
}

export const packageList = new ParameterType('list of names, or of `name: version`', (value): readonly Wanted[] =>
  pairsOf(value).map(([name, version]) => ({ name, version: version || undefined })),
);

export const sourceList = new ParameterType('list of `name: address`', (value): readonly Wanted[] =>
  pairsOf(value).map(([name, source]) => {
    if (source) return { name, source };
    throw new ArgumentError(`gives no address for '${name}'`);
  }),
);

/** Options for the package manager. One that belongs to the other manager has no effect, so a tree can serve both. */
export const packageOptions = {
  fromrepo: arg.text.optional('Take packages from this release (apt) or only from this repository (dnf).'),
  repo: arg.text.optional('An older name for `fromrepo`.'),
  skip_verify: arg.flag.default(false, 'Accept packages whose signature cannot be checked.'),
  normalize: arg.flag.default(true, "Drop the host's own architecture from names."),
  ignore_epoch: arg.flag.optional('Compare versions without their epoch. By default, when an exact version has none.'),
  reinstall: arg.flag.default(false, 'Install even what is already at the wanted version.'),
  install_recommends: arg.flag.optional('apt: whether to install recommended packages too.'),
  only_upgrade: arg.flag.default(false, 'apt: upgrade what is installed, and install nothing new.'),
  force_conf_new: arg.flag.default(false, "apt: replace edited configuration files with the package's."),
  force_yes: arg.flag.default(false, 'apt: allow downgrades, changes to held packages and unsigned packages.'),
  dist_upgrade: arg.flag.optional('apt: let an upgrade add and remove packages.'),
  cache_valid_time: arg.number.default(0, 'apt: skip the refresh if the lists are younger than this many seconds.'),
  enablerepo: arg.texts.default([], 'dnf: repositories to switch on for this once.'),
  disablerepo: arg.texts.default([], 'dnf: repositories to switch off for this once.'),
  disableexcludes: arg.text.optional('dnf: ignore the excludes of `all`, `main` or one repository.'),
  setopt: arg.texts.default([], 'dnf: settings for this once, each as `name=value`.'),
  env: environmentArgument.optional("Variables to add to the package manager's environment."),
  timeout: arg.number.optional('Seconds after which the package manager is ended.'),
  verify_ssl: arg.flag.default(true, 'Check the certificate of the server that a package file comes from.'),
};

export type PackageOptions = Partial<ArgumentsOf<typeof packageOptions>>;

export const UNSUPPORTED_PACKAGE_ARGUMENTS = [
  ...['pkg_verify', 'resolve_capabilities', 'debconf', 'downloadonly', 'download_only', 'advisory_ids', 'branch'],
  'diff_attr',
];
