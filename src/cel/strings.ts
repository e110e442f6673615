import type { RE2JS } from 're2js';
import { goPattern } from '../kube/schema/pattern.ts';
import type { Spend } from '../source/budget.ts';
import { CelFailure, type CelFunctions, weightOf } from './values.ts';

function textOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (!(value instanceof Map)) return String(value);
  return `{${[...value]
    .map(([key, member]) => `${textOf(key)}: ${textOf(member)}`)
    .sort()
    .join(', ')}}`;
}

function formatClause(verb: string, precision: string | undefined, value: unknown): string {
  if (verb === 's') return textOf(value);
  if (verb === 'd' && typeof value === 'bigint') return String(value);
  if (verb === 'f' && (typeof value === 'number' || typeof value === 'bigint')) {
    return Number(value).toFixed(Number(precision ?? 6));
  }
  throw new CelFailure(`format cannot apply %${verb} to its argument`);
}

function format(template: string, values: unknown[]): string {
  let used = 0;
  return template.replace(/%(?:\.(\d\d?))?(.)/g, (_, precision: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    if (used === values.length) throw new CelFailure('format has too few arguments');
    return formatClause(verb, precision, values[used++]);
  });
}

function charAt(text: string, index: bigint): string {
  const characters = [...text];
  if (index < 0n || index > characters.length) throw new CelFailure('index out of range');
  return characters[Number(index)] ?? '';
}

/** What Kubernetes has for strings beyond the library's own functions, with RE2 for patterns. */
export function stringFunctions(spend: Spend): CelFunctions {
  function patternFor(text: string, source: string): RE2JS {
    const pattern = goPattern(source);
    if (!pattern) throw new CelFailure('the regular expression is not valid RE2');
    spend((weightOf(text) * pattern.programSize()) / 4);
    return pattern;
  }

  function findAll(text: string, source: string, limit = -1n): string[] {
    const matcher = patternFor(text, source).matcher(text);
    const found: string[] = [];
    while (BigInt(found.length) !== limit && matcher.find()) {
      // Each search may read the rest of the text.
      spend(weightOf(text));
      found.push(matcher.group() ?? '');
    }
    return found;
  }

  function join(parts: unknown[], separator = ''): string {
    if (parts.some((part) => typeof part !== 'string')) throw new CelFailure('join takes a list of strings');
    spend(parts.length * weightOf(separator));
    return parts.join(separator);
  }

  function replace(text: string, old: string, replacement: string, limit = -1n): string {
    const parts = old === '' ? ['', ...text, ''] : text.split(old);
    if (limit < 0n || limit >= parts.length - 1) return join(parts, replacement);
    const replaced = Number(limit) + 1;
    return [join(parts.slice(0, replaced), replacement), ...parts.slice(replaced)].join(old);
  }

  return {
    'string._matches(string): bool': (text: string, source: string) => patternFor(text, source).test(text),
    'string.find(string): string': (text: string, source: string) => findAll(text, source, 1n)[0] ?? '',
    'string.findAll(string): list<string>': findAll,
    'string.findAll(string, int): list<string>': findAll,
    'string.replace(string, string): string': replace,
    'string.replace(string, string, int): string': replace,
    'string.charAt(int): string': charAt,
    'string.format(list): string': format,
    'list._join(): string': join,
    'list._join(string): string': join,
    '_strings_quote(string): string': (text: string) => JSON.stringify(text),
  };
}
