import { arg, HostError, hostFunction, type FunctionSet } from '@saltern/contracts';
import { Dict } from '@saltern/python';
import * as settings from './index.js';

const parameter = arg.text.required('The kernel parameter.');
const value = arg.text.required('Its value.');
const zone = arg.text.required('A zone, such as Europe/Oslo.');
const locale = arg.text.required('A locale, such as en_US.UTF-8.');
const name = arg.text.required('The group of alternatives, such as editor.');
const path = arg.text.required('One of its programs.');

const sysctlFunctions: FunctionSet = {
  'sysctl.get': hostFunction({
    summary: 'Reads a kernel parameter.',
    parameters: { name: parameter },
    call(args) {
      const current = settings.kernelValue(args.name);
      if (current === undefined) throw new HostError(`The kernel has no parameter ${args.name}`);
      return current;
    },
  }),
  'sysctl.assign': hostFunction({
    summary: 'Sets a kernel parameter until the next boot.',
    parameters: { name: parameter, value },
    call: (args, { host }) =>
      settings.setKernelValue(host, args.name, args.value).then(() => new Dict([[args.name, args.value]])),
  }),
};

const clockFunctions: FunctionSet = {
  'timezone.get_zone': hostFunction({ summary: 'Returns the time zone.', parameters: {}, call: settings.currentZone }),
  'timezone.zone_compare': hostFunction({
    summary: 'Says whether the host is in a time zone.',
    parameters: { timezone: zone },
    call: ({ timezone }) => settings.isInZone(timezone),
  }),
  'timezone.set_zone': hostFunction({
    summary: 'Sets the time zone.',
    parameters: { timezone: zone },
    call: ({ timezone }, { host }) => settings.setZone(host, timezone).then(() => true),
  }),
  'timezone.get_hwclock': hostFunction({
    summary: 'Returns UTC or localtime, whichever the hardware clock keeps.',
    parameters: {},
    call: () => (settings.hardwareClockIsUtc() ? 'UTC' : 'localtime'),
  }),
};

const localeFunctions: FunctionSet = {
  'locale.get_locale': hostFunction({
    summary: "Returns the system's locale.",
    parameters: {},
    call: (_, { host }) => settings.systemLocale(host),
  }),
  'locale.list_avail': hostFunction({
    summary: 'Lists the locales that are available.',
    parameters: {},
    call: (_, { host }) => settings.availableLocales(host),
  }),
  'locale.avail': hostFunction({
    summary: 'Says whether a locale is available.',
    parameters: { locale },
    call: (args, { host }) => settings.isAvailable(host, args.locale),
  }),
};

const alternativesFunctions: FunctionSet = {
  'alternatives.show_current': hostFunction({
    summary: 'Returns the program that a group of alternatives points at, or False.',
    parameters: { name },
    call: (args) => settings.currentAlternative(args.name) ?? false,
  }),
  'alternatives.check_installed': hostFunction({
    summary: 'Says whether a group of alternatives points at a program.',
    parameters: { name, path },
    call: (args) => settings.currentAlternative(args.name) === args.path,
  }),
  'alternatives.check_exists': hostFunction({
    summary: 'Says whether a program is one of a group of alternatives.',
    parameters: { name, path },
    call: async (args, { host }) =>
      (await settings.describeAlternatives(host, args.name))?.paths.includes(args.path) ?? false,
  }),
  'alternatives.display': hostFunction({
    summary: 'Describes a group of alternatives.',
    parameters: { name },
    call: async (args, { host }) => (await settings.describeAlternatives(host, args.name))?.display ?? '',
  }),
};

export const settingFunctions: FunctionSet = {
  ...sysctlFunctions,
  ...clockFunctions,
  ...localeFunctions,
  ...alternativesFunctions,
};
