/** A manifest's data. Integers beyond 2^53 are bigints, so that they stay exact. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;

/** An `undefined` member counts as absent. */
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

/** One step of a path. */
export function memberOf(value: Json | undefined, step: string | number): Json | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value) !== (typeof step === 'number'))
    return undefined;
  return Object.hasOwn(value, step) ? (value as JsonObject)[step] : undefined;
}

// Every rule comes through here, mostly before V8 has optimised it, when spreads and iterators are costly.
function follow(value: Json | undefined, path: Path): Json | undefined {
  let current = value;
  for (let index = 0; index < path.length && current !== undefined; index++)
    current = memberOf(current, path[index] as string | number);
  return current;
}

/** The value at `path`. Only own members count, so a user's key never reaches a prototype. */
export function valueAt(value: Json | undefined, ...path: Path): Json | undefined {
  return follow(value, path);
}

export function objectAt(value: Json | undefined, ...path: Path): JsonObject | undefined {
  const found = follow(value, path);
  return isObject(found) ? found : undefined;
}

/** The list at `path`, or an empty one. */
export function listAt(value: Json | undefined, ...path: Path): readonly Json[] {
  const found = follow(value, path);
  return isList(found) ? found : [];
}

export function stringAt(value: Json | undefined, ...path: Path): string | undefined {
  const found = follow(value, path);
  return typeof found === 'string' ? found : undefined;
}

export function numberAt(value: Json | undefined, ...path: Path): number | undefined {
  const found = follow(value, path);
  return typeof found === 'number' ? found : undefined;
}

/** A scalar as text, and nothing for anything else: `String` throws on a map that has a key named `toString`. */
export function scalarText(value: Json | undefined): string {
  return typeof value === 'object' || value === undefined ? '' : String(value);
}

/** Assigns a key that a user chose; plain assignment to `__proto__` would change the prototype instead. */
export function setMember<T>(target: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy with `replacement` at `path`; the rest is shared, and missing maps are made. */
export function withValueAt(value: Json | undefined, path: Path, replacement: Json): Json {
  const [step, ...rest] = path;
  if (step === undefined) return replacement;
  const child = withValueAt(valueAt(value, step), rest, replacement);
  if (typeof step === 'number') return listAt(value).with(step, child);
  return { ...objectAt(value), [step]: child };
}

/** Maps merge at every depth; anything else in `over` replaces what is in `base`. */
export function mergeObjects(base: JsonObject, over: JsonObject): JsonObject {
  const merged: Record<string, Json | undefined> = { ...base };
  for (const key of Object.keys(over)) {
    const value = over[key];
    if (value === undefined) continue;
    const under = valueAt(base, key);
    setMember(merged, key, isObject(value) && isObject(under) ? mergeObjects(under, value) : value);
  }
  return merged;
}

export function jsonEquals(a: Json | undefined, b: Json | undefined): boolean {
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => jsonEquals(item, b[index]));
  if (!isObject(a) || !isObject(b)) return a === b;
  return [...Object.keys(a), ...Object.keys(b)].every((key) => jsonEquals(valueAt(a, key), valueAt(b, key)));
}

export function startsWithPath(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => path[index] === step);
}

/** `spec.containers[0].image`, with keys that hold a dot or a slash in brackets. */
export function formatPath(path: Path): string {
  return path.map(formatStep).join('');
}

export function formatStep(step: Path[number], index: number): string {
  if (typeof step === 'number') return `[${step}]`;
  if (!/^[\w$-]+$/.test(step)) return `[${JSON.stringify(step)}]`;
  return index === 0 ? step : `.${step}`;
}

const STEP = /\[\d+\]|\["(?:[^"\\]|\\.)*"\]|[^.[]+/g;

function stepIn(brackets: string): string | number {
  return brackets.startsWith('"') ? String(JSON.parse(brackets)) : Number(brackets);
}

/** The inverse of `formatPath`. */
export function parsePath(field: string): Path {
  return (field.match(STEP) ?? []).map((step) => (step.startsWith('[') ? stepIn(step.slice(1, -1)) : step));
}

/** Orders by code unit: the locale must never change the output. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
