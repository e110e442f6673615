import type { Spend } from '../source/budget.ts';
import { CelFailure, type CelFunctions, compare, equals, isOptional, weightOf } from './values.ts';

function extreme(list: unknown[], direction: 1 | -1): unknown {
  if (list.length === 0) throw new CelFailure('an empty list has no least or greatest item');
  return list.reduce((best, item) => (compare(item, best) === direction ? item : best));
}

function sum(list: unknown[]): bigint | number {
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((total, item) => total + item, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((total, item) => total + item, 0);
  throw new CelFailure('sum takes a list of integers or a list of doubles');
}

function slice(list: unknown[], start: bigint, end: bigint): unknown[] {
  if (start < 0n || start > end || end > list.length) throw new CelFailure('the slice is out of range');
  return list.slice(Number(start), Number(end));
}

function keysOf(collection: unknown): unknown[] {
  if (collection instanceof Map) return [...collection.keys()];
  if (Array.isArray(collection)) return collection.map((_, index) => BigInt(index));
  throw new CelFailure('only a list or a map can be looped over');
}

function has(owner: unknown, field: string): boolean {
  if (isOptional(owner)) return owner.hasValue() && has(owner.value(), field);
  return owner instanceof Map && owner.has(field);
}

/** Kubernetes' functions for lists and sets, and the helpers for collections that `rewrite` calls. */
export function listFunctions(spend: Spend): CelFunctions {
  function indexIn(list: unknown[], wanted: unknown): number {
    spend(weightOf(list));
    return list.findIndex((item) => equals(item, wanted));
  }
  const containsAll = (list: unknown[], wanted: unknown[]): boolean => wanted.every((item) => indexIn(list, item) >= 0);

  return {
    'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(indexIn(list, item)),
    'list.lastIndexOf(dyn): int': (list: unknown[], wanted: unknown) =>
      BigInt(list.findLastIndex((item) => equals(item, wanted))),
    'list.isSorted(): bool': (list: unknown[]) =>
      list.every((item, at) => at === 0 || compare(list[at - 1], item) <= 0),
    'list.min(): dyn': (list: unknown[]) => extreme(list, -1),
    'list.max(): dyn': (list: unknown[]) => extreme(list, 1),
    'list.sum(): dyn': sum,
    'list.sort(): list': (list: unknown[]) => list.toSorted(compare),
    'list.reverse(): list': (list: unknown[]) => list.toReversed(),
    'list.distinct(): list': (list: unknown[]) => list.filter((item, at) => indexIn(list, item) === at),
    'list.flatten(): list': (list: unknown[]) => list.flat(),
    'list.slice(int, int): list': slice,
    '_sets_contains(list, list): bool': containsAll,
    '_sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) => containsAll(a, b) && containsAll(b, a),
    '_sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => b.some((item) => indexIn(a, item) >= 0),
    '_sortPairs(list): list': (pairs: unknown[][]) =>
      pairs.toSorted(([a], [b]) => compare(a, b)).map(([, item]) => item),
    '_map(list): dyn': (entries: [unknown, unknown][]) => new Map(entries),
    '_keys(dyn): dyn': keysOf,
    '_has(dyn, string): bool': has,
  };
}
