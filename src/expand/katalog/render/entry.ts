import { readBoolean } from '../../../api/katalog/scalars.ts';
import { formatPath, type JsonObject, type Path, stringAt } from '../../../kube/json.ts';
import { refOf } from '../../../kube/object.ts';
import type { Resource } from '../../../source/resource.ts';
import { isMap, isSlice, sortedEntries, textOf, type Value } from '../../../template/values.ts';
import { tlsSecretName } from '../build/network.ts';
import type { ResourceEntry } from '../model.ts';
import { isStated, isTemplate, keysOf, partAt, textIn } from '../part.ts';
import { unknownProfile } from '../profile-slots.ts';
import { allOf, type ConditionResult, passes } from './conditions.ts';
import { renderEntry, renderText } from './fields.ts';
import { describePart, expectObject, fieldBehind, findingFor, type Instance, reportFailure } from './instance.ts';
import { buildObjects, metadataPath, refsOf, reportField } from './objects.ts';
import type { Pass } from './origin.ts';
import { applyProfiles, type Profiled } from './profiles.ts';
import { attempt, PlacedFailure, type TemplateScope } from './scope.ts';
import { checkNamespace } from './validate.ts';

const COPIES = ['fromSecret', 'fromConfigMap', 'fromNetworkPolicy', 'fromResourceQuota', 'fromLimitRange'];

interface Iteration {
  readonly scope: TemplateScope;
  readonly variables?: ReadonlyMap<string, Path>;
}

/** A template as the field gives either the collection itself, or a path to it. */
function collectionOf(instance: Instance, scope: TemplateScope, { part, inputs }: ResourceEntry): [Value, Path] {
  const field = partAt(part, 'forEach', 'field');
  const given = scope.value(field);
  if (isTemplate(field.value) && typeof given !== 'string')
    return [given, fieldBehind(instance, field, { inputs }) ?? []];
  return [scope.lookUp(textOf(given), field), keysOf(textOf(given))];
}

function reportScalar(instance: Instance, { part, list }: ResourceEntry, field: Path): void {
  const name = formatPath(field) || 'its field';
  const problem = {
    rule: 'katalog.warned',
    message: `In ${list} of ${describePart(part)}: forEach gives no objects, as ${name} is neither a list nor a map.`,
    remedy: `Write ${name} as a list, even if it has one item.`,
  } as const;
  instance.findings.push(findingFor(instance, partAt(part, 'forEach'), problem, field));
}

function iterationsOf(instance: Instance, scope: TemplateScope, entry: ResourceEntry): Iteration[] {
  if (partAt(entry.part, 'forEach').value === undefined) return [{ scope }];
  const [collection, path] = collectionOf(instance, scope, entry);
  const names = ['item', textIn(entry.part, 'forEach', 'as') || 'item'];
  const iteration = (index: number, item: Value, step: string | number, more: [string, Value][] = []): Iteration => ({
    scope: scope.with([['index', BigInt(index)], ...more, ...names.map((name) => [name, item] as const)]),
    variables: new Map([...names, 'value'].map((name) => [name, [...path, step]])),
  });
  if (isSlice(collection)) return collection.map((item, index) => iteration(index, item, index));
  if (!isMap(collection)) {
    if (textOf(collection) !== '') reportScalar(instance, entry, path);
    return [];
  }
  return sortedEntries(collection).map(([key, value], index) => iteration(index, key, key, [['value', value]]));
}

/** The first field that asks for what only an operator can do. */
function runtimeNeed({ part, list }: ResourceEntry, fields: JsonObject): PlacedFailure | undefined {
  const need = (key: string, what: string): PlacedFailure =>
    new PlacedFailure('runtime', `${what} (${key})`, partAt(part, key));
  if (list === 'custom') return undefined;
  const copy = COPIES.find((key) => stringAt(fields, key));
  if (copy) return need(copy, 'a live object to copy');
  if (isStated(partAt(part, 'autoscale').value)) return need('autoscale', 'live metrics');
  if (list !== 'secrets') return undefined;
  if (fields.tls !== undefined) return need('tls', 'a generated certificate');
  if (readBoolean(stringAt(fields, 'once') ?? '')) return need('once', 'a value that is generated once and then kept');
  return /^(?:never)?$/.test(stringAt(fields, 'rotateAfter') ?? '') ? undefined : need('rotateAfter', 'the clock');
}

