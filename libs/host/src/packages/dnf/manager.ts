import { HostError, type Fact, type Host, type WritableHost } from '@saltern/contracts';
import { failureOf, queryChecked } from '../../process/index.js';
import type { PackageManager, Target } from '../manager.js';
import type { PackageOptions } from '../parameters.js';
import { runPackageProgram } from '../program.js';
import { compareRpm } from '../versions.js';
import { PACKAGE_FORMAT, rpmDatabase, versionsByName, withoutOwnArchitecture } from './database.js';

const ARCHITECTURE = /\.(i[3-6]86|x86_64|aarch64|armv7hl|ppc64le|s390x|riscv64|noarch)$/;
const UPDATES_AVAILABLE = 100;

function flagsOf(options: PackageOptions): string[] {
  const only = options.fromrepo || options.repo;
  const [disabled = [], enabled = []] = only ? [['*'], [only]] : [options.disablerepo, options.enablerepo];
  return [
    ...disabled.map((repository) => `--disablerepo=${repository}`),
    ...enabled.map((repository) => `--enablerepo=${repository}`),
    ...(options.disableexcludes ? [`--disableexcludes=${options.disableexcludes}`] : []),
    ...(options.setopt ?? []).flatMap((settings) => settings.split(/,(?=[^,]*=)/)).map((each) => `--setopt=${each}`),
    ...(options.skip_verify ? ['--nogpgcheck'] : []),
  ];
}

/** dnf 4 and 5 disagree on `--`, so it is left out. Names are checked when they are read, and none starts with a dash. */
function dnfCommand(args: readonly string[], options: PackageOptions): string[] {
  return ['dnf', '--quiet', '--assumeyes', ...flagsOf(options), ...args];
}

async function runDnf(host: WritableHost, args: readonly string[], options: PackageOptions): Promise<void> {
  const argv = dnfCommand(args, options);
  await runPackageProgram(host, { argv, env: options.env, timeoutSeconds: options.timeout });
}

async function repoquery(host: Host, args: readonly string[], options: PackageOptions): Promise<Map<string, string[]>> {
  const argv = dnfCommand(['repoquery', '--queryformat', PACKAGE_FORMAT, ...args], options);
  return versionsByName(host, (await queryChecked(host, { argv, env: options.env })).stdout);
}

/** rpm's order is name, version, architecture. */
function specOf({ name, version, file }: Target): string {
  if (file || !version) return file ?? name;
  return `${name.replace(ARCHITECTURE, '')}-${version}${ARCHITECTURE.exec(name)?.[0] ?? ''}`;
}

const versionLocks: Fact<ReadonlySet<string>> = {
  async read(host) {
    // Without the versionlock plugin this fails, and nothing is held.
    const { stdout } = await host.query({ argv: ['dnf', '--quiet', 'versionlock', 'list'] });
    const locks = stdout.matchAll(/^(?:Package name: (\S+)|([^\s!]+)-\d+:\S+)$/gm);
    return new Set(Array.from(locks, ([, dnf5, dnf4]) => dnf5 ?? dnf4 ?? ''));
  },
};

export const dnf: PackageManager = {
  name: 'dnf',
  fileSuffix: '.rpm',
  normalize: withoutOwnArchitecture,
  compare: compareRpm,
  inventory: (host) => host.know(rpmDatabase),
  holds: (host) => host.know(versionLocks),

  async providers(host, name) {
    const argv = ['rpm', '--query', `--queryformat=${PACKAGE_FORMAT}`, '--whatprovides', '--', name];
    return [...versionsByName(host, (await host.query({ argv })).stdout).keys()];
  },

  async offers(host, names, options) {
    const found = names.length > 0 ? await repoquery(host, ['--available', ...names], options) : [];
    return new Map(Array.from(found, ([name, all]) => [name, { candidate: all.at(-1), versions: all.toReversed() }]));
  },

  async upgrades(host, options) {
    const { installed } = await host.know(rpmDatabase);
    const found = [...(await repoquery(host, ['--upgrades'], options))].filter(([name]) => installed.has(name));
    return new Map(found.map(([name, versions]) => [name, versions.at(-1) ?? '']));
  },

  async describeFile(host, file) {
    const argv = ['rpm', '--query', '--package', '--nosignature', `--queryformat=${PACKAGE_FORMAT}`, '--', file];
    const [[name, [version = '']] = ['', []]] = versionsByName(host, (await queryChecked(host, { argv })).stdout);
    return { name, version, file };
  },

  /** True if there are updates, and otherwise None. */
  async refresh(host, options) {
    await runDnf(host, ['clean', 'expire-cache'], options);
    const command = { argv: dnfCommand(['check-update'], options), env: options.env };
    const result = await host.run(command);
    if (result.exitCode === UPDATES_AVAILABLE) return true;
    if (result.exitCode !== 0) throw new HostError(failureOf(command, result));
    return null;
  },

  // Given an exact version, `dnf install` moves up or down to it.
  async install(host, targets, options) {
    const { installed } = await host.know(rpmDatabase);
    const isThere = ({ name, version }: Target): boolean =>
      installed.get(name)?.some((each) => !version || compareRpm(each, version) === 0) ?? false;
    const [again, fresh] = [targets.filter(isThere), targets.filter((target) => !isThere(target))];
    if (fresh.length > 0) await runDnf(host, ['install', ...fresh.map(specOf)], options);
    if (again.length > 0)
      await runDnf(host, [options.reinstall ? 'reinstall' : 'upgrade', ...again.map(specOf)], options);
  },

  remove: (host, targets, _purge, options) => runDnf(host, ['remove', ...targets.map(specOf)], options),
  upgrade: (host, names, options) => runDnf(host, ['upgrade', ...names], options),
  setHold: (host, names, held) => runDnf(host, ['versionlock', held ? 'add' : 'delete', ...names], {}),
};
