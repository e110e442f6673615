import { isCidr, isIpv4, isIpv6 } from '../schema/formats.ts';
import { type Check, text } from './checks.ts';

const LOCAL = ['0.0.0.0/32', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/24', '::/127', 'fe80::/10', 'ff02::/16'];

export function familyOf(address: string): 'IPv4' | 'IPv6' | undefined {
  if (isIpv4(address)) return 'IPv4';
  if (!isIpv6(address)) return undefined;
  return /^::ffff:[\d.]+$/i.test(address) && address.includes('.') ? 'IPv4' : 'IPv6';
}

/** Kubernetes reads a number with leading zeros as decimal, and Node refuses it. */
function forNode(address: string): [string, 'ipv4' | 'ipv6'] {
  return isIpv4(address) ? [address.split('.').map(Number).join('.'), 'ipv4'] : [address, 'ipv6'];
}

/** Both must be valid. */
export function isInNetwork(address: string, cidr: string): boolean {
  // Loading it takes longer than checking an app, and few apps hold an address.
  const network = new (process.getBuiltinModule('node:net').BlockList)();
  const [start = '', bits] = cidr.split('/');
  const [first, family] = forNode(start);
  network.addSubnet(first, Number(bits), family);
  return network.check(...forNode(address));
}

export const IP: Check = text((it) => familyOf(it) !== undefined, 'be an IP address such as 192.0.2.7');
export const CIDR: Check = text(isCidr, 'be a network such as 10.0.0.0/8 or 192.0.2.7/32');

export const REACHABLE_IP: Check = (field) => {
  if (!familyOf(field.text)) IP(field);
  else if (LOCAL.some((cidr) => isInNetwork(field.text, cidr)))
    field.must('not be a loopback, link-local or zero address');
};
