import { fitsBits } from '../../kube/schema/scalars.ts';
import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import {
  type CelMap,
  compare,
  equals,
  fingerprint,
  isCelMap,
  keyOf,
  type List,
  Opaque,
  sizeOf,
  UnorderedList,
  type Value,
  weightOf,
} from '../values.ts';
import { type Functions, forTypes } from './functions.ts';

export type Unsigned = Opaque<bigint>;

export function int(value: bigint): bigint {
  return fitsBits(value, 64) ? value : fail('an integer overflows');
}

export function uint(value: bigint): Unsigned {
  return BigInt.asUintN(64, value) === value ? new Opaque('uint', value) : fail('an unsigned integer overflows');
}

function divisor(value: bigint): bigint {
  return value === 0n ? fail('it divides by zero') : value;
}

function integral(operator: string, apply: (a: bigint, b: bigint) => bigint): Functions {
  return {
    [`${operator}(int, int): int`]: (a: bigint, b: bigint) => int(apply(a, b)),
    [`${operator}(uint, uint): uint`]: (a: Unsigned, b: Unsigned) => uint(apply(a.identity, b.identity)),
  };
}

function ordering(operator: string, holds: (order: number) => boolean): Functions {
  const handler = (a: Value, b: Value): boolean => holds(compare(a, b));
  return {
    ...forTypes('int double uint', `${operator}(int, T): bool`, handler),
    ...forTypes('int double uint', `${operator}(double, T): bool`, handler),
    ...forTypes('int double uint', `${operator}(uint, T): bool`, handler),
    ...forTypes('string bool bytes timestamp duration', `${operator}(T, T): bool`, handler),
  };
}

function isEqual(this: Meter, a: Value, b: Value): boolean {
  if (typeof a === 'object' && typeof b === 'object' && a !== null && b !== null) this.work(weightOf(a) + weightOf(b));
  return equals(a, b);
}

/** An item of the second list takes the place of its namesake in the first. */
function merge(first: UnorderedList, second: List): UnorderedList {
  const { keyFields } = first;
  const identify = (item: Value): string =>
    fingerprint(keyFields.length > 0 && isCelMap(item) ? keyFields.map((field) => item.get(field) ?? null) : item);
  const items = new Map([...first, ...second].map((item) => [identify(item), item]));
  return UnorderedList.keyed(items.values(), keyFields);
}

function concatenate(this: Meter, a: List, b: List): List {
  this.work(a instanceof UnorderedList ? weightOf(a) + weightOf(b) : a.length + b.length);
  return a instanceof UnorderedList ? merge(a, b) : a.concat(b);
}

export function operatorFunctions(): Functions {
  return {
    '!(bool): bool': (value: boolean) => !value,
    '==(A, A): bool': isEqual,
    '!=(A, A): bool'(a: Value, b: Value) {
      return !isEqual.call(this, a, b);
    },
    ...ordering('<', (order) => order < 0),
    ...ordering('<=', (order) => order <= 0),
    ...ordering('>', (order) => order > 0),
    ...ordering('>=', (order) => order >= 0),
    '-(int): int': (value: bigint) => int(-value),
    '-(double): double': (value: number) => -value,
    '+(string, string): string': (a: string, b: string) => a + b,
    '+(list<A>, list<A>): list<A>': concatenate,
    '+(bytes, bytes): bytes'(a: Uint8Array, b: Uint8Array) {
      this.work(weightOf(a) + weightOf(b));
      return Buffer.concat([a, b]);
    },
    ...integral('+', (a, b) => a + b),
    ...integral('-', (a, b) => a - b),
    ...integral('*', (a, b) => a * b),
    ...integral('/', (a, b) => a / divisor(b)),
    ...integral('%', (a, b) => a % divisor(b)),
    '+(double, double): double': (a: number, b: number) => a + b,
    '-(double, double): double': (a: number, b: number) => a - b,
    '*(double, double): double': (a: number, b: number) => a * b,
    '/(double, double): double': (a: number, b: number) => a / b,
    'in(A, list<A>): bool'(wanted: Value, list: List) {
      this.work(weightOf(list));
      return list.some((item) => equals(wanted, item));
    },
    'in(dyn, map): bool': (key: Value, map: CelMap) => map.has(keyOf(key)),
    ...forTypes('list map bytes', 'size(T): int', (value: Value) => BigInt(sizeOf(value))),
    ...forTypes('list map bytes', 'T.size(): int', (value: Value) => BigInt(sizeOf(value))),
  };
}
