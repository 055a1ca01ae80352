import { arg, hostFunction, type FunctionSet } from '@saltern/contracts';
import { Dict } from '@saltern/python';
import { AliasesFile, HostsFile, IniFile } from '../../edits/index.js';
import { anyPath, writeFile } from '../../files/index.js';

const file_name = anyPath.required('The INI file.');
const section = arg.text.optional('The section. None stands for the options above all sections.');
const option = arg.text.required('The key.');
const separator = arg.text.default('=', 'What stands between a key and its value.');
const pair = { ip: arg.text.required('The address.'), alias: arg.text.required('The host name.') };

const editingHosts = (summary: string, edit: (file: HostsFile, ip: string, alias: string) => void) =>
  hostFunction({
    summary,
    parameters: pair,
    async call({ ip, alias }, { host, minion }) {
      const file = new HostsFile(minion.config);
      const before = file.namesOf(ip).join(' ');
      edit(file, ip, alias);
      if (file.namesOf(ip).join(' ') !== before) await file.save(host);
      return true;
    },
  });

export const settingsFileFunctions: FunctionSet = {
  'ini.get_option': hostFunction({
    summary: 'The value of an option in an INI file, or None.',
    parameters: { file_name, section, option, separator },
    call: (args) => new IniFile(args.file_name, args.separator).options(args.section).get(args.option) ?? null,
  }),
  'ini.get_section': hostFunction({
    summary: 'The options of a section of an INI file.',
    parameters: { file_name, section, separator },
    call: (args) => new IniFile(args.file_name, args.separator).options(args.section),
  }),
  'ini.get_ini': hostFunction({
    summary: 'Every option and section of an INI file.',
    parameters: { file_name, separator },
    call(args) {
      const file = new IniFile(args.file_name, args.separator);
      return new Dict([...file.options(), ...file.sectionNames().map((name) => [name, file.options(name)] as const)]);
    },
  }),
  'ini.set_option': hostFunction({
    summary: 'Sets options in an INI file, and returns what changed.',
    parameters: { file_name, sections: arg.dict.required('Sections with their options.'), separator },
    unsupported: ['encoding', 'no_spaces'],
    async call(args, { host }) {
      const file = new IniFile(args.file_name, args.separator);
      const changes = file.update(args.sections);
      if (changes.size > 0) await writeFile(host, file.path, file.text());
      return changes;
    },
  }),
  'hosts.get_ip': hostFunction({
    summary: "The first address that the hosts file gives a name, or ''.",
    parameters: { host: pair.alias },
    call: (args, { minion }) =>
      [...new HostsFile(minion.config).entries()].find(([, { names }]) => names.includes(args.host))?.[0] ?? '',
  }),
  'hosts.get_alias': hostFunction({
    summary: 'The names that the hosts file gives an address.',
    parameters: { ip: pair.ip },
    call: ({ ip }, { minion }) => new HostsFile(minion.config).namesOf(ip),
  }),
  'hosts.has_pair': hostFunction({
    summary: 'Whether the hosts file gives an address these names.',
    parameters: { ip: pair.ip, alias: arg.texts.required('A name, or a list of them.') },
    call: ({ ip, alias }, { minion }) => alias.every((name) => new HostsFile(minion.config).namesOf(ip).includes(name)),
  }),
  'hosts.add_host': editingHosts('Adds a name to an address in the hosts file.', (file, ip, alias) =>
    file.add(ip, alias),
  ),
  'hosts.rm_host': editingHosts('Takes a name off an address in the hosts file.', (file, ip, alias) =>
    file.remove(ip, alias),
  ),
  'hosts.set_host': editingHosts('Gives an address exactly these names, separated by spaces.', (file, ip, alias) =>
    file.set(ip, alias.match(/\S+/g) ?? []),
  ),
  'aliases.list_aliases': hostFunction({
    summary: 'Every mail alias, with its target.',
    parameters: {},
    call: (_, { minion }) => new Dict(new AliasesFile(minion.config).targets()),
  }),
  'aliases.get_target': hostFunction({
    summary: "The target of a mail alias, or ''.",
    parameters: { alias: arg.text.required('The alias.') },
    call: ({ alias }, { minion }) => new AliasesFile(minion.config).targets().get(alias) ?? '',
  }),
};
