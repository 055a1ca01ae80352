import { hostname } from 'node:os';
import { arg, dataFunction, HostError, hostFunction, type FunctionSet, type HostFunction } from '@saltern/contracts';
import {
  addressBits,
  Dict,
  fnmatch,
  formatIpAddress,
  networkOf as boundsOf,
  parseIpAddress,
  toValue,
  type PlainRecord,
} from '@saltern/python';
import type { Address, Family, Interface } from '../network/interfaces.js';

// Loaded on first use: the address library would otherwise cost every run its start-up time.
const network = () => import('../network/interfaces.js');

const iface = arg.text.required('The interface.');
const chosenInterfaces = arg.texts.optional('Interfaces or wildcards, as a list or with commas.');
const cidr = arg.text.required('A network, such as 10.0.0.0/8.');

async function addresses(family?: Family, chosen?: readonly string[]): Promise<Address[]> {
  const patterns = chosen?.flatMap((each) => each.split(',')) ?? ['*'];
  const wanted = (name: string) => patterns.some((pattern) => fnmatch(name, pattern.trim()));
  const interfaces = (await network()).listInterfaces().filter(({ name }) => wanted(name));
  return interfaces.flatMap((each) => each.addresses).filter((each) => !family || each.family === family);
}

async function describe({ up, hwaddr, addresses: all }: Interface): Promise<PlainRecord> {
  const { broadcastOf, rangeOf } = await network();
  const inet = all
    .filter(({ family }) => family === 'IPv4')
    .map((each) => ({ address: each.address, netmask: each.netmask, broadcast: broadcastOf(each), label: each.label }));
  const inet6 = all
    .filter(({ family }) => family === 'IPv6')
    .map(({ address, cidr }) => {
      const scope = { loopback: 'host', linkLocal: 'link' }[rangeOf(address)] ?? 'global';
      return { address, prefixlen: cidr.split('/')[1], scope };
    });
  return { up, hwaddr, inet: inet.length > 0 ? inet : undefined, inet6: inet6.length > 0 ? inet6 : undefined };
}

async function named(name: string): Promise<Interface> {
  const all = (await network()).listInterfaces();
  const found = all.find((each) => each.name === name);
  if (!found) throw new HostError(`There is no interface ${name}, only ${all.map((each) => each.name).join(', ')}`);
  return found;
}

function addressLister(family: Family): HostFunction {
  return hostFunction({
    summary: `Lists the host's ${family} addresses, in order.`,
    parameters: {
      interface: chosenInterfaces,
      include_loopback: arg.flag.default(false, 'List loopback addresses too.'),
      cidr: arg.text.optional('List only those in this network.'),
      type: arg.choice('public', 'private').optional('List only these.'),
    },
    async call(args) {
      const { compareAddresses, isInNetwork, rangeOf } = await network();
      const keepsLoopback = args.include_loopback || args.interface?.includes('lo');
      const all = new Set((await addresses(family, args.interface)).map(({ address }) => address));
      return [...all]
        .filter((address) => keepsLoopback || rangeOf(address) !== 'loopback')
        .filter((address) => args.cidr === undefined || isInNetwork(address, args.cidr))
        .filter(
          (address) => !args.type || (args.type === 'public') === /^(unicast|carrierGradeNat)$/.test(rangeOf(address)),
        )
        .sort(compareAddresses);
    },
  });
}

function subnetLister(family: Family): HostFunction {
  return hostFunction({
    summary: `Lists the ${family} networks that the host is on.`,
    parameters: { interfaces: chosenInterfaces },
    async call({ interfaces }) {
      const { compareAddresses, networkOf, rangeOf } = await network();
      const outer = (await addresses(family, interfaces)).filter(({ address }) => rangeOf(address) !== 'loopback');
      return [...new Set(outer.map(networkOf))].sort(compareAddresses);
    },
  });
}

const hardwareAddress = hostFunction({
  summary: "Returns an interface's hardware address.",
  parameters: { iface },
  call: async (args) => (await named(args.iface)).hwaddr,
});

const calculateNetwork = dataFunction({
  summary: 'Returns the network that an address lies in.',
  parameters: {
    ip_addr: arg.text.required('The address, with or without a prefix.'),
    netmask: arg.text.optional('A netmask or the length of the prefix.'),
  },
  call({ ip_addr, netmask }) {
    const written = netmask === undefined ? ip_addr : `${ip_addr}/${netmask}`;
    const address = parseIpAddress(written);
    if (!address) throw new HostError(`'${written}' is not an IP address or a network`);
    const prefix = address.prefix ?? addressBits(address);
    return formatIpAddress({ ...address, value: boundsOf(address).first, prefix });
  },
});

export const networkFunctions: FunctionSet = {
  'network.calc_net': calculateNetwork,
  'network.ip_addrs': addressLister('IPv4'),
  'network.ipaddrs': addressLister('IPv4'),
  'network.ip_addrs6': addressLister('IPv6'),
  'network.ipaddrs6': addressLister('IPv6'),
  'network.subnets': subnetLister('IPv4'),
  'network.subnets6': subnetLister('IPv6'),
  'network.hw_addr': hardwareAddress,
  'network.hwaddr': hardwareAddress,
  'network.interfaces': hostFunction({
    summary: 'Describes every interface.',
    parameters: {},
    async call() {
      const described = new Dict();
      for (const each of (await network()).listInterfaces()) described.set(each.name, toValue(await describe(each)));
      return described;
    },
  }),
  'network.interface': hostFunction({
    summary: "Describes an interface's IPv4 addresses.",
    parameters: { iface },
    call: async (args) => (await describe(await named(args.iface))).inet ?? '',
  }),
  'network.interface_ip': hostFunction({
    summary: "Returns an interface's first IPv4 address.",
    parameters: { iface },
    call: async (args) => (await named(args.iface)).addresses.find(({ family }) => family === 'IPv4')?.address ?? '',
  }),
  'network.in_subnet': hostFunction({
    summary: 'Says whether the host has an address in a network. Loopback does not count.',
    parameters: { cidr },
    async call(args) {
      const { isInNetwork, rangeOf } = await network();
      return (await addresses()).some(
        ({ address }) => rangeOf(address) !== 'loopback' && isInNetwork(address, args.cidr),
      );
    },
  }),
  'network.ip_in_subnet': hostFunction({
    summary: 'Says whether an address is in a network.',
    parameters: { ip_addr: arg.text.required('The address.'), cidr },
    call: async (args) => (await network()).isInNetwork(args.ip_addr, args.cidr),
  }),
  'network.get_hostname': hostFunction({ summary: "Returns the host's name.", parameters: {}, call: () => hostname() }),
  'network.get_fqdn': hostFunction({
    summary: "Returns the host's fully qualified name.",
    parameters: {},
    call: (_, { host }) => host.grains.get('fqdn') ?? hostname(),
  }),
};
