import { arg, HostError, pending, satisfied, stateFunction, type StateSet } from '@saltern/contracts';
import { isFile } from '@saltern/host/files';
import {
  activeSwaps,
  devicePath,
  Fstab,
  mountAt,
  mountEntry,
  renameDevice,
  switchSwapOn,
  trimSlashes,
  unmount,
} from '@saltern/host/mounts';
import { operand } from '@saltern/host/process';
import { recording } from '../recording.js';
import { mounted } from './mounted.js';
import {
  config,
  deviceArgument,
  editTable,
  identifyingFields,
  matchOn,
  mountPoint,
  neededEdit,
  optionList,
} from './table.js';

const isListed = (path: string, name: string, device?: string) =>
  isFile(path) && new Fstab(path).without(name, device) !== undefined;

const unmounted = stateFunction({
  summary: 'Unmounts a file system.',
  parameters: {
    name: mountPoint.required('The mount point.'),
    device: deviceArgument.optional('Remove the entry only if it is for this device.'),
    config,
    persist: arg.flag.default(false, 'Remove its entry from the table too.'),
    user: arg.text.optional('Unmount as this user.'),
  },
  others: 'ignored',
  check({ name, device, config, persist, user }) {
    const isMounted = mountAt(name) !== undefined;
    const purges = persist && isListed(config, name, device);
    if (!isMounted && !purges) return satisfied(`Nothing is mounted at ${name}`);
    const summary = [isMounted && 'unmounted', purges && `removed from ${config}`].filter(Boolean).join(' and ');
    return pending({
      comment: `${name} would be ${summary}`,
      changes: {},
      apply: (host) =>
        recording(async (changes) => {
          if (isMounted) await unmount(host, name, user);
          changes.umount = isMounted || undefined;
          if (purges) await editTable(host, config, (table) => table.without(name, device));
          changes.persist = purges ? 'purged' : undefined;
          return `${name} was ${summary}`;
        }),
    });
  },
});

const swap = stateFunction({
  summary: 'Switches a swap area on.',
  parameters: {
    name: deviceArgument.required('The device or file, which mkswap has prepared.'),
    persist: arg.flag.default(true, 'Keep an entry for it in the table.'),
    config,
  },
  others: 'rejected',
  async check({ name, persist, config }, { host }) {
    const path = (await devicePath(host, name)) ?? name;
    const isOff = !activeSwaps().has(path);
    const entry = { device: name, name: 'none', fstype: 'swap', opts: 'defaults', dump: '0', pass_num: '0' };
    // An entry that is there keeps its own options, such as a priority.
    const edit =
      persist &&
      new Fstab(config).matching(entry, ['device', 'fstype']).length === 0 &&
      neededEdit(config, entry, ['device']);
    if (!isOff && !edit) return satisfied(`The swap area ${name} is on`);
    const summary = [isOff && 'switched on', edit && `written to ${config}`].filter(Boolean).join(' and ');
    return pending({
      comment: `The swap area ${name} would be ${summary}`,
      changes: {},
      apply: (writable) =>
        recording(async (changes) => {
          if (isOff) {
            await switchSwapOn(writable, path);
            if (!activeSwaps().has(path)) throw new HostError(`swapon succeeded, but the kernel does not list ${path}`);
            Object.assign(changes, activeSwaps().get(path));
          }
          if (edit) await editTable(writable, config, (table) => table.with(entry, ['device']));
          changes.persist = edit || undefined;
          return `The swap area ${name} was ${summary}`;
        }),
    });
  },
});

const entryParameters = {
  name: deviceArgument.required('The device.'),
  fs_file: deviceArgument.required('The mount point.'),
  mount_by: arg.choice('device', 'label', 'uuid', 'partlabel', 'partuuid').optional('How the entry names the device.'),
  config,
};

const fstabPresent = stateFunction({
  summary: 'Keeps an entry in fstab.',
  parameters: {
    ...entryParameters,
    fs_vfstype: operand.required('The type of file system.'),
    fs_mntops: optionList.default(['defaults'], 'The mount options.'),
    fs_freq: arg.integer.default(0, 'The fifth field of the entry.'),
    fs_passno: arg.integer.default(0, 'Its turn in the check at boot. 0 for none.'),
    mount: arg.flag.default(true, 'Mount it when the entry is first added.'),
    match_on: matchOn,
    not_change: arg.flag.default(false, 'Leave an existing entry as it is.'),
    fs_mount: arg.any.optional('Has no effect on Linux.'),
  },
  others: 'rejected',
  async check(wanted, { host }) {
    const { config, mount_by, fs_vfstype: fstype } = wanted;
    const name = trimSlashes(wanted.fs_file);
    const device = mount_by ? await renameDevice(host, wanted.name, mount_by) : wanted.name;
    const numbers = { dump: String(wanted.fs_freq), pass_num: String(wanted.fs_passno) };
    const entry = { device, name, fstype, opts: wanted.fs_mntops.join() || 'defaults', ...numbers };
    const fields = identifyingFields(entry, wanted.match_on);
    const edit = neededEdit(config, entry, fields);
    if (!edit || (edit === 'update' && wanted.not_change)) return satisfied(`${config} has an entry for ${name}`);
    return pending({
      comment: `The entry for ${name} would be written to ${config}`,
      changes: {},
      apply: (writable) =>
        recording(async (changes) => {
          await editTable(writable, config, (table) => table.with(entry, fields));
          changes.persist = edit === 'new' ? 'new' : 'change';
          if (edit === 'new' && wanted.mount && fstype !== 'swap' && !mountAt(name)) await mountEntry(writable, entry);
          return `Wrote the entry for ${name} to ${config}`;
        }),
    });
  },
});

const fstabAbsent = stateFunction({
  summary: 'Removes an entry from fstab, and unmounts nothing.',
  parameters: entryParameters,
  others: 'rejected',
  async check({ config, mount_by, ...wanted }, { host }) {
    const name = trimSlashes(wanted.fs_file);
    const device = mount_by && isListed(config, name) ? await renameDevice(host, wanted.name, mount_by) : wanted.name;
    if (!isListed(config, name, device)) return satisfied(`${config} has no entry for ${device} on ${name}`);
    return pending({
      comment: `The entry for ${name} would be removed from ${config}`,
      changes: {},
      async apply(writable) {
        await editTable(writable, config, (table) => table.without(name, device));
        return {
          result: true,
          comment: `Removed the entry for ${name} from ${config}`,
          changes: { persist: 'removed' },
        };
      },
    });
  },
});

export const mountStates: StateSet = {
  'mount.mounted': mounted,
  'mount.unmounted': unmounted,
  'mount.swap': swap,
  'mount.fstab_present': fstabPresent,
  'mount.fstab_absent': fstabAbsent,
};
