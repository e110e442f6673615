import { areEqual } from '../../../template/builtins.ts';
import {
  anything,
  type FunctionTable,
  fixed,
  integer,
  type TemplateFunction,
  text,
  variadic,
  whole,
} from '../../../template/signature.ts';
import { isSlice, memberAt, numberOf, textOf, type Value } from '../../../template/values.ts';
import { DIALECTS } from '../dialects.ts';
import { pairsOf } from './choices.ts';
import { itemAt } from './collections.ts';

// Readers of a Kubernetes object, which at render time is the resource itself or a part of it.

function reader(fallback: Value, ...path: string[]): TemplateFunction {
  return fixed([anything], (object) => memberAt(object, path) ?? fallback);
}

/** The texts at `member` of each item of the list at `spec.key`, with commas between them. */
function lister(key: string, ...member: string[]): TemplateFunction {
  return fixed([whole], (object) => {
    const items = memberAt(object, ['spec', key]);
    const found = isSlice(items) ? items.flatMap((item) => memberAt(item, member)) : [];
    return found.map(textOf).filter(Boolean).join(', ');
  });
}

function containerField(object: Value, index: number, field: string): Value {
  return memberAt(itemAt(memberAt(object, ['spec', 'template', 'spec', 'containers']), index), [field]);
}

function findBy(items: Value, key: string, wanted: Value): Value {
  return isSlice(items) ? items.find((item) => areEqual(memberAt(item, [key]), wanted)) : undefined;
}

function metadataValue(object: Value, map: string, key: string): Value {
  return memberAt(object, ['metadata', map, key]) ?? '';
}

function metadataReaders(noun: string, map: string): FunctionTable {
  return {
    [`get${noun}`]: fixed([anything, text], (object, key) => metadataValue(object, map, key)),
    [`has${noun}`]: fixed([anything, text], (object, key) => metadataValue(object, map, key) !== ''),
    [`get${noun}Int`]: fixed([anything, text], (object, key) => {
      const number = numberOf(metadataValue(object, map, key));
      return typeof number === 'bigint' ? number : 0n;
    }),
  };
}

/** How the resource came through the operator's gateway, which says so in annotations. */
function serveFunctions(): FunctionTable {
  const aspects = ['Target', 'Alias', 'Source'];
  const served = (object: Value, aspect: string): Value =>
    DIALECTS.map(({ group }) => metadataValue(object, 'annotations', `${group}/serve-${aspect.toLowerCase()}`)).find(
      Boolean,
    ) ?? '';
  const readers = aspects.flatMap((aspect) => [
    [`getServe${aspect}`, fixed([anything], (object) => served(object, aspect))],
    [`hasServe${aspect}`, fixed([anything], (object) => served(object, aspect) !== '')],
  ]);
  return {
    ...Object.fromEntries(readers),
    isDirectApply: fixed([anything], (object) => aspects.every((aspect) => served(object, aspect) === '')),
  };
}

export function objectFunctions(): FunctionTable {
  return {
    ...metadataReaders('Label', 'labels'),
    ...metadataReaders('Annotation', 'annotations'),
    ...serveFunctions(),
    labelMatches: variadic(
      anything,
      text,
      (object, labels) =>
        labels.length % 2 === 0 &&
        pairsOf(labels).every(([key, value]) => metadataValue(object, 'labels', key) === value),
    ),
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
    desiredReplicas: reader(1n, 'spec', 'replicas'),
    hpaMinReplicas: reader(1n, 'spec', 'minReplicas'),
    hpaMaxReplicas: reader(0n, 'spec', 'maxReplicas'),
    ingressClassName: reader('', 'spec', 'ingressClassName'),
    ingressRules: lister('rules', 'host'),
    ingressTLSHosts: lister('tls', 'hosts'),
    pvcAccessModes: lister('accessModes'),
    pvcCapacity: reader('', 'spec', 'resources', 'requests', 'storage'),
    pvcStorageClass: reader('', 'spec', 'storageClassName'),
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
