import { type Json, type JsonObject, listAt, objectAt, type Path, stringAt, valueAt } from '../json.ts';
import { type GroupKind, type KubeObject, versionOf } from '../object.ts';
import { Correlation } from './correlation.ts';
import { withDefaults } from './defaults.ts';
import { notInEnum, type SchemaProblem } from './problem.ts';
import { type Schema, type Steps, schemaOf } from './structural.ts';
import { surveyFields } from './unknown-fields.ts';
import { checkValue } from './values.ts';

const MOST_STEPS = 1_000_000;

export interface CheckedResource {
  /** With the CRD's defaults and without the nulls that it does not allow: what a controller would read. */
  readonly defaulted: KubeObject;
  /** That, as the server validates it: with a status subresource, it has the old object's status or none. */
  readonly stored: KubeObject;
  /** Pairs `stored` with the old object, if there is one. */
  readonly update?: Correlation;
  readonly problems: readonly SchemaProblem[];
  /** Where it holds other resources, each with `metadata` of its own. */
  readonly embedded: readonly Path[];
  /** The work that the check took. */
  readonly steps: number;
}

/** The kind that a CustomResourceDefinition defines. */
export function kindDefinedBy(crd: JsonObject): GroupKind | undefined {
  const group = stringAt(crd, 'spec', 'group');
  const kind = stringAt(crd, 'spec', 'names', 'kind');
  return group && kind ? { group, kind } : undefined;
}

function servedVersions(crd: JsonObject): Json[] {
  return listAt(crd, 'spec', 'versions').filter((version) => valueAt(version, 'served') !== false);
}

function versionFor(crd: JsonObject, object: KubeObject): Json | undefined {
  return servedVersions(crd).find((version) => stringAt(version, 'name') === versionOf(object.apiVersion));
}

export function schemaFor(crd: JsonObject, object: KubeObject): Schema | undefined {
  const keywords = objectAt(versionFor(crd, object), 'schema', 'openAPIV3Schema');
  return keywords && schemaOf(keywords);
}

function defaultedResource(schema: Schema, object: KubeObject, steps: Steps): KubeObject {
  const { apiVersion, kind, metadata } = object;
  return { ...objectAt(withDefaults(schema, object, steps)), apiVersion, kind, metadata };
}

function unchecked(object: KubeObject, problems: readonly SchemaProblem[], steps = 0): CheckedResource {
  return { defaulted: object, stored: object, problems, embedded: [], steps };
}

function unserved(crd: JsonObject, object: KubeObject): SchemaProblem[] {
  const allowed = servedVersions(crd).map((it) => `${stringAt(crd, 'spec', 'group')}/${stringAt(it, 'name')}`);
  return allowed.length > 0 && !versionFor(crd, object) ? [notInEnum(['apiVersion'], object.apiVersion, allowed)] : [];
}

/**
 * Defaults and validates a custom resource as the API server does under strict field validation.
 * Neither `metadata` nor the CRD's CEL rules are checked here. `old` is the object that it updates.
 */
export function checkCustomResource(crd: JsonObject, object: KubeObject, old?: KubeObject): CheckedResource {
  const schema = schemaFor(crd, object);
  if (!schema) return unchecked(object, unserved(crd, object));
  const steps = { left: MOST_STEPS };
  const defaulted = defaultedResource(schema, object, steps);
  const before = old && defaultedResource(schema, old, steps);
  const { status: _, ...withoutStatus } = defaulted;
  const hasSubresource = objectAt(versionFor(crd, object), 'subresources', 'status') !== undefined;
  const stored = hasSubresource
    ? { ...withoutStatus, ...(before?.status !== undefined && { status: before.status }) }
    : defaulted;
  const update = before && new Correlation(schema, stored, before);
  const { problems: unknown, embedded } = surveyFields(schema, object);
  const invalid = checkValue(schema, stored, [], steps)
    .filter(({ path }) => !(hasSubresource && path[0] === 'status'))
    .map((problem): SchemaProblem => (update?.excuses(problem.path) ? { ...problem, isRatcheted: true } : problem));
  if (steps.left >= 0)
    return { defaulted, stored, update, problems: [...unknown, ...invalid], embedded, steps: MOST_STEPS - steps.left };
  const message = `takes more than ${MOST_STEPS} steps to check against its CRD`;
  return unchecked(object, [{ type: 'limit', path: [], message }], MOST_STEPS);
}
