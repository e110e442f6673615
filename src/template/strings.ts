import { checkLength, fail } from './failure.ts';

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

export function trimEnds(value: string, cutset: string): string {
  const cut = new Set(cutset);
  const all = [...value];
  const start = all.findIndex((character) => !cut.has(character));
  return start < 0 ? '' : all.slice(start, all.findLastIndex((character) => !cut.has(character)) + 1).join('');
}

/** Go maps one character to one, so `ß` does not become `SS`. */
export function mapCase(value: string, convert: (text: string) => string): string {
  return value.replace(/[ -~]+|./gsu, (run) => (convert(run).length === run.length ? convert(run) : run));
}

export function join(parts: readonly string[], separator: string): string {
  checkLength(parts.length * separator.length);
  return parts.join(separator);
}

export function repeat(value: string, count: number): string {
  if (count < 0) fail('the count is negative');
  checkLength(value.length * count);
  return value === '' ? '' : value.repeat(count);
}

export function fromBase64(encoded: string): string {
  const joined = encoded.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && BASE64.test(joined) ? Buffer.from(joined, 'base64').toString() : '';
}

export function trimPrefix(value: string, prefix: string): string {
  return value.startsWith(prefix) ? value.slice(prefix.length) : value;
}

export function trimSuffix(value: string, suffix: string): string {
  return value.endsWith(suffix) ? value.slice(0, value.length - suffix.length) : value;
}

export function replace(value: string, old: string, next: string): string {
  return join(old === '' ? ['', ...value, ''] : value.split(old), next);
}
