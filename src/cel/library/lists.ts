import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import {
  compare,
  equals,
  fingerprint,
  isCelList,
  type List,
  Opaque,
  Optional,
  typeOf,
  type Value,
  weightOf,
} from '../values.ts';
import type { Functions } from './functions.ts';
import { int } from './operators.ts';

/** For a function that reads all of its arguments. */
function reading<Args extends Value[]>(
  handler: (...args: Args) => Value,
  passes = 1,
): (this: Meter, ...args: Args) => Value {
  return function (...args) {
    for (const arg of args) this.work(passes * weightOf(arg));
    return handler(...args);
  };
}

function extreme(list: List, direction: 1 | -1): Value {
  if (list.length === 0) fail('an empty list has no least or greatest item');
  return list.reduce((best, item) => (compare(item, best) === direction ? item : best));
}

function add(a: Value, b: Value): Value {
  if (typeof a === 'bigint' && typeof b === 'bigint') return int(a + b);
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  const isSummable =
    a instanceof Opaque && b instanceof Opaque && a.type === b.type && ['uint', 'duration'].includes(a.type);
  return isSummable
    ? new Opaque(a.type, BigInt(a.identity) + BigInt(b.identity))
    : fail(`sum() cannot add ${typeOf(a)} and ${typeOf(b)}`);
}

function slice(list: List, start: bigint, end: bigint): List {
  return start < 0n || start > end || end > list.length
    ? fail('an index is out of range')
    : list.slice(Number(start), Number(end));
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0n) fail('flatten() takes no negative depth');
  return list.flatMap((item) => (isCelList(item) && depth > 0n ? flatten(item, depth - 1n) : [item]));
}

function distinct(list: List): List {
  const seen = new Set<string>();
  return list.filter((item) => seen.size < seen.add(fingerprint(item)).size);
}

function memberOf(list: List): (item: Value) => boolean {
  const members = new Set(list.map((item) => fingerprint(item)));
  return (item) => members.has(fingerprint(item));
}

export function listFunctions(): Functions {
  return {
    'list<A>.indexOf(A): int': reading((list: List, wanted: Value) =>
      BigInt(list.findIndex((item) => equals(item, wanted))),
    ),
    'list<A>.lastIndexOf(A): int': reading((list: List, wanted: Value) =>
      BigInt(list.findLastIndex((item) => equals(item, wanted))),
    ),
    'list.isSorted(): bool': reading((list: List) =>
      list.every((item, at) => at === 0 || compare(list[at - 1] ?? null, item) <= 0),
    ),
    'list<A>.min(): A': reading((list: List) => extreme(list, -1)),
    'list<A>.max(): A': reading((list: List) => extreme(list, 1)),
    'list<A>.sum(): A': reading((list: List) => (list.length === 0 ? 0n : list.reduce(add))),
    'list<A>.sort(): list<A>': reading((list: List) => list.toSorted(compare), 16),
    'list<A>.reverse(): list<A>': reading((list: List) => list.toReversed()),
    'list<A>.distinct(): list<A>': reading(distinct, 4),
    'list.flatten(): list': reading((list: List) => flatten(list)),
    'list.flatten(int): list': reading<[List, bigint]>(flatten),
    'list<A>.slice(int, int): list<A>': reading(slice),
    'list<A>.first(): optional<A>': (list: List) => new Optional(list[0]),
    'list<A>.last(): optional<A>': (list: List) => new Optional(list.at(-1)),
    'lists::range(int): list<int>'(count: bigint) {
      const length = Math.max(Number(count), 0);
      this.charge(length);
      return Array.from({ length }, (_, at) => BigInt(at));
    },
    'sets::contains(list<A>, list<A>): bool': reading((a: List, b: List) => b.every(memberOf(a)), 4),
    'sets::intersects(list<A>, list<A>): bool': reading((a: List, b: List) => b.some(memberOf(a)), 4),
    'sets::equivalent(list<A>, list<A>): bool': reading(
      (a: List, b: List) => b.every(memberOf(a)) && a.every(memberOf(b)),
      8,
    ),
  };
}
