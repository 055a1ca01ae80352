import {
  arg,
  dataFunction,
  hostFunction,
  readArguments,
  HostError,
  type FunctionSet,
  type HostFunction,
  type HostFunctionContext,
} from '@saltern/contracts';
import { Dict, globMatcher, str, toDict, type Value } from '@saltern/python';
import { packageManagerOf } from './choose.js';
import { setHolds } from './holds.js';
import { Packages } from './packages.js';
import {
  checkedName,
  packageList,
  packageOptions,
  sourceList,
  UNSUPPORTED_PACKAGE_ARGUMENTS,
  type PackageOptions,
} from './parameters.js';
import { installPackages, removePackages, upgradePackages, type Transaction } from './transaction.js';
import { withoutEpoch } from './versions.js';

const selection = {
  name: arg.text.optional('A package, or several with commas between.'),
  pkgs: packageList.optional('Several packages, in place of `name`.'),
  version: arg.text.optional('The version of `name`.'),
};
// The first argument of `pkg.refresh_db`.
const { cache_valid_time, ...otherOptions } = packageOptions;
const sources = sourceList.optional('Package files, in place of `name`.');
const asLists = arg.flag.default(false, 'Give a list of versions for each package, instead of text.');
const refreshFirst = (byDefault: boolean) => arg.flag.default(byDefault, 'Refresh the package lists first.');

function packagesOf(
  { host, minion }: HostFunctionContext,
  options: PackageOptions & { saltenv?: string } = {},
): Packages {
  return new Packages(packageManagerOf(minion), host, options, { minion, env: options.saltenv ?? 'base' });
}

async function refreshed(
  context: HostFunctionContext,
  options: PackageOptions & { refresh: boolean },
): Promise<Packages> {
  const packages = packagesOf(context, options);
  if (options.refresh) await packages.manager.refresh(context.host, options);
  return packages;
}

function changesOf({ changes, failure }: Transaction): Dict {
  if (failure === undefined) return changes;
  throw new HostError(changes.size > 0 ? `${failure}\nChanged before the failure: ${str(changes)}` : failure);
}

/** Salt gives a bare value for one name, and a mapping for several. */
function oneOrMany(names: readonly string[], found: Dict): Value {
  const [first = ''] = names;
  return names.length > 1 || first.includes('*') ? found : (found.get(first) ?? '');
}

const shown = (versions: readonly string[], asList: boolean): Value => (asList ? [...versions] : versions.join());

function removal(summary: string, purge: boolean): HostFunction {
  return hostFunction({
    summary,
    parameters: { ...selection, ...packageOptions },
    async call(args, context) {
      const packages = packagesOf(context, args);
      const targets = await packages.removable(packages.wanted(args), purge);
      return targets.length === 0 ? {} : changesOf(await removePackages(context.host, packages, targets, purge));
    },
  });
}

function holding(summary: string, held: boolean): HostFunction {
  return hostFunction({
    summary,
    parameters: { name: selection.name, pkgs: selection.pkgs, sources },
    async call(args, context) {
      const packages = packagesOf(context);
      const reports = await setHolds(
        context.host,
        packages,
        packages.wanted(args).map(({ name }) => name),
        held,
      );
      return new Dict(reports.map(([name, report]) => [name, toDict(report)]));
    },
  });
}

const latestVersion = hostFunction({
  summary: 'Gives the version that each named package could be installed or upgraded to, or empty text.',
  parameters: {},
  rest: true,
  keywords: true,
  async call(_, context) {
    const args = readArguments({ refresh: refreshFirst(true), ...packageOptions }, context.keywords);
    const names = context.rest.map((name) => checkedName(str(name)));
    const newer = await (await refreshed(context, args)).newer(names);
    return oneOrMany(names, new Dict(names.map((name) => [name, newer.get(name) ?? ''])));
  },
});

