import { readBoolean } from '../../../api/katalog/scalars.ts';
import { fail } from '../../../template/failure.ts';
import { decodeJson, encodeJson } from '../../../template/json.ts';
import {
  anything,
  characters,
  type FunctionTable,
  fixed,
  number,
  type Parameter,
  text,
  whole,
} from '../../../template/signature.ts';
import { isMap, isNil, isSlice, isTruthy, textOf, typeName, type Value } from '../../../template/values.ts';

const TYPE_TESTS = {
  typeMap: 'map',
  typeList: 'slice',
  typeString: 'string',
  typeNumber: 'number',
  typeBool: 'bool',
  typeNull: 'null',
} as const;

/** The type that a function or a condition's operator of this name tests for. */
export const TESTED_TYPES: ReadonlyMap<string, string> = new Map(Object.entries(TYPE_TESTS));

const decoded: Parameter<Value> = (value, spend) =>
  typeof value === 'string' ? decodeJson(characters(value, spend)) : value;

const numeric: Parameter<bigint | number> = (value, spend) => {
  const result = typeof value === 'boolean' || isNil(value) ? BigInt(value ?? false) : number(value, spend);
  return Number.isFinite(Number(result)) ? result : fail('the number is too large');
};

function toBool(spelling: string): boolean {
  return spelling !== '' && (readBoolean(spelling) ?? fail('this is not a boolean'));
}

export function conversionFunctions(): FunctionTable {
  const isComposite = (value: Value): boolean => isMap(value) || isSlice(value);
  const tests = [...TESTED_TYPES].map(([name, type]) => [name, fixed([anything], (value) => typeName(value) === type)]);
  return {
    ...Object.fromEntries(tests),
    typeOf: fixed([anything], typeName),
    isEmpty: fixed([anything], (value) => !isTruthy(value) && !['number', 'bool'].includes(typeName(value))),
    isScalar: fixed([anything], (value) => !isNil(value) && !isComposite(value)),
    isComposite: fixed([anything], isComposite),
    toInt: fixed([numeric], (value) => (typeof value === 'bigint' ? value : BigInt(Math.trunc(value)))),
    toFloat: fixed([numeric], Number),
    toBool: fixed([text], toBool),
    toString: fixed([text], (value) => value),
    toJson: fixed([whole], encodeJson),
    toJSON: fixed([whole], encodeJson),
    toList: fixed([characters], (value) => (value === '' ? [] : value.split(',').map((item) => item.trim()))),
    asList: fixed([decoded], (value) => (isSlice(value) ? value : [])),
    asMap: fixed([decoded], (value) => (isMap(value) ? value : new Map())),
    asString: fixed([whole], (value) => (isComposite(value) ? encodeJson(value) : textOf(value))),
  };
}
