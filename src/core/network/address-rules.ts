import ipaddr from 'ipaddr.js';
import { inAnyRange, type Cidr } from './cidr.js';

/** `private` is any address that is not public unicast. An operator can allow those, but never a `forbidden` one. */
export type AddressClass = 'public' | 'private' | 'forbidden';

const ranges = (...texts: string[]): Cidr[] => texts.map((text) => ipaddr.parseCIDR(text));

const FORBIDDEN = ranges(
  // Clouds' metadata and credential services: most clouds, Tencent, Alibaba, Azure, Oracle, then those on IPv6.
  ...['169.254.169.0/24', '169.254.170.0/24', '169.254.0.23/32', '100.100.100.200/32', '168.63.129.16/32'],
  ...['192.0.0.192/32', '169.254.42.42/32', 'fd00:ec2::/32', 'fd20:ce::254/128', 'fd00:c1::a9fe:a9fe/128'],
  ...['fe80::a9fe:a9fe/128', 'fd00:a9fe:a9fe::1/128', 'fd00:42::42/128'],
);

/** IANA's special-purpose address registries, and multicast. */
const SPECIAL = ranges(
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.88.99.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24'],
  ...['224.0.0.0/3', '2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20'],
);
const UNICAST = ranges('0.0.0.0/0', '2000::/3');
const ENDS_IN_IPV4 = ranges('64:ff9b::/96', '64:ff9b:1::/48', '::/96', '::ffff:0:0:0/96');
const SIX_TO_FOUR = ranges('2002::/16');

/** Text that is not an IP address is classed as forbidden. */
export function classifyAddress(address: string): AddressClass {
  if (!ipaddr.isValid(address)) return 'forbidden';
  if (inAnyRange(address, FORBIDDEN) || inAnyRange(carriedIpv4(address) ?? address, FORBIDDEN)) return 'forbidden';
  return inAnyRange(address, UNICAST) && !inAnyRange(address, SPECIAL) ? 'public' : 'private';
}

export function isAddressAllowed(address: string, allowed: readonly Cidr[]): boolean {
  const kind = classifyAddress(address);
  return kind === 'public' || (kind === 'private' && inAnyRange(address, allowed));
}

/** The IPv4 address that a translator or tunnel would deliver to (RFC 6052, RFC 3056). */
function carriedIpv4(address: string): string | undefined {
  const bytes = ipaddr.parse(address).toByteArray();
  if (inAnyRange(address, ENDS_IN_IPV4)) return bytes.slice(12).join('.');
  return inAnyRange(address, SIX_TO_FOUR) ? bytes.slice(2, 6).join('.') : undefined;
}
