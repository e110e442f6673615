import { isList, isObject, type Json, type Path } from '../kube/json.ts';

/** An expression failed on the values that it was given, as it would in the API server. */
export class CelFailure extends Error {}

/** Functions by their CEL signature. */
export type CelFunctions = Readonly<Record<string, (...args: never[]) => unknown>>;

export interface Optional {
  hasValue(): boolean;
  value(): unknown;
}

export function isOptional(value: unknown): value is Optional {
  return Object.prototype.toString.call(value) === '[object optional]';
}

/** Whole numbers become CEL's `int`, and maps become `Map`s, in which no key is special. */
export function toCel(value: Json): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (isList(value)) return value.map(toCel);
  if (!isObject(value)) return value;
  const map = new Map<string, unknown>();
  for (const [key, member] of Object.entries(value)) if (member !== undefined) map.set(key, toCel(member));
  return map;
}

/** As `toCel`, and `onRead` hears of each field that an expression asks for, present or not. */
export function toWatchedCel(
  value: Json,
  onRead: (path: Path, isValueRead: boolean) => void,
  path: Path = [],
): unknown {
  if (isList(value)) return value.map((item, index) => toWatchedCel(item, onRead, [...path, index]));
  if (!isObject(value)) return toCel(value);
  const map = new Map<string, unknown>();
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) map.set(key, toWatchedCel(member, onRead, [...path, key]));
  }
  // The library refuses a subclass of Map.
  map.get = (key) => {
    onRead([...path, String(key)], true);
    return Map.prototype.get.call(map, key);
  };
  map.has = (key) => {
    onRead([...path, String(key)], false);
    return Map.prototype.has.call(map, key);
  };
  return map;
}

const weights = new WeakMap<object, number>();

/** Roughly the steps that it takes to read all of a value. A part that is shared counts each time. */
export function weightOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + (value.length >> 4);
  if (isOptional(value)) return value.hasValue() ? weightOf(value.value()) : 1;
  if (!Array.isArray(value) && !(value instanceof Map)) return 1;
  let weight = weights.get(value);
  if (weight === undefined) {
    weight = 1;
    for (const member of value.values()) weight += weightOf(member);
    weights.set(value, weight);
  }
  return weight;
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** Timestamps, durations, unsigned integers and quantities all stand for a number. */
function primitiveOf(value: unknown): unknown {
  return typeof value === 'object' && value !== null ? value.valueOf() : value;
}

export function equals(a: unknown, b: unknown): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => equals(item, b[at]));
  if (a instanceof Map) {
    return (
      b instanceof Map && a.size === b.size && [...a].every(([key, member]) => b.has(key) && equals(member, b.get(key)))
    );
  }
  if (isOptional(a) && isOptional(b) && a.hasValue() && b.hasValue()) return equals(a.value(), b.value());
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b) === 0;
  const [left, right] = [primitiveOf(a), primitiveOf(b)];
  return isNumeric(left) && isNumeric(right) ? left >= right && left <= right : left === right;
}

export function compare(a: unknown, b: unknown): number {
  const [left, right] = [primitiveOf(a), primitiveOf(b)];
  const comparable = isNumeric(left) ? isNumeric(right) : typeof left === typeof right && typeof left !== 'object';
  if (!comparable) throw new CelFailure('the values cannot be ordered');
  return Number((left as string) > (right as string)) - Number((left as string) < (right as string));
}
