import {
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  scalarText,
  stringAt,
  valueAt,
} from '../kube/json.ts';
import { CONTAINER_RESOURCE_FORM, isContainerResource, isQualifiedName } from '../kube/names.ts';
import { NANOS_PER_UNIT, quantityOf } from '../kube/quantity.ts';
import { chargedKey, intendedKey, isAcceptedKey, isExtendedResource, isHugePages } from './quota-keys.ts';

/** Something that the API server refuses and no schema shows. `requirement` completes "it ...". */
export interface Flaw {
  readonly path: Path;
  readonly requirement: string;
}

const POD_KEYS = ['pods', 'cpu', 'memory', 'requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];

/** Each scope, with the keys without a slash that it can limit. */
const SCOPE_KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ['Terminating', POD_KEYS],
  ['NotTerminating', POD_KEYS],
  ['BestEffort', ['pods']],
  ['NotBestEffort', POD_KEYS],
  ['PriorityClass', POD_KEYS],
  ['CrossNamespacePodAffinity', POD_KEYS],
  ['VolumeAttributesClass', ['persistentvolumeclaims', 'requests.storage']],
]);

export function takesValues(scope: string): boolean {
  return scope === 'PriorityClass' || scope === 'VolumeAttributesClass';
}

function isCount(key: string): boolean {
  if (key.includes('/')) return isExtendedResource(key) && !key.startsWith('requests.');
  return !/^(?:requests|limits)\./.test(chargedKey(key) ?? '');
}

/** `strict` also refuses the keys that Kubernetes accepts and then never enforces. */
export function hardFlaws(hard: JsonObject | undefined, strict: boolean): Flaw[] {
  return Object.entries(hard ?? {}).flatMap(([key, value]) => {
    const path = [key];
    if (!isAcceptedKey(key) || (strict && !chargedKey(key))) {
      const meant = intendedKey(key);
      const hint = meant ? `, here ${meant}` : ', such as requests.cpu, pods or count/jobs.batch';
      return [{ path, requirement: `must be under a key that Kubernetes enforces${hint}` }];
    }
    const nanos = quantityOf(value)?.nanos ?? 0n;
    if (nanos < 0n) return [{ path, requirement: 'must not be negative' }];
    return isCount(key) && nanos % NANOS_PER_UNIT !== 0n ? [{ path, requirement: 'must be a whole number' }] : [];
  });
}

function scopeRequirement(name: string, siblings: readonly Json[], keys: readonly string[]): string | undefined {
  const allowed = SCOPE_KEYS.get(name);
  if (!allowed) return `must be one of ${[...SCOPE_KEYS.keys()].join(', ')}`;
  if (siblings.includes(`Not${name}`)) return `must not stand beside Not${name}`;
  const foreign = keys.find((key) => !key.includes('/') && !allowed.includes(key));
  return foreign && `must not be used with ${foreign}: this scope limits only ${allowed.join(', ')}`;
}

function operatorRequirement(expression: Json): string | undefined {
  const operator = stringAt(expression, 'operator') ?? '';
  const hasValues = listAt(expression, 'values').length > 0;
  if (!takesValues(stringAt(expression, 'scopeName') ?? '') && operator !== 'Exists') return 'must be Exists';
  if (operator === 'In' || operator === 'NotIn') return hasValues ? undefined : 'must come with values';
  if (operator !== 'Exists' && operator !== 'DoesNotExist') return 'must be In, NotIn, Exists or DoesNotExist';
  return hasValues ? 'must come without values' : undefined;
}

function flawAt(path: Path, requirement: string | undefined): Flaw[] {
  return requirement ? [{ path, requirement }] : [];
}