/** Without a name there is nothing that could supply the object, so the finding is about the resource. */
function reportNeed(pass: Pass, scope: TemplateScope, fields: JsonObject, need: PlacedFailure): void {
  const { instance, entry } = pass;
  const identity = [
    ['toNamespaces'],
    ['apiVersion'],
    ['kind'],
    ...['name', 'namespace'].map((key) => [...metadataPath(pass), key]),
  ];
  const failures: PlacedFailure[] = [];
  for (const field of identity) renderText({ scope, failures }, partAt(entry.part, ...field));
  if (failures.length > 0) reportFailure(instance, need, pass);
  else for (const ref of refsOf(pass, fields)) expectObject(instance, ref, need);
}

/** An entry whose whole content is a profile cannot do without one. */
function unknownProfiles({ entry }: Pass, { unknown, fields }: Profiled): Profiled['unknown'] {
  if (
    entry.list !== 'networkPolicies' ||
    fields.profile !== '' ||
    fields.ingress ||
    fields.egress ||
    fields.policyTypes
  )
    return unknown;
  return [{ slot: { profileClass: entry.list, reference: ['profile'], target: [], exclusive: [] }, name: '' }];
}

function expectCertificate(pass: Pass, fields: JsonObject, { object }: Resource): void {
  const { instance, entry } = pass;
  if (entry.list !== 'ingresses' || !readBoolean(stringAt(fields, 'tls', 'create') ?? '')) return;
  const name = tlsSecretName(stringAt(fields, 'tls', 'secretName'), instance.ref.name);
  const need = new PlacedFailure(
    'runtime',
    'a generated certificate (tls.create)',
    partAt(entry.part, 'tls', 'create'),
  );
  expectObject(instance, { apiVersion: 'v1', kind: 'Secret', namespace: object.metadata.namespace, name }, need);
}

function renderOnce(
  instance: Instance,
  entry: ResourceEntry,
  { scope, variables }: Iteration,
  outer: ConditionResult,
): Resource[] {
  const verdict = allOf([outer, passes(scope, entry.part)]);
  if (verdict === false) return [];
  const failures: PlacedFailure[] = [];
  const { profiles } = instance.definition.library;
  const profiled = applyProfiles({ scope, failures }, entry, renderEntry({ scope, failures }, entry), profiles);
  const { fields, supplied } = profiled;
  const pass = { instance, entry, supplied, variables, inputs: entry.inputs };

  const need =
    verdict === true ? (runtimeNeed(entry, fields) ?? failures.find(({ kind }) => kind === 'runtime')) : verdict;
  if (need?.kind === 'runtime') reportNeed(pass, scope, fields, need);
  else for (const failure of need ? [need] : failures) reportFailure(instance, failure, pass);
  if (need || failures.length > 0) return [];
  const unknown = unknownProfiles(pass, profiled);
  for (const { slot, name } of unknown)
    reportField(pass, slot.reference, unknownProfile(profiles, slot.profileClass, name));
  if (unknown.length > 0) return [];

  const resources = buildObjects(pass, fields);
  for (const resource of resources) {
    expectCertificate(pass, fields, resource);
    checkPlacement(pass, resource);
  }
  return resources;
}

function checkPlacement(pass: Pass, resource: Resource): void {
  const { instance } = pass;
  const { allowedNamespaces, restrictedNamespaces } = instance.definition;
  const ref = refOf(resource.object);
  // The resource's own namespace has been checked already.
  const isLimited = allowedNamespaces.length + restrictedNamespaces.length > 0;
  if (!isLimited || (ref.namespace && ref.namespace === instance.ref.namespace)) return;
  checkNamespace(instance, ref, resource.origin(['metadata', ref.namespace ? 'namespace' : 'name']).setting);
}

/** `gate` is the verdict of the conditions on the resource as a whole. */
export function renderObjects(
  instance: Instance,
  root: TemplateScope,
  entry: ResourceEntry,
  gate: ConditionResult,
): Resource[] {
  const scope = root.withInputs(entry.inputs);
  const outer = allOf([gate, passes(scope, entry.block)]);
  if (outer === false) return [];
  const iterations = attempt(() => iterationsOf(instance, scope, entry));
  if (!(iterations instanceof PlacedFailure))
    return iterations.flatMap((iteration) => renderOnce(instance, entry, iteration, outer));
  if (iterations.kind !== 'absent') reportFailure(instance, iterations, entry);
  return [];
}
