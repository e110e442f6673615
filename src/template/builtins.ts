import type { Spend } from '../source/budget.ts';
import { absent, fail } from './failure.ts';
import { isPrintable } from './literals.ts';
import { sprintf } from './printf.ts';
import {
  anything,
  characters,
  type FunctionTable,
  fixed,
  integer,
  type TemplateFunction,
  text,
  variadic,
  whole,
} from './signature.ts';
import {
  compareBytes,
  isMap,
  isNil,
  isNumeric,
  isSlice,
  isTruthy,
  numberOf,
  printValue,
  textOf,
  typeName,
  type Value,
} from './values.ts';

const HTML: Readonly<Record<string, string>> = {
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '\0': '\ufffd',
};

function compareNumbers(a: Value, b: Value): number | undefined {
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x === undefined || y === undefined) return undefined;
  return Number(x > y) - Number(x < y);
}

/** Go refuses to compare different types; here `3` equals `"3"` and `true` equals `"true"`. */
export function areEqual(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  return isNumeric(a) || isNumeric(b) ? compareNumbers(a, b) === 0 : printValue(a) === printValue(b);
}

function order(a: Value, b: Value): number {
  if (isNumeric(a) || isNumeric(b)) {
    return compareNumbers(a ?? 0n, b ?? 0n) ?? fail(`cannot compare this ${typeName(a)} with this ${typeName(b)}`);
  }
  const [x, y] = [a ?? '', b ?? ''];
  if (typeof x === 'string' && typeof y === 'string') return compareBytes(x, y);
  return fail(`a ${typeName(typeof x === 'string' ? y : x)} has no order`);
}

function itemOf(container: Value, key: Value, spend: Spend): Value {
  if (isMap(container)) return container.get(text(key, spend)) ?? null;
  if (isSlice(container)) {
    const index = integer(key, spend);
    return index >= 0 && index < container.length ? container[index] : fail(`${index} is out of range`);
  }
  if (typeof container !== 'string')
    return isNil(container) ? absent('the value is not set') : fail('not a list or a map');
  return BigInt(Buffer.from(text(container, spend))[integer(key, spend)] ?? fail('the index is out of range'));
}

function sliceOf(value: Value, bounds: number[]): Value {
  if (isMap(value) || isNil(value)) fail(`cannot slice a ${typeName(value)}`);
  const items = isSlice(value) ? value : Buffer.from(textOf(value));
  if (bounds.length > (isSlice(value) ? 3 : 2)) fail('too many indexes');
  const [start = 0, end = items.length, capacity = items.length] = bounds;
  if (start < 0 || start > end || end > capacity || capacity > items.length) fail('the indexes are out of range');
  return Buffer.isBuffer(items) ? items.subarray(start, end).toString() : items.slice(start, end);
}

export function lengthOf(value: Value): bigint {
  if (typeof value === 'string') return BigInt(Buffer.byteLength(value));
  if (isSlice(value)) return BigInt(value.length);
  return isMap(value) ? BigInt(value.size) : 0n;
}

/** Go's `fmt.Sprint` puts a blank between two neighbours when neither is text. */
function sprint(args: readonly Value[]): string {
  const isSpaced = (index: number): boolean =>
    index > 0 && typeof args[index] !== 'string' && typeof args[index - 1] !== 'string';
  return args.map((value, index) => (isSpaced(index) ? ' ' : '') + printValue(value)).join('');
}

function printing(print: (args: readonly Value[], spend: Spend) => string): TemplateFunction {
  return {
    arity: 0,
    variadic: true,
    call: (args, spend) => {
      for (const value of args) whole(value, spend);
      return print(args, spend);
    },
  };
}

function escaping(pattern: RegExp, replace: (character: string) => string): TemplateFunction {
  return printing((args, spend) =>
    characters(sprint(args.map((value) => value ?? '<no value>')), spend).replace(pattern, replace),
  );
}

function escapeScript(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if ('\\\'"'.includes(character)) return `\\${character}`;
  return code > 0x7f && isPrintable(character) ? character : `\\u${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

function escapeQuery(character: string): string {
  return character === ' ' ? '+' : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}

function shortCircuit(stopsAt: (value: Value) => boolean): TemplateFunction {
  return { arity: 1, variadic: true, stopsAt, call: (args) => args.at(-1) };
}

/** The functions that Go itself defines. */
export function builtinFunctions(): FunctionTable {
  return {
    and: shortCircuit((value) => !isTruthy(value)),
    or: shortCircuit(isTruthy),
    not: fixed([anything], (value) => !isTruthy(value)),
    eq: {
      ...variadic(anything, whole, (a, others, spend) => others.some((b) => areEqual(whole(a, spend), b))),
      arity: 2,
    },
    ne: fixed([whole, whole], (a, b) => !areEqual(a, b)),
    lt: fixed([whole, whole], (a, b) => order(a, b) < 0),
    le: fixed([whole, whole], (a, b) => order(a, b) <= 0),
    gt: fixed([whole, whole], (a, b) => order(a, b) > 0),
    ge: fixed([whole, whole], (a, b) => order(a, b) >= 0),
    len: { arity: 1, call: ([value], spend) => lengthOf(typeof value === 'string' ? text(value, spend) : value) },
    index: variadic(anything, anything, (start, keys, spend) =>
      keys.reduce((container: Value, key) => itemOf(container, key, spend), start ?? absent('the value is not set')),
    ),
    slice: variadic(whole, integer, sliceOf),
    print: printing(sprint),
    println: printing((args) => `${args.map(printValue).join(' ')}\n`),
    printf: variadic(characters, whole, sprintf),
    html: escaping(/["'&<>\0]/g, (character) => HTML[character] ?? character),
    js: escaping(/[\\'"<>&=]|[^ -\x7f]/gu, escapeScript),
    urlquery: escaping(/[^\w.~-]/gu, escapeQuery),
    call: variadic(anything, anything, (value) => fail(`a ${typeName(value)} is not a function`)),
  };
}