export const packageFunctions: FunctionSet = {
  'pkg.version': hostFunction({
    summary: 'Gives the installed version of each named package, or empty text. A name may hold `*`.',
    parameters: {},
    rest: true,
    keywords: true,
    async call(_, context) {
      const { versions_as_list } = readArguments({ versions_as_list: asLists }, context.keywords);
      const [names, installed] = [context.rest.map(str), await packagesOf(context).installed()];
      const matches = names.flatMap((name) =>
        name.includes('*') ? [...installed.keys()].filter(globMatcher(name)) : name,
      );
      return oneOrMany(
        names,
        new Dict(matches.map((name) => [name, shown(installed.get(name) ?? [], versions_as_list)])),
      );
    },
  }),
  'pkg.list_pkgs': hostFunction({
    summary: 'Gives the version of every installed package.',
    parameters: {
      versions_as_list: asLists,
      removed: arg.flag.default(false, 'List the removed packages that have left files behind instead.'),
    },
    unsupported: ['purge_desired', 'attr'],
    async call({ versions_as_list, removed }, { host, minion }) {
      const listed = (await packageManagerOf(minion).inventory(host))[removed ? 'removed' : 'installed'];
      return new Dict(Array.from(listed, ([name, versions]) => [name, shown(versions, versions_as_list)]));
    },
  }),
  'pkg.version_cmp': dataFunction({
    summary: "Compares two versions by the rules of the host's package manager, and gives -1, 0 or 1.",
    parameters: {
      pkg1: arg.text.required('A version.'),
      pkg2: arg.text.required('Another version.'),
      ignore_epoch: arg.flag.default(false, 'Leave the epochs out of it.'),
    },
    call({ pkg1, pkg2, ignore_epoch }, { minion }) {
      const { compare } = packageManagerOf(minion);
      return ignore_epoch ? compare(withoutEpoch(pkg1), withoutEpoch(pkg2)) : compare(pkg1, pkg2);
    },
  }),
  'pkg.latest_version': latestVersion,
  'pkg.available_version': latestVersion,
  'pkg.upgrade_available': hostFunction({
    summary: 'Tells whether a package could be installed or upgraded.',
    parameters: { name: arg.text.required('The package.'), refresh: refreshFirst(true), ...packageOptions },
    call: async (args, context) => (await (await refreshed(context, args)).newer([checkedName(args.name)])).size > 0,
  }),
  'pkg.list_upgrades': hostFunction({
    summary: 'Gives the version that an upgrade would bring each package to.',
    parameters: { refresh: refreshFirst(true), ...packageOptions },
    async call(args, context) {
      const { manager } = await refreshed(context, args);
      return new Dict(await manager.upgrades(context.host, { ...args, dist_upgrade: args.dist_upgrade ?? true }));
    },
  }),
  'pkg.refresh_db': hostFunction({
    summary: 'Refreshes the package lists.',
    parameters: { cache_valid_time, ...otherOptions },
    unsupported: ['failhard'],
    call: (args, { host, minion }) => packageManagerOf(minion).refresh(host, args),
  }),
  'pkg.install': hostFunction({
    summary: 'Installs or upgrades packages, and gives the old and new version of each that changed.',
    parameters: {
      name: selection.name,
      refresh: refreshFirst(false),
      ...packageOptions,
      pkgs: selection.pkgs,
      version: selection.version,
      sources,
      saltenv: arg.text.optional('The environment that `salt://` sources come from.'),
    },
    unsupported: UNSUPPORTED_PACKAGE_ARGUMENTS,
    async call(args, context) {
      const packages = await refreshed(context, args);
      return changesOf(await installPackages(context.host, packages, packages.wanted(args)));
    },
  }),
  'pkg.upgrade': hostFunction({
    summary: 'Upgrades every package, and gives the old and new version of each that changed.',
    parameters: { refresh: refreshFirst(true), ...packageOptions },
    unsupported: UNSUPPORTED_PACKAGE_ARGUMENTS,
    call: async (args, context) => changesOf(await upgradePackages(context.host, await refreshed(context, args), [])),
  }),
  'pkg.remove': removal('Removes packages, and gives the old version of each.', false),
  'pkg.purge': removal('Removes packages together with their configuration files.', true),
  'pkg.hold': holding('Keeps packages at their installed version.', true),
  'pkg.unhold': holding('Lets held packages be upgraded again.', false),
};
