import { createHash } from 'node:crypto';
import { fail } from '../../../template/failure.ts';
import { characters, type FunctionTable, fixed, integer, list, text } from '../../../template/signature.ts';
import {
  fromBase64,
  join,
  mapCase,
  repeat,
  replace,
  trimEnds,
  trimPrefix,
  trimSuffix,
} from '../../../template/strings.ts';
import { textOf } from '../../../template/values.ts';

export function slugify(value: string): string {
  return trimEnds(value.toLowerCase().replace(/[^a-z0-9]+/g, '-'), '-');
}

function split(value: string, separator: string): string[] {
  if (value === '') return [];
  return separator === '' ? [...value] : value.split(separator);
}

/** Cuts to a number of bytes, and never through a character. */
function cut(value: string, length: number): string {
  if (length < 0) fail('the length is negative');
  const bytes = Buffer.from(value);
  let end = Math.min(length, bytes.length);
  while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end).toString();
}

function truncate(value: string, length: number): string {
  return Buffer.byteLength(value) > length && length > 3 ? `${cut(value, length - 3)}...` : cut(value, length);
}

export function stringFunctions(): FunctionTable {
  return {
    toLower: fixed([characters], (value) => mapCase(value, (run) => run.toLowerCase())),
    toUpper: fixed([characters], (value) => mapCase(value, (run) => run.toUpperCase())),
    trimSpace: fixed([text], (value) => value.trim()),
    trim: fixed([characters, characters], trimEnds),
    trimPrefix: fixed([text, text], trimPrefix),
    trimSuffix: fixed([text, text], trimSuffix),
    hasPrefix: fixed([text, text], (value, prefix) => value.startsWith(prefix)),
    hasSuffix: fixed([text, text], (value, suffix) => value.endsWith(suffix)),
    contains: fixed([characters, text], (value, part) => value.includes(part)),
    replace: fixed([characters, text, text], replace),
    split: fixed([characters, text], split),
    join: fixed([list, text], (items, separator) => join(items.map(textOf), separator)),
    concat: { arity: 0, variadic: true, call: (args, spend) => args.map((part) => text(part, spend)).join('') },
    repeat: fixed([text, integer], repeat),
    truncate: fixed([text, integer], truncate),
    truncateName: fixed([text, integer], cut),
    camelToKebab: fixed([characters], (value) =>
      value.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, '-').toLowerCase(),
    ),
    slugify: fixed([characters], slugify),
    toBase64: fixed([text], (value) => Buffer.from(value).toString('base64')),
    fromBase64: fixed([characters], fromBase64),
    sha256sum: fixed([text], (value) => createHash('sha256').update(value).digest('hex').slice(0, 8)),
  };
}
