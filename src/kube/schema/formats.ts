const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const UUID = /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

function isDate(text: string): boolean {
  const [, year, month, day] = DATE.exec(text) ?? [];
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  return date.getUTCMonth() === Number(month) - 1;
}

/** RFC 3339. */
export function isTimestamp(text: string): boolean {
  return isDate(text.slice(0, 10)) && text[10] === 'T' && TIME.test(text.slice(11));
}

/** Go's decoder skips line breaks and insists on padding. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

export function isIpv4(text: string): boolean {
  return IPV4.test(text) && text.split('.').every((part) => Number(part) <= 255);
}

export function isIpv6(text: string): boolean {
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
}

export function isCidr(text: string): boolean {
  const [address = '', bits = '', ...rest] = text.split('/');
  if (rest.length > 0 || !/^\d+$/.test(bits)) return false;
  return isIpv4(address) ? Number(bits) <= 32 : isIpv6(address) && Number(bits) <= 128;
}

export interface Format {
  readonly description: string;
  readonly accepts: (text: string) => boolean;
}

/** The string formats of a CRD that are checked. Any other passes. */
export function stringFormat(name: string): Format | undefined {
  switch (name.replaceAll('-', '')) {
    case 'byte':
      return { description: 'base64', accepts: (text) => text !== '' && isBase64(text) };
    case 'date':
      return { description: 'a date such as 2030-01-31', accepts: isDate };
    case 'datetime':
      return { description: 'a time such as 2030-01-31T09:00:00Z', accepts: (text) => isTimestamp(text.toUpperCase()) };
    case 'uuid':
      return { description: 'a UUID', accepts: (text) => UUID.test(text) };
    case 'ipv4':
      return {
        description: 'an IPv4 address',
        accepts: (text) => isIpv4(text) || (text.includes('.') && isIpv6(text)),
      };
    case 'ipv6':
      return { description: 'an IPv6 address', accepts: isIpv6 };
    case 'cidr':
      return { description: 'a network such as 10.0.0.0/8', accepts: isCidr };
    default:
      return undefined;
  }
}
