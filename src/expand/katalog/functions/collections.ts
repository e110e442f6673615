import { areEqual, lengthOf } from '../../../template/builtins.ts';
import {
  anything,
  type FunctionTable,
  fixed,
  integer,
  list,
  map,
  type TemplateFunction,
  text,
  variadic,
  whole,
} from '../../../template/signature.ts';
import { isMap, isSlice, memberAt, sortedEntries, type Value } from '../../../template/values.ts';

export function itemAt(items: Value, index: number): Value {
  return isSlice(items) ? items[index] : undefined;
}

function filtering(keeps: boolean): TemplateFunction {
  return variadic(map, text, (members, keys) => {
    const named = new Set(keys);
    return new Map([...members].filter(([key]) => named.has(key) === keeps));
  });
}

export function collectionFunctions(): FunctionTable {
  return {
    listHas: {
      arity: 2,
      call: ([items, wanted], spend) => list(items, spend).some((item) => areEqual(item, whole(wanted, spend))),
    },
    listGet: fixed([anything, integer], itemAt),
    listLen: fixed([anything], (items) => (isSlice(items) ? lengthOf(items) : 0n)),
    mapGet: fixed([anything, text], (members, key) => (isMap(members) ? members.get(key) : undefined)),
    mapKeys: fixed([map], (members) => sortedEntries(members).map(([key]) => key)),
    mapValues: fixed([map], (members) => sortedEntries(members).map(([, value]) => value)),
    mapPick: filtering(true),
    mapOmit: filtering(false),
    get: variadic(anything, text, memberAt),
  };
}
