import type { Meter } from '../meter.ts';
import type { Value } from '../values.ts';

/** The caller meters one reading of each string argument. A handler that does more tells the meter itself. */
export type Handler = (this: Meter, ...args: never[]) => Value;

/** By signature: `string.split(string): list<string>` is a method, and `+(int, int): int` an operator. */
export type Functions = Readonly<Record<string, Handler>>;

/** One handler for each of several types, which stand where the signature has `T`. */
export function forTypes(types: string, signature: string, handler: Handler): Functions {
  return Object.fromEntries(types.split(' ').map((type) => [signature.replace(/\bT\b/g, type), handler]));
}

/** The three methods of a type that Kubernetes orders. */
export function orderedBy<T>(type: string, compare: (a: T, b: T) => number): Functions {
  return {
    [`${type}.compareTo(${type}): int`]: (a: T, b: T) => BigInt(compare(a, b)),
    [`${type}.isGreaterThan(${type}): bool`]: (a: T, b: T) => compare(a, b) > 0,
    [`${type}.isLessThan(${type}): bool`]: (a: T, b: T) => compare(a, b) < 0,
  };
}
