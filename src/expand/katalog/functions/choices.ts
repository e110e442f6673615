import { NO_VALUE } from '../../../template/evaluator.ts';
import { anything, type FunctionTable, fixed, text, variadic } from '../../../template/signature.ts';
import { isNumeric, isTruthy, type Value } from '../../../template/values.ts';

function isEmpty(value: Value): boolean {
  return !isTruthy(value) || value === NO_VALUE;
}

function orElse(value: Value, fallback: Value): Value {
  return isEmpty(value) ? fallback : value;
}

/** Motif inputs are text, so `"false"` has to count as the boolean that it spells. */
function isTrue(value: Value): boolean {
  return typeof value === 'string' ? value === 'true' : isTruthy(value);
}

/** Alternating keys and values. A last key without a value is left out. */
export function pairsOf(flat: readonly string[]): [key: string, value: string][] {
  return flat.flatMap((value, index) => (index % 2 === 1 ? [[flat[index - 1] ?? '', value]] : []));
}

export function choiceFunctions(): FunctionTable {
  return {
    default: fixed([anything, anything], (fallback, value) => orElse(value, fallback)),
    coalesce: { arity: 0, variadic: true, call: (args) => args.find((value) => !isEmpty(value)) },
    lookup: variadic(text, text, (wanted, table) => pairsOf(table).find(([key]) => key === wanted)?.[1] ?? ''),
    empty: fixed([anything], isEmpty),
    notEmpty: fixed([anything], (value) => !isEmpty(value)),
    ternary: fixed([anything, anything, anything], (test, yes, no) => (isEmpty(test) ? no : yes)),
    boolTernary: fixed([anything, anything, anything], (test, yes, no) => (isTrue(test) ? yes : no)),
    eqTernary: fixed([text, text, anything, anything], (value, target, yes, no) => (value === target ? yes : no)),
    boolDefault: fixed([anything, anything], (value, fallback) => (typeof value === 'boolean' ? value : fallback)),
    getOr: fixed([anything, anything], orElse),
    getStringOr: fixed([anything, anything], (value, fallback) =>
      typeof value === 'string' ? orElse(value, fallback) : fallback,
    ),
    getIntOr: fixed([anything, anything], (value, fallback) => {
      if (!isNumeric(value)) return fallback;
      return typeof value === 'number' && Number.isFinite(value) ? BigInt(Math.trunc(value)) : value;
    }),
    getBoolOr: fixed([anything, anything], (value, fallback) => (typeof value === 'boolean' ? value : fallback)),
  };
}
