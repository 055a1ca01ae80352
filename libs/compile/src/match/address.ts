import { sequenceOf, str } from '@saltern/python';
import ipaddr from 'ipaddr.js';
import type { HostTest } from './types.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Tests the `ipv4` or `ipv6` grain against an address or a network. Gives nothing for text that is neither. */
export function addressTest(expression: string): HostTest | undefined {
  const [written = '', mask, extra] = expression.split('/');
  const network = parseAddress(written);
  if (!network || extra !== undefined) return undefined;
  const bits = prefixLength(network, mask);
  if (bits === undefined || hasHostBits(network, bits)) return undefined;
  return ({ grains }) => {
    const listed = grains.get(network.kind()) ?? [];
    const addresses = (sequenceOf(listed) ?? [listed]).map((each) => parseAddress(str(each)));
    return addresses.some((address) => address?.kind() === network.kind() && address.match(network, bits));
  };
}

function parseAddress(text: string): Address | undefined {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text) ? ipaddr.parse(text) : undefined;
}

function prefixLength(network: Address, mask: string | undefined): number | undefined {
  const longest = network.toByteArray().length * 8;
  if (mask === undefined) return longest;
  if (/^\d+$/.test(mask)) return Number(mask) <= longest ? Number(mask) : undefined;
  if (network.kind() !== 'ipv4' || !ipaddr.IPv4.isValidFourPartDecimal(mask)) return undefined;
  return ipaddr.IPv4.parse(mask).prefixLengthFromSubnetMask() ?? undefined;
}

/** Python does not take `10.0.0.1/8` for a network. */
function hasHostBits(network: Address, bits: number): boolean {
  return network.toByteArray().some((byte, index) => (byte & (0xff >> Math.min(8, Math.max(0, bits - index * 8)))) > 0);
}
