/** The API server's price for a call, from the lengths of its first two arguments. */
export type Cost = (first: number, second: number) => number;

/** Reading ten characters costs as much as one operator. */
export function traversal(length: number): number {
  return Math.ceil(length * 0.1);
}

/** Nothing times an unbounded length is nothing. */
export function times(a: number, b: number): number {
  return a === 0 || b === 0 ? 0 : a * b;
}

function each(names: string, cost: Cost): [string, Cost][] {
  return names.split(' ').map((name) => [name, cost]);
}

/** By name, or by name and the type of the last parameter. Any other call costs 1. */
const COSTS: ReadonlyMap<string, Cost> = new Map([
  ...each('== != <:string <=:string >:string >=:string', (a, b) => traversal(Math.min(a, b))),
  ...each('+:string +:bytes', (a, b) => traversal(a + b)),
  ...each('in:list', (_, list) => list),
  ...each('.startsWith .endsWith .format strings.quote bytes:string string:bytes', traversal),
  ...each('.lowerAscii .upperAscii .substring .trim', traversal),
  ...each('url ip isIP cidr isCIDR quantity isQuantity semver isSemver', traversal),
  ...each('.indexOf .lastIndexOf .isSorted .sum .min .max', (length) => Math.floor(length * 0.1)),
  ...each('.replace .split ip.isCanonical', (text) => traversal(2 * text)),
  ...each('.contains', (text, part) => times(traversal(text), traversal(part))),
  ...each('.matches .find .findAll', (text, pattern) => times(traversal(text + 1), Math.ceil(pattern / 4))),
  ...each('sets.contains sets.intersects', (a, b) => 1 + times(a, b)),
  ...each('sets.equivalent', (a, b) => 1 + 2 * times(a, b)),
]);

export function costOf(name: string, lastParameter: string | undefined): Cost | undefined {
  return COSTS.get(`${name}:${lastParameter}`) ?? COSTS.get(name);
}

export const LIST_COST = 10;
export const MAP_COST = 30;
