import { arg, hostFunction, type FunctionSet } from '@saltern/contracts';
import { Dict } from '@saltern/python';
import { IniFile } from '../edits/index.js';
import { anyPath, writeFile } from '../files/index.js';

const file_name = anyPath.required('The INI file.');
const section = arg.text.optional('The section. None stands for the options above all sections.');
const option = arg.text.required('The key.');
const separator = arg.text.default('=', 'What stands between a key and its value.');

export const iniFunctions: FunctionSet = {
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
};
