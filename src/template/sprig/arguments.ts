import type { Json } from '../../kube/json.ts';
import { absent, fail } from '../failure.ts';
import { characters, type Parameter, type TemplateFunction, whole } from '../signature.ts';
import { fromJson, isMap, isNil, isSlice, typeName, type Value } from '../values.ts';

function wrongType(value: Value, wanted: string): never {
  return isNil(value) ? absent('the value is not set') : fail(`it needs ${wanted}, not a ${typeName(value)}`);
}

// Sprig's functions are typed, so Go converts nothing for them.

export const string: Parameter<string> = (value, spend) =>
  typeof value === 'string' ? characters(value, spend) : wrongType(value, 'text');

export const slice: Parameter<readonly Value[]> = (value, spend) => {
  whole(value, spend);
  return isSlice(value) ? value : wrongType(value, 'a list');
};

/** `set` and `merge` change the map that they are given. */
export const dictionary: Parameter<Map<string, Value>> = (value, spend) => {
  whole(value, spend);
  return isMap(value) ? (value as Map<string, Value>) : isNil(value) ? new Map() : wrongType(value, 'a map');
};

/** Any number of arguments of one sort. */
export function each<T>(parameter: Parameter<T>, body: (args: T[]) => Value): TemplateFunction {
  return { arity: 0, variadic: true, call: (args, spend) => body(args.map((value) => parameter(value, spend))) };
}

export function copyOf(value: Value, leaf: (value: Value) => Value = (it) => it): Value {
  if (isSlice(value)) return value.map((item) => copyOf(item, leaf));
  return isMap(value) ? new Map([...value].map(([key, member]) => [key, copyOf(member, leaf)])) : leaf(value);
}

/** As Go decodes JSON that has no type: every number is a float, so a million prints as 1e+06. */
export function untyped(json: Json | undefined): Value {
  return copyOf(fromJson(json), (value) => (typeof value === 'bigint' ? Number(value) : value));
}
