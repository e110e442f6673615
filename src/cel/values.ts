import { isList, isObject, type Json, type Path } from '../kube/json.ts';
import { fail } from './trouble.ts';

/** An `int` is a bigint and a `double` a number. A map is a `Map`, in which no key is special. */
export type Value = null | boolean | bigint | number | string | Uint8Array | List | CelMap | Optional | Opaque;
export type List = readonly Value[];
export type CelMap = ReadonlyMap<Value, Value>;

export class Optional {
  readonly content: Value | undefined;

  constructor(content?: Value) {
    this.content = content;
  }
}

/** A value of a type that JavaScript lacks: a uint, a timestamp, a quantity, a URL. */
export class Opaque<Identity extends bigint | string = bigint | string> {
  readonly type: string;
  /** Equal for equal values. A bigint also orders them. */
  readonly identity: Identity;

  constructor(type: string, identity: Identity) {
    this.type = type;
    this.identity = identity;
  }
}

/** A CRD's list of type `set` or `map`, whose order means nothing. */
export class UnorderedList extends Array<Value> {
  /** The fields that identify an item. With none, all of it does. */
  keyFields: readonly string[] = [];

  static keyed(items: Iterable<Value>, keyFields: readonly string[]): UnorderedList {
    return Object.assign(UnorderedList.from(items) as UnorderedList, { keyFields });
  }

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** Some of its members are worked out only when they are asked for, which may throw. */
export class LazyMap extends Map<Value, Value> {
  readonly #lazy: (key: Value) => Value | undefined;

  constructor(lazy: (key: Value) => Value | undefined, known: CelMap = new Map()) {
    super(known);
    this.#lazy = lazy;
  }

  override get(key: Value): Value | undefined {
    return super.has(key) ? super.get(key) : this.#lazy(key);
  }

  override has(key: Value): boolean {
    return this.get(key) !== undefined;
  }
}

export function isCelList(value: Value | undefined): value is List {
  return Array.isArray(value);
}

export function isCelMap(value: Value | undefined): value is CelMap {
  return value instanceof Map;
}

export function typeOf(value: Value): string {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return 'double';
  if (value === null) return 'null_type';
  if (isCelList(value)) return 'list';
  if (isCelMap(value)) return 'map';
  if (value instanceof Opaque) return value.type;
  return value instanceof Optional ? 'optional' : 'bytes';
}

/** Numbers of the three types that are equal are one key. */
export function keyOf(value: Value): Value {
  if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
  return value instanceof Opaque && value.type === 'uint' ? value.identity : value;
}

export function toCel(value: Json): Value {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (isList(value)) return value.map(toCel);
  if (!isObject(value)) return value;
  const map = new Map<Value, Value>();
  for (const [key, member] of Object.entries(value)) if (member !== undefined) map.set(key, toCel(member));
  return map;
}

/** A copy, of which `onRead` hears each field that an expression asks for, present or not. */
export function watched(value: Value, onRead: (path: Path, isValueRead: boolean) => void, path: Path = []): Value {
  if (isCelList(value)) {
    const items = value.map((item, index) => watched(item, onRead, [...path, index]));
    return value instanceof UnorderedList ? UnorderedList.keyed(items, value.keyFields) : items;
  }
  if (!isCelMap(value)) return value;
  const map = new Map([...value].map(([key, member]) => [key, watched(member, onRead, [...path, String(key)])]));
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

/** What costs are reckoned from. */
export function sizeOf(value: Value | undefined): number {
  if (typeof value === 'string' || isCelList(value) || value instanceof Uint8Array) return value.length;
  return isCelMap(value) ? value.size : 1;
}

const weights = new WeakMap<object, number>();

/** Roughly the work that it takes to read all of a value. A part that is shared counts each time. */
export function weightOf(value: Value): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + (value.length >> 4);
  if (value instanceof Optional) return weightOf(value.content ?? null);
  if (!isCelList(value) && !isCelMap(value)) return 1;
  let weight = weights.get(value);
  if (weight === undefined) {
    weight = 1;
    for (const member of value.values()) weight += weightOf(member);
    if (isCelMap(value)) for (const key of value.keys()) weight += sizeOf(key) >> 4;
    weights.set(value, weight);
  }
  return weight;
}

/** Text that is the same for equal values. Order counts in no list that is `unordered`. */
export function fingerprint(value: Value | undefined, unordered = value instanceof UnorderedList): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (isCelMap(value)) return `{${[...value.keys()].map((key) => fingerprint([key, value.get(key) ?? null])).sort()}}`;
  if (isCelList(value)) {
    const items = value.map((item) => fingerprint(item));
    return `[${unordered ? items.sort() : items}]`;
  }
  if (value instanceof Optional) return `?${fingerprint(value.content)}`;
  const key = keyOf(value ?? null);
  return key instanceof Opaque ? `${key.type}(${key.identity})` : `${key instanceof Uint8Array ? 'b' : ''}(${key})`;
}

function numberIn(value: Value): number | bigint | undefined {
  const key = value instanceof Opaque ? keyOf(value) : value;
  return typeof key === 'number' || typeof key === 'bigint' ? key : undefined;
}

function listsEqual(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  if (a instanceof UnorderedList) return fingerprint(a) === fingerprint(b, true);
  return a.every((item, at) => equals(item, b[at] ?? null));
}

function mapsEqual(a: CelMap, b: CelMap): boolean {
  return a.size === b.size && [...a].every(([key, member]) => b.has(key) && equals(member, b.get(key) ?? null));
}

export function equals(a: Value, b: Value): boolean {
  if (typeof a === 'string' || typeof a === 'boolean' || a === null) return a === b;
  if (isCelList(a)) return isCelList(b) && listsEqual(a, b);
  if (isCelMap(a)) return isCelMap(b) && mapsEqual(a, b);
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  if (a instanceof Optional) return b instanceof Optional && listsEqual(contentsOf(a), contentsOf(b));
  const [left, right] = [numberIn(a), numberIn(b)];
  if (left !== undefined && right !== undefined) return left >= right && left <= right;
  return a instanceof Opaque && b instanceof Opaque && a.type === b.type && a.identity === b.identity;
}

export function contentsOf({ content }: Optional): Value[] {
  return content === undefined ? [] : [content];
}

function order<T>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}

export function compare(a: Value, b: Value): number {
  const [left, right] = [numberIn(a), numberIn(b)];
  if (left !== undefined && right !== undefined)
    return Number.isNaN(left) || Number.isNaN(right) ? fail('NaN cannot be ordered') : order(left, right);
  if (typeOf(a) === typeOf(b)) {
    if (typeof a === 'string' || typeof a === 'boolean') return order<Value>(a, b);
    if (a instanceof Uint8Array) return Buffer.compare(a, b as Uint8Array);
    if (a instanceof Opaque && typeof a.identity === 'bigint') return order(a.identity, (b as Opaque).identity);
  }
  return fail(`${typeOf(a)} and ${typeOf(b)} cannot be ordered`);
}

export function asBool(value: Value): boolean {
  return typeof value === 'boolean' ? value : fail(`a condition is of type ${typeOf(value)}, not bool`);
}
