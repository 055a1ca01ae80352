import { arg, failed, HostError, pending, satisfied, stateFunction, type StateSet } from '@saltern/contracts';
import { normalName, Pip, pipInstallParameters, pipPlaceParameters, type PythonPackages } from '@saltern/host/pip';
import { operand } from '@saltern/host/process';
import { Dict, toValue } from '@saltern/python';
import { installed } from './installed.js';

const removed = stateFunction({
  summary: 'Removes a Python package with pip.',
  parameters: {
    name: operand.required('The package.'),
    ...pipPlaceParameters,
    log: pipInstallParameters.log,
    proxy: arg.any.optional('Has no effect, because nothing is downloaded.'),
    timeout: arg.any.optional('Has no effect, because nothing is downloaded.'),
  },
  unsupported: ['requirements'],
  others: 'rejected',
  async check({ name, log, bin_env, user, cwd }, { host }) {
    if (!/^[\w.-]+$/.test(name)) return failed('Give the name of the package alone, without a version or an address');
    const pip = new Pip(host, { bin_env, user, cwd });
    const isThere = async () => (await pip.packages()).has(normalName(name));
    if (!(await isThere())) return satisfied(`The Python package ${name} is not installed`);
    return pending({
      comment: `The Python package ${name} would be removed`,
      changes: {},
      async apply(writable) {
        const said = await pip.change(writable, ['uninstall', '--yes', ...(log ? [`--log=${log}`] : []), name]);
        // pip succeeds without removing a package that belongs to the system.
        if (await isThere())
          throw new HostError(`The Python package ${name} is still installed. pip said: ${said.trim()}`);
        return { result: true, comment: `Removed the Python package ${name}`, changes: new Dict([[name, 'Removed']]) };
      },
    });
  },
});

function versionChanges(before: PythonPackages, after: PythonPackages): Dict {
  const names = [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => before.get(name) !== after.get(name),
  );
  return new Dict(names.map((name) => [name, toValue({ old: before.get(name) ?? '', new: after.get(name) ?? '' })]));
}

const uptodate = stateFunction({
  summary: 'Upgrades every Python package that pip knows of.',
  parameters: { name: arg.text.required('Only a label.'), ...pipPlaceParameters },
  others: 'rejected',
  async check({ bin_env, user, cwd }, { host }) {
    const pip = new Pip(host, { bin_env, user, cwd });
    const names = [...(await pip.outdated()).keys()];
    if (names.length === 0) return satisfied('Every Python package is up to date');
    return pending({
      comment: `These Python packages would be upgraded: ${names.join(', ')}`,
      changes: {},
      async apply(writable) {
        const before = await pip.packages();
        await pip.change(writable, ['install', '--upgrade', '--', ...names]);
        const changes = versionChanges(before, await pip.packages());
        if (changes.size === 0) return { result: true, comment: `pip holds these back: ${names.join(', ')}` };
        // Salt nests the whole return of its upgrade function here.
        return {
          result: true,
          comment: 'Upgraded the Python packages',
          changes: { changes, result: true, comment: '' },
        };
      },
    });
  },
});

export const pipStates: StateSet = { 'pip.installed': installed, 'pip.removed': removed, 'pip.uptodate': uptodate };
