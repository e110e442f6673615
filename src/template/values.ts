import { isList, type Json, setMember } from '../kube/json.ts';
import { checkDepth, costOfText } from './failure.ts';
import { formatFloat } from './floats.ts';

/**
 * Go's types: a `bigint` is an integer and a `number` a float. `null` is a nil member, on which a further field is an
 * error, and `undefined` is no value at all, on which it is not. Maps are `Map`s, so no key can reach a prototype.
 */
export type Value = undefined | null | boolean | bigint | number | string | readonly Value[] | ValueMap;
export type ValueMap = ReadonlyMap<string, Value>;

/** A map with members that cannot be known. `onMissing` throws for those, which stops whatever reads one. */
export class PartialMap extends Map<string, Value> {
  readonly #onMissing: (key: string) => void;

  constructor(known: Iterable<readonly [string, Value]>, onMissing: (key: string) => void) {
    super(known);
    this.#onMissing = onMissing;
  }

  override get(key: string): Value {
    if (!this.has(key)) this.#onMissing(key);
    return super.get(key);
  }
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function isMap(value: Value): value is ValueMap {
  return value instanceof Map;
}

export function isSlice(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

export function isNumeric(value: Value): value is bigint | number {
  return typeof value === 'bigint' || typeof value === 'number';
}

export function fromJson(json: Json | undefined, depth = 0): Value {
  if (typeof json === 'number') return Number.isSafeInteger(json) ? BigInt(json) : json;
  if (typeof json !== 'object' || json === null) return json;
  checkDepth(depth);
  if (isList(json)) return json.map((item) => fromJson(item, depth + 1));
  const members = new Map<string, Value>();
  for (const [key, member] of Object.entries(json)) {
    if (member !== undefined) members.set(key, fromJson(member, depth + 1));
  }
  return members;
}

export function toJson(value: Value): Json {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (isSlice(value)) return value.map(toJson);
  if (!isMap(value)) return value ?? null;
  const members: Record<string, Json> = {};
  for (const [key, member] of value) setMember(members, key, toJson(member));
  return members;
}

/** The member at `keys`, or nothing where the path leaves the maps. */
export function memberAt(value: Value, keys: readonly string[]): Value {
  let current = value;
  for (const key of keys) current = isMap(current) ? current.get(key) : undefined;
  return current;
}

export function isTruthy(value: Value): boolean {
  if (isSlice(value)) return value.length > 0;
  return isMap(value) ? value.size > 0 : Boolean(value) || Number.isNaN(value);
}

export function typeName(value: Value): 'null' | 'bool' | 'number' | 'string' | 'slice' | 'map' {
  if (isNil(value)) return 'null';
  if (isNumeric(value)) return 'number';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'string') return 'string';
  return isSlice(value) ? 'slice' : 'map';
}

/** Go orders text by its UTF-8 bytes, which is by code point. */
export function compareBytes(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return Math.sign((a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1));
}

export function sortedEntries(map: ValueMap): [string, Value][] {
  return [...map].sort(([a], [b]) => compareBytes(a, b));
}

/** Go's `%v`. */
export function printValue(value: Value): string {
  if (typeof value === 'string') return value;
  if (isNil(value)) return '<nil>';
  if (typeof value === 'number') return formatFloat(value, 'g');
  if (isSlice(value)) return `[${value.map(printValue).join(' ')}]`;
  if (!isMap(value)) return String(value);
  const members = sortedEntries(value).map(([key, member]) => `${key}:${printValue(member)}`);
  return `map[${members.join(' ')}]`;
}

/** A value where text is wanted: what is missing is empty. */
export function textOf(value: Value): string {
  return isNil(value) ? '' : printValue(value);
}

/** The steps that it takes to read all of a value. */
export function costOf(value: Value): number {
  if (typeof value === 'string') return costOfText(value.length);
  let cost = 0;
  if (isSlice(value)) for (const item of value) cost += 1 + costOf(item);
  if (isMap(value)) for (const [key, member] of value) cost += 1 + costOf(key) + costOf(member);
  return cost;
}

/** The number that a value is or spells. */
export function numberOf(value: Value): bigint | number | undefined {
  if (isNumeric(value)) return value;
  const text = typeof value === 'string' && value.length < 400 ? value.trim() : '';
  if (/^[+-]?\d{1,18}$/.test(text)) return BigInt(text);
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/.test(text) ? Number(text) : undefined;
}