export function resourceQuotaFlaws(spec: JsonObject | undefined): Flaw[] {
  const hard = objectAt(spec, 'hard');
  const keys = Object.keys(hard ?? {});
  const scopes = listAt(spec, 'scopes');
  const expressions = listAt(spec, 'scopeSelector', 'matchExpressions');
  const selected = expressions.map((expression) => stringAt(expression, 'scopeName') ?? '');
  const [listed, distinct] = [[...new Set(scopes)], [...new Set(selected)]];
  return [
    ...hardFlaws(hard, false).map((flaw) => ({ ...flaw, path: ['hard', ...flaw.path] })),
    ...listed.flatMap((name) =>
      flawAt(['scopes', scopes.indexOf(name)], scopeRequirement(scalarText(name), listed, keys)),
    ),
    ...expressions.flatMap((expression, index) => {
      const path = ['scopeSelector', 'matchExpressions', index];
      return [
        ...flawAt([...path, 'scopeName'], scopeRequirement(selected[index] ?? '', distinct, keys)),
        ...flawAt([...path, 'operator'], operatorRequirement(expression)),
      ];
    }),
  ];
}

const ASCENDING = ['min', 'defaultRequest', 'default', 'max'];
const LIMIT_TYPES = ['Container', 'Pod', 'PersistentVolumeClaim'];

function nameRequirement(type: string | undefined, resource: string): string | undefined {
  if (type === 'Container' || type === 'Pod')
    return isContainerResource(resource) ? undefined : `must be under ${CONTAINER_RESOURCE_FORM}`;
  return resource === 'storage' || isAcceptedKey(resource) ? undefined : 'must be under a resource such as storage';
}

function* resourceFlaws(item: Json, resource: string): Generator<Flaw> {
  const amount = (field: string): bigint | undefined => quantityOf(valueAt(item, field, resource))?.nanos;
  const given = ASCENDING.filter((field) => amount(field) !== undefined);
  yield* flawAt([given[0] ?? 'maxLimitRequestRatio', resource], nameRequirement(stringAt(item, 'type'), resource));
  for (const [index, field] of given.entries()) {
    const next = given[index + 1];
    if (next && (amount(field) ?? 0n) > (amount(next) ?? 0n)) {
      yield { path: [field, resource], requirement: `must not be above ${next}.${resource}` };
    }
  }
  const [request, limit] = [amount('defaultRequest'), amount('default') ?? amount('max')];
  if ((isExtendedResource(resource) || isHugePages(resource)) && request && limit && request < limit) {
    yield { path: ['defaultRequest', resource], requirement: 'must equal the default limit' };
  }
  yield* flawAt(['maxLimitRequestRatio', resource], ratioRequirement(amount));
}

function ratioRequirement(amount: (field: string) => bigint | undefined): string | undefined {
  const [ratio, min, max] = [amount('maxLimitRequestRatio'), amount('min'), amount('max')];
  if (ratio === undefined) return undefined;
  if (ratio < NANOS_PER_UNIT) return 'must be at least 1';
  return min && max && ratio * min > max * NANOS_PER_UNIT ? 'must not be above max divided by min' : undefined;
}

function typeRequirement(item: Json, isRepeat: boolean): string | undefined {
  const type = stringAt(item, 'type') ?? '';
  const has = (field: string): boolean => Object.keys(objectAt(item, field) ?? {}).length > 0;
  if (!LIMIT_TYPES.includes(type) && !(type.includes('/') && isQualifiedName(type)))
    return `must be one of ${LIMIT_TYPES.join(', ')}`;
  if (isRepeat) return 'must appear only once in a LimitRange';
  if (type === 'Pod' && (has('default') || has('defaultRequest'))) return 'must be Container to have defaults';
  const isBounded = ['min', 'max'].some((field) => valueAt(item, field, 'storage') !== undefined);
  return type === 'PersistentVolumeClaim' && !isBounded ? 'must come with min.storage or max.storage' : undefined;
}

export function limitRangeFlaws(spec: JsonObject | undefined): Flaw[] {
  const seen = new Set<string | undefined>();
  return listAt(spec, 'limits').flatMap((item, index) => {
    const isRepeat = seen.has(stringAt(item, 'type'));
    seen.add(stringAt(item, 'type'));
    const resources = [...ASCENDING, 'maxLimitRequestRatio'].flatMap((field) =>
      Object.keys(objectAt(item, field) ?? {}),
    );
    const flaws = [
      ...flawAt(['type'], typeRequirement(item, isRepeat)),
      ...[...new Set(resources)].flatMap((resource) => [...resourceFlaws(item, resource)]),
    ];
    return flaws.map((flaw) => ({ ...flaw, path: ['limits', index, ...flaw.path] }));
  });
}
