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

function itemAt(items: Value, index: number): Value {
  return isSlice(items) ? items[index] : undefined;
}

function reader(fallback: Value, ...path: string[]): TemplateFunction {
  return fixed([anything], (object) => memberAt(object, path) ?? fallback);
}

function containerField(object: Value, index: number, field: string): Value {
  return memberAt(itemAt(memberAt(object, ['spec', 'template', 'spec', 'containers']), index), [field]);
}

function findBy(items: Value, key: string, wanted: Value): Value {
  return isSlice(items) ? items.find((item) => areEqual(memberAt(item, [key]), wanted)) : undefined;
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
    getLabel: fixed([anything, text], (object, key) => memberAt(object, ['metadata', 'labels', key]) ?? ''),
    getAnnotation: fixed([anything, text], (object, key) => memberAt(object, ['metadata', 'annotations', key]) ?? ''),
    meta: reader(new Map(), 'metadata'),
    spec: reader(new Map(), 'spec'),
    labels: reader(new Map(), 'metadata', 'labels'),
    annotations: reader(new Map(), 'metadata', 'annotations'),
    name: reader('', 'metadata', 'name'),
    namespace: reader('', 'metadata', 'namespace'),
    resourceName: reader('', 'metadata', 'name'),
    resourceNamespace: reader('', 'metadata', 'namespace'),
    resourceCPU: reader('', 'spec', 'resources', 'requests', 'cpu'),
    resourceMemory: reader('', 'spec', 'resources', 'requests', 'memory'),
    containerImage: fixed([anything, integer], (object, index) => containerField(object, index, 'image') ?? ''),
    containerEnv: fixed(
      [whole, integer, text],
      (object, index, name) => memberAt(findBy(containerField(object, index, 'env'), 'name', name), ['value']) ?? '',
    ),
    containerPort: fixed(
      [whole, integer, integer],
      (object, index, port) => findBy(containerField(object, index, 'ports'), 'containerPort', port) !== undefined,
    ),
  };
}
