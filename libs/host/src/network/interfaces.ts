import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { readSystemFile } from '../grains/index.js';

export type Family = 'IPv4' | 'IPv6';

export interface Address {
  readonly family: Family;
  readonly address: string;
  readonly netmask: string;
  readonly cidr: string;
  /** The interface's name, or that of its alias, such as `eth0:1`. */
  readonly label: string;
}

export interface Interface {
  readonly name: string;
  readonly up: boolean;
  readonly hwaddr: string;
  readonly addresses: readonly Address[];
}

const IFF_UP = 1;

/** Node lists only the interfaces that are up and have an address, so the names come from the kernel's own list. */
export function listInterfaces(): Interface[] {
  const labelled = Object.entries(networkInterfaces());
  const names = Array.from(
    (readSystemFile('/proc/net/dev') ?? '').matchAll(/^\s*([^\s:]+):/gm),
    ([, name = '']) => name,
  );
  return names.map((name) => {
    const addresses = labelled
      .filter(([label]) => label.split(':')[0] === name)
      .flatMap(([label, entries = []]) => entries.map((entry) => ({ ...entry, cidr: entry.cidr ?? '', label })));
    const attribute = (file: string) => readSystemFile(`/sys/class/net/${name}/${file}`)?.trim();
    const up = addresses.length > 0 || (Number(attribute('flags')) & IFF_UP) !== 0;
    return { name, up, hwaddr: attribute('address') ?? '', addresses };
  });
}

/** The same order as that of the numbers. */
export function compareAddresses(left: string, right: string): number {
  const bytes = (address: string) => Buffer.from(ipaddr.parse(address.replace(/\/.*/, '')).toByteArray());
  return Buffer.compare(bytes(left), bytes(right));
}

/** False if either is malformed, as in Salt. A bare address stands for a network of one. */
export function isInNetwork(address: string, network: string): boolean {
  if (!ipaddr.isValid(address) || !(ipaddr.isValidCIDR(network) || ipaddr.isValid(network))) return false;
  const ours = ipaddr.parse(address);
  const [base, bits] = ipaddr.parseCIDR(
    network.includes('/') ? network : `${network}/${network.includes(':') ? 128 : 32}`,
  );
  return ours.kind() === base.kind() && ours.match(base, bits);
}

export function networkOf({ family, cidr }: Address): string {
  return `${ipaddr[family].networkAddressFromCIDR(cidr).toString()}/${cidr.split('/')[1]}`;
}

export function broadcastOf({ cidr }: Address): string | null {
  const hasNone = Number(cidr.split('/')[1]) > 30 || rangeOf(cidr.split('/')[0] ?? '') === 'loopback';
  return hasNone ? null : ipaddr.IPv4.broadcastAddressFromCIDR(cidr).toString();
}

/** `loopback`, `linkLocal`, `private`, `unicast` and so on. */
export function rangeOf(address: string): string {
  return ipaddr.parse(address).range();
}
