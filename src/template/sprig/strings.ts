import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { fail, needsRuntime } from '../failure.ts';
import { sprintf } from '../printf.ts';
import { type FunctionTable, fixed, integer, type TemplateFunction, whole } from '../signature.ts';
import { fromBase64, join, mapCase, repeat, replace, trimEnds, trimPrefix, trimSuffix } from '../strings.ts';
import { compareBytes, isNil, isSlice, printValue, type Value } from '../values.ts';
import { each, string } from './arguments.ts';

function textsOf(value: Value): string[] {
  return (isSlice(value) ? value : [value]).filter((item) => !isNil(item)).map(printValue);
}

function bytesOf(value: string, start: number, end?: number): string {
  return Buffer.from(value).subarray(start, end).toString();
}

function substring(start: number, end: number, value: string): string {
  const length = Buffer.byteLength(value);
  const last = start >= 0 && (end < 0 || end > length) ? length : end;
  return last < Math.max(start, 0) || last > length
    ? fail('it is out of range')
    : bytesOf(value, Math.max(start, 0), last);
}

function split(separator: string, value: string): string[] {
  return separator === '' ? [...value] : value.split(separator);
}

function numbered(parts: readonly string[]): Value {
  return new Map(parts.map((part, index) => [`_${index}`, part]));
}

function splitAtMost(separator: string, most: number, value: string): string[] {
  const parts = split(separator, value);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

function indent(width: number, value: string): string {
  const pad = repeat(' ', width);
  return pad + replace(value, '\n', `\n${pad}`);
}

/** Sprig's rules for digits and punctuation are many, so other text is left alone rather than guessed at. */
function recasing(convert: (value: string) => string): TemplateFunction {
  const isPlain = (value: string): boolean => !/[^A-Za-z_ -]|[_ -]{2}|^[_ -]|[_ -]$/.test(value);
  return fixed([string], (value) =>
    isPlain(value) ? convert(value) : needsRuntime('a change of case in text that is more than words'),
  );
}

function separated(separator: string): TemplateFunction {
  return recasing((value) =>
    value.replace(/[_ -]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, separator).toLowerCase(),
  );
}

function hashing(algorithm: string): TemplateFunction {
  return fixed([string], (value) => createHash(algorithm).update(value).digest('hex'));
}

function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

export function stringFunctions(): FunctionTable {
  const upper = (value: string): string => mapCase(value, (run) => run.toUpperCase());
  return {
    lower: fixed([string], (value) => mapCase(value, (run) => run.toLowerCase())),
    upper: fixed([string], upper),
    title: fixed([string], (value) => value.replace(/(?<![\p{L}\p{N}_])\p{L}/gu, upper)),
    kebabcase: separated('-'),
    snakecase: separated('_'),
    trim: fixed([string], (value) => value.trim()),
    trimAll: fixed([string, string], (cutset, value) => trimEnds(value, cutset)),
    trimPrefix: fixed([string, string], (prefix, value) => trimPrefix(value, prefix)),
    trimSuffix: fixed([string, string], (suffix, value) => trimSuffix(value, suffix)),
    nospace: fixed([string], (value) => value.replace(/\s/g, '')),
    contains: fixed([string, string], (part, value) => value.includes(part)),
    hasPrefix: fixed([string, string], (prefix, value) => value.startsWith(prefix)),
    hasSuffix: fixed([string, string], (suffix, value) => value.endsWith(suffix)),
    replace: fixed([string, string, string], (old, next, value) => replace(value, old, next)),
    repeat: fixed([integer, string], (count, value) => repeat(value, count)),
    trunc: fixed([integer, string], (length, value) =>
      length < 0 ? bytesOf(value, length) : bytesOf(value, 0, length),
    ),
    substr: fixed([integer, integer, string], substring),
    indent: fixed([integer, string], indent),
    nindent: fixed([integer, string], (width, value) => `\n${indent(width, value)}`),
    quote: {
      arity: 0,
      variadic: true,
      call: (args, spend) =>
        textsOf(whole(args, spend))
          .map((it) => sprintf('%q', [it], spend))
          .join(' '),
    },
    squote: each(whole, (args) =>
      textsOf(args)
        .map((it) => `'${it}'`)
        .join(' '),
    ),
    cat: each(whole, (args) => textsOf(args).join(' ')),
    toString: fixed([whole], printValue),
    toStrings: fixed([whole], textsOf),
    join: fixed([string, whole], (separator, items) => join(textsOf(items), separator)),
    sortAlpha: fixed([whole], (items) => textsOf(items).sort(compareBytes)),
    splitList: fixed([string, string], split),
    split: fixed([string, string], (separator, value) => numbered(split(separator, value))),
    splitn: fixed([string, integer, string], (...args) => numbered(splitAtMost(...args))),
    b64enc: fixed([string], (value) => Buffer.from(value).toString('base64')),
    b64dec: fixed([string], fromBase64),
    sha1sum: hashing('sha1'),
    sha256sum: hashing('sha256'),
    sha512sum: hashing('sha512'),
    base: fixed([string], (path) => posix.basename(path) || (path === '' ? '.' : '/')),
    dir: fixed([string], (path) => cleanPath(path.slice(0, path.lastIndexOf('/') + 1))),
    ext: fixed([string], (path) => /\.[^./]*$/.exec(path)?.[0] ?? ''),
    clean: fixed([string], cleanPath),
  };
}
