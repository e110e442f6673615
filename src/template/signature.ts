import type { Spend } from '../source/budget.ts';
import { absent, fail } from './failure.ts';
import { costOf, isMap, isNil, isSlice, numberOf, textOf, typeName, type Value, type ValueMap } from './values.ts';

export interface TemplateFunction {
  readonly arity: number;
  /** Takes `arity` arguments or more. */
  readonly variadic?: boolean;
  /** An argument that passes is the result, and those after it are not evaluated. */
  readonly stopsAt?: (value: Value) => boolean;
  readonly call: (args: readonly Value[], spend: Spend) => Value;
}

export type FunctionTable = Readonly<Record<string, TemplateFunction>>;

/** Converts an argument, and pays for reading it. Where Go insists on one type, this takes any that makes sense. */
export type Parameter<T> = (value: Value, spend: Spend) => T;

/** For an argument that is passed on or looked into, but not read in full. */
export const anything: Parameter<Value> = (value) => value;

export const whole: Parameter<Value> = (value, spend) => {
  spend(costOf(value));
  return value;
};

export const text: Parameter<string> = (value, spend) => textOf(whole(value, spend));

/** For text that is worked through character by character, which costs more than copying it. */
export const characters: Parameter<string> = (value, spend) => {
  const result = text(value, spend);
  spend(result.length >>> 1);
  return result;
};

export const number: Parameter<bigint | number> = (value) =>
  numberOf(value) ?? (isNil(value) ? absent('a number is missing') : fail(`this ${typeName(value)} is not a number`));

export const integer: Parameter<number> = (value, spend) => {
  const result = Number(number(value, spend));
  return Number.isInteger(result) ? result : fail('a whole number is needed');
};

export const list: Parameter<readonly Value[]> = (value, spend) => {
  whole(value, spend);
  return isSlice(value) ? value : [];
};

export const map: Parameter<ValueMap> = (value, spend) => {
  whole(value, spend);
  return isMap(value) ? value : new Map();
};

type Parameters<T extends unknown[]> = { readonly [K in keyof T]: Parameter<T[K]> };

export function fixed<T extends unknown[]>(
  parameters: Parameters<T>,
  body: (...args: NoInfer<T>) => Value,
): TemplateFunction {
  return {
    arity: parameters.length,
    call: (args, spend) => body(...(parameters.map((convert, index) => convert(args[index], spend)) as T)),
  };
}

/** One argument, then any number of another sort. */
export function variadic<First, Rest>(
  first: Parameter<First>,
  rest: Parameter<Rest>,
  body: (first: First, rest: Rest[], spend: Spend) => Value,
): TemplateFunction {
  return {
    arity: 1,
    variadic: true,
    call: ([head, ...tail], spend) =>
      body(
        first(head, spend),
        tail.map((value) => rest(value, spend)),
        spend,
      ),
  };
}
