import type { RE2JS } from 're2js';
import { goPattern } from '../../kube/schema/pattern.ts';
import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import { type List, weightOf } from '../values.ts';
import type { Functions } from './functions.ts';

/** CEL counts code points, which differ from JavaScript's units only in text that has these. */
const SURROGATE = /[\ud800-\udfff]/;

function size(this: Meter, text: string): bigint {
  if (!SURROGATE.test(text)) return BigInt(text.length);
  this.work(text.length);
  return BigInt([...text].length);
}

function substring(this: Meter, text: string, start: bigint, end = size.call(this, text)): string {
  if (start < 0n || start > end || end > size.call(this, text)) fail('an index is out of range');
  const range = [Number(start), Number(end)];
  return SURROGATE.test(text) ? [...text].slice(...range).join('') : text.slice(...range);
}

function searching(method: 'indexOf' | 'lastIndexOf'): Functions {
  function search(this: Meter, text: string, part: string, from?: bigint): bigint {
    if (method === 'lastIndexOf') this.work((text.length * part.length) / 64);
    const length = size.call(this, text);
    const start = from === undefined ? undefined : substring.call(this, text, 0n, from > length ? length : from).length;
    if (from !== undefined && from >= length && part !== '') return -1n;
    const found = text[method](part, start);
    return found < 0 ? -1n : size.call(this, text.slice(0, found));
  }
  return { [`string.${method}(string): int`]: search, [`string.${method}(string, int): int`]: search };
}

const WORK_TO_COMPILE = 100;
const paidFor = new WeakSet<RE2JS>();

function patternFor(text: string, source: string, meter: Meter): RE2JS {
  const pattern = goPattern(source);
  if (!pattern) {
    meter.work(source.length);
    fail('the regular expression is not valid RE2');
  }
  const compiling = paidFor.has(pattern) ? 0 : WORK_TO_COMPILE;
  paidFor.add(pattern);
  meter.work((compiling + weightOf(text)) * pattern.programSize());
  return pattern;
}

function matches(this: Meter, text: string, source: string): boolean {
  return patternFor(text, source, this).test(text);
}

function findAll(this: Meter, text: string, source: string, limit = -1n): string[] {
  const matcher = patternFor(text, source, this).matcher(text);
  const found: string[] = [];
  let end = -1;
  while (BigInt(found.length) !== limit && matcher.find()) {
    // Each search may read the rest of the text.
    this.work(weightOf(text));
    // Go passes over an empty match that touches the one before.
    if (matcher.end() !== end) found.push(matcher.group() ?? '');
    end = matcher.end();
  }
  return found;
}

function join(this: Meter, parts: List, separator = ''): string {
  this.work(weightOf(parts) + parts.length * weightOf(separator));
  return parts.every((part) => typeof part === 'string')
    ? parts.join(separator)
    : fail('join() takes a list of strings');
}

/** With a limit, the last part is all that is left. */
function limited(parts: string[], separator: string, limit: bigint): string[] {
  if (limit < 0n || limit >= parts.length) return parts;
  return limit === 0n ? [] : [...parts.slice(0, Number(limit) - 1), parts.slice(Number(limit) - 1).join(separator)];
}

function split(this: Meter, text: string, separator: string, limit = -1n): string[] {
  this.work(text.length / (1 + separator.length));
  return limited(separator === '' ? [...text] : text.split(separator), separator, limit);
}

function replace(this: Meter, ...[text, old, replacement, limit = -1n]: [string, string, string, bigint?]): string {
  const parts = old === '' ? ['', ...split.call(this, text, ''), ''] : split.call(this, text, old);
  return join.call(this, limited(parts, old, limit < 0n ? limit : limit + 1n), replacement);
}

const QUOTED: Readonly<Record<string, string>> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
  '\\': '\\',
  '"': '"',
};

export function quote(text: string): string {
  return `"${text.replace(/[^ -~]|["\\]/g, (it) => (QUOTED[it] ? `\\${QUOTED[it]}` : it))}"`;
}

export function stringFunctions(): Functions {
  return {
    'size(string): int': size,
    'string.size(): int': size,
    'string.contains(string): bool': (text: string, part: string) => text.includes(part),
    'string.startsWith(string): bool': (text: string, part: string) => text.startsWith(part),
    'string.endsWith(string): bool': (text: string, part: string) => text.endsWith(part),
    'matches(string, string): bool': matches,
    'string.matches(string): bool': matches,
    'string.find(string): string'(text: string, source: string) {
      return findAll.call(this, text, source, 1n)[0] ?? '';
    },
    'string.findAll(string): list<string>': findAll,
    'string.findAll(string, int): list<string>': findAll,
    'string.charAt(int): string'(text: string, index: bigint) {
      return index === size.call(this, text) ? '' : substring.call(this, text, index, index + 1n);
    },
    ...searching('indexOf'),
    ...searching('lastIndexOf'),
    'string.lowerAscii(): string': (text: string) => text.replace(/[A-Z]+/g, (it) => it.toLowerCase()),
    'string.upperAscii(): string': (text: string) => text.replace(/[a-z]+/g, (it) => it.toUpperCase()),
    'string.replace(string, string): string': replace,
    'string.replace(string, string, int): string': replace,
    'string.split(string): list<string>': split,
    'string.split(string, int): list<string>': split,
    'string.substring(int): string': substring,
    'string.substring(int, int): string': substring,
    'string.trim(): string': (text: string) => text.trim(),
    'list<string>.join(): string': join,
    'list<string>.join(string): string': join,
    'strings::quote(string): string': quote,
  };
}
