import { BlockList, isIP } from 'node:net';
import { type FunctionTable, fixed, text } from '../../../template/signature.ts';

const PRIVATE = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'];

function familyOf(address: string): 'ipv4' | 'ipv6' | undefined {
  // Node accepts a zone, as in `fe80::1%eth0`, and Go does not.
  const version = address.length > 64 || address.includes('%') ? 0 : isIP(address);
  if (version === 0) return undefined;
  return version === 4 ? 'ipv4' : 'ipv6';
}

function contains(cidr: string, address: string): boolean {
  const [, network = '', bits] = /^([^/]+)\/(\d{1,3})$/.exec(cidr) ?? [];
  const [networkFamily, family] = [familyOf(network), familyOf(address)];
  if (!networkFamily || !family || Number(bits) > (networkFamily === 'ipv4' ? 32 : 128)) return false;
  const block = new BlockList();
  block.addSubnet(network, Number(bits), networkFamily);
  return !(networkFamily === 'ipv6' && family === 'ipv4') && block.check(address, family);
}

export function addressFunctions(): FunctionTable {
  return {
    cidrContains: fixed([text, text], contains),
    ipValid: fixed([text], (address) => familyOf(address) !== undefined),
    ipIsPrivate: fixed([text], (address) => PRIVATE.some((cidr) => contains(cidr, address))),
  };
}
