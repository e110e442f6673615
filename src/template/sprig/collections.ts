import { fail } from '../failure.ts';
import { encodeJson } from '../json.ts';
import { type FunctionTable, fixed, integer, type TemplateFunction, variadic, whole } from '../signature.ts';
import { isMap, isNil, isTruthy, printValue, sortedEntries, type Value, type ValueMap } from '../values.ts';
import { copyOf, dictionary, each, slice, string } from './arguments.ts';

const MOST_COUNTED = 100_000;

/** Equal for values that Go takes for deeply equal, where 1 is not 1.0. */
function identity(value: Value): string {
  return typeof value + encodeJson(value);
}

/** As the library mergo does: maps merge, and a member replaces an empty one, or any with `overwrite`. */
export function mergeInto(target: Map<string, Value>, source: ValueMap, overwrite: boolean): Map<string, Value> {
  for (const [key, member] of source) {
    const present = target.get(key);
    if (isMap(present) && isMap(member)) mergeInto(present as Map<string, Value>, member, overwrite);
    else if (overwrite || (!isTruthy(present) && !isNil(member))) target.set(key, member);
  }
  return target;
}

/** What goes into a map is copied, so that no map comes to hold itself. */
function merging(overwrite: boolean): TemplateFunction {
  return variadic(dictionary, dictionary, (target, sources) =>
    sources.reduce((sum, source) => mergeInto(sum, copyOf(source) as ValueMap, overwrite), target),
  );
}

function picking(keeps: boolean): TemplateFunction {
  return variadic(dictionary, string, (members, keys) => {
    const named = new Set(keys);
    return new Map([...members].filter(([key]) => named.has(key) === keeps));
  });
}

function dig(args: readonly Value[]): Value {
  let value = args.at(-1);
  for (const key of args.slice(0, -2)) {
    if (!isMap(value) || typeof key !== 'string') return fail('it needs keys, a default, and maps within maps');
    if (!value.has(key)) return args.at(-2);
    value = value.get(key);
  }
  return value;
}

function countTo(end: number): bigint[] {
  if (Math.abs(end) > MOST_COUNTED) fail('it counts further than 100,000');
  return Array.from({ length: Math.abs(end) }, (_, index) => BigInt(Math.sign(end) * index));
}

export function collectionFunctions(): FunctionTable {
  const append = fixed([slice, whole], (items, item) => [...items, item]);
  return {
    list: each(whole, (items) => items),
    first: fixed([slice], (items) => items[0]),
    last: fixed([slice], (items) => items.at(-1)),
    rest: fixed([slice], (items) => items.slice(1)),
    initial: fixed([slice], (items) => items.slice(0, -1)),
    append,
    push: append,
    prepend: fixed([slice, whole], (items, item) => [item, ...items]),
    concat: each(slice, (lists) => lists.flat()),
    reverse: fixed([slice], (items) => items.toReversed()),
    compact: fixed([slice], (items) => items.filter(isTruthy)),
    uniq: fixed([slice], (items) => [...new Map(items.map((item) => [identity(item), item])).values()]),
    without: variadic(slice, whole, (items, omitted) => {
      const identities = new Set(omitted.map(identity));
      return items.filter((item) => !identities.has(identity(item)));
    }),
    has: {
      arity: 2,
      call: ([item, items], spend) =>
        slice(items ?? [], spend)
          .map(identity)
          .includes(identity(whole(item, spend))),
    },
    until: { arity: 1, call: ([end], spend) => whole(countTo(integer(end, spend)), spend) },
    dict: each(
      whole,
      (flat) =>
        new Map(
          flat.flatMap((key, at) =>
            at % 2 === 0 ? [[printValue(key), at + 1 < flat.length ? flat[at + 1] : '']] : [],
          ),
        ),
    ),
    get: fixed([dictionary, string], (members, key) => (members.has(key) ? members.get(key) : '')),
    hasKey: fixed([dictionary, string], (members, key) => members.has(key)),
    set: fixed([dictionary, string, whole], (members, key, member) => members.set(key, copyOf(member))),
    unset: fixed([dictionary, string], (members, key) => {
      members.delete(key);
      return members;
    }),
    // Go gives these two in any order.
    keys: each(dictionary, (maps) => maps.flatMap(sortedEntries).map(([key]) => key)),
    values: fixed([dictionary], (members) => sortedEntries(members).map(([, member]) => member)),
    pluck: variadic(string, dictionary, (key, maps) => maps.filter((it) => it.has(key)).map((it) => it.get(key))),
    pick: picking(true),
    omit: picking(false),
    dig: { ...each(whole, dig), arity: 3 },
    merge: merging(false),
    mergeOverwrite: merging(true),
    deepCopy: fixed([whole], (value) => copyOf(value)),
  };
}
