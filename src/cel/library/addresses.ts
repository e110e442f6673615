import { once } from '../../api/kind.ts';
import { fail } from '../trouble.ts';
import { Opaque } from '../values.ts';
import { type Functions, forTypes } from './functions.ts';

/** An IP or a CIDR. Its identity is its canonical text. */
class Address extends Opaque<string> {
  readonly bits: bigint;
  readonly width: 32 | 128;
  readonly prefix: number;

  constructor(bits: bigint, width: 32 | 128, prefix?: number) {
    super(prefix === undefined ? 'IP' : 'CIDR', addressText(bits, width) + (prefix === undefined ? '' : `/${prefix}`));
    this.bits = bits;
    this.width = width;
    this.prefix = prefix ?? width;
  }
}

const OCTET = /^(?:0|[1-9]\d{0,2})$/;

/** The URL parser writes an IPv6 address in its canonical form. */
function canonical(ipv6: string): string | undefined {
  const url = `http://[${ipv6}]`;
  return /^[\da-f:.]{2,45}$/i.test(ipv6) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

function addressText(bits: bigint, width: number): string {
  const digits = bits.toString(16).padStart(width / 4, '0');
  return width === 32 ? Buffer.from(digits, 'hex').join('.') : (canonical(digits.replace(/.{4}(?!$)/g, '$&:')) ?? '');
}

/** Kubernetes takes no leading zeros, no zone, and no IPv4 address mapped into IPv6. */
function parseIp(text: string): Address | undefined {
  const octets = text.split('.');
  if (octets.length === 4 && octets.every((octet) => OCTET.test(octet) && Number(octet) <= 255))
    return new Address(BigInt(Buffer.from(octets.map(Number)).readUInt32BE()), 32);
  const [head, tail = []] =
    canonical(text)
      ?.split('::')
      .map((half) => half.split(':').filter(Boolean)) ?? [];
  if (!head) return undefined;
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  const bits = BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
  return bits >> 32n === 0xffffn ? undefined : new Address(bits, 128);
}

function parseCidr(text: string): Address | undefined {
  const [start = '', prefix = '', ...rest] = text.split('/');
  const first = parseIp(start);
  const isValid = first && rest.length === 0 && OCTET.test(prefix) && Number(prefix) <= first.width;
  return isValid ? new Address(first.bits, first.width, Number(prefix)) : undefined;
}

function ip(value: string | Address): Address {
  return typeof value === 'string' ? (parseIp(value) ?? fail('the text is not an IP address')) : value;
}

function cidr(value: string | Address): Address {
  return typeof value === 'string' ? (parseCidr(value) ?? fail('the text is not a CIDR')) : value;
}

function masked(bits: bigint, { width, prefix }: Address): bigint {
  return (bits >> BigInt(width - prefix)) << BigInt(width - prefix);
}

function contains(network: Address, other: Address): boolean {
  return (
    network.width === other.width &&
    network.prefix <= other.prefix &&
    masked(network.bits, network) === masked(other.bits, network)
  );
}

function isIn(networks: string): (address: Address) => boolean {
  const parsed = once(() => networks.split(' ').map(cidr));
  return (address) => parsed().some((network) => contains(network, address));
}

const UNSPECIFIED = '0.0.0.0/32 ::/128';
const LOOPBACK = '127.0.0.0/8 ::1/128';
const LINK_LOCAL = '169.254.0.0/16 fe80::/10';
const NOT_GLOBAL = `${UNSPECIFIED} ${LOOPBACK} ${LINK_LOCAL} 224.0.0.0/4 ff00::/8 255.255.255.255/32`;

export function addressFunctions(): Functions {
  const isSpecial = isIn(NOT_GLOBAL);
  return {
    'isIP(string): bool': (text: string) => parseIp(text) !== undefined,
    'ip(string): IP': ip,
    'ip::isCanonical(string): bool': (text: string) => ip(text).identity === text,
    'IP.family(): int': ({ width }: Address) => (width === 32 ? 4n : 6n),
    'IP.isUnspecified(): bool': isIn(UNSPECIFIED),
    'IP.isLoopback(): bool': isIn(LOOPBACK),
    'IP.isLinkLocalUnicast(): bool': isIn(LINK_LOCAL),
    'IP.isLinkLocalMulticast(): bool': ({ identity }: Address) => /^(?:224\.0\.0\.|ff.2:)/.test(identity),
    'IP.isGlobalUnicast(): bool': (address: Address) => !isSpecial(address),
    'isCIDR(string): bool': (text: string) => parseCidr(text) !== undefined,
    'cidr(string): CIDR': cidr,
    'CIDR.ip(): IP': ({ bits, width }: Address) => new Address(bits, width),
    'CIDR.prefixLength(): int': ({ prefix }: Address) => BigInt(prefix),
    'CIDR.masked(): CIDR': (network: Address) =>
      new Address(masked(network.bits, network), network.width, network.prefix),
    ...forTypes('IP string', 'CIDR.containsIP(T): bool', (network: Address, other: string | Address) =>
      contains(network, ip(other)),
    ),
    ...forTypes('CIDR string', 'CIDR.containsCIDR(T): bool', (network: Address, other: string | Address) =>
      contains(network, cidr(other)),
    ),
    ...forTypes('IP CIDR', 'string(T): string', ({ identity }: Address) => identity),
  };
}
