import * as z from 'zod';
import { editorSchemas } from '../../api/katalog/documents.ts';
import { katalogRoleOf } from '../../api/katalog.ts';
import type { SourceKind } from '../../api/kind.ts';
import { POLICY_KINDS, SOURCE_KINDS } from '../../api/kinds.ts';
import { POLICY_TEST } from '../../api/policy-test.ts';
import { RENDER, renderSchema } from '../../api/render.ts';
import { isList, isObject, type Json, listAt, objectAt, type Path, valueAt, withValueAt } from '../../kube/json.ts';
import { annotate, type Manual, type Schema } from './annotate.ts';
import { APPLICATION_MANUAL, IDENTITY_MANUAL } from './descriptions/application.ts';
import { KATALOG_MANUALS } from './descriptions/katalog.ts';
import { POLICY_MANUALS } from './descriptions/policy.ts';

/** Known only so that they stay out of the output. */
const UNREAD_KINDS = ['Simulate', 'E2E'];

export const EDITABLE_KINDS: readonly SourceKind[] = [
  ...new Set([...SOURCE_KINDS, ...POLICY_KINDS].filter(({ kind }) => !UNREAD_KINDS.includes(kind))),
  POLICY_TEST,
  { ...RENDER, versions: ['v1'], schema: renderSchema },
];

const MANUALS: Readonly<Record<string, Manual>> = {
  Application: APPLICATION_MANUAL,
  Identity: IDENTITY_MANUAL,
  ...KATALOG_MANUALS,
  ...POLICY_MANUALS,
};

/** Draft 7 is what yaml-language-server reads. */
export const JSON_SCHEMA_OPTIONS = { target: 'draft-7', io: 'input', unrepresentable: 'any' } as const;

const NAME_AND_VALUE: Path = ['items', 'properties', 'value'];

/** Where, below a field's schema, presync reads `1.10` or `true` as the text that was typed. */
const TEXT_AS_TYPED: Readonly<Record<string, Path>> = {
  labels: ['additionalProperties'],
  annotations: ['additionalProperties'],
  podAnnotations: ['additionalProperties'],
  matchLabels: ['additionalProperties'],
  substitute: ['additionalProperties'],
  command: ['items'],
  args: ['items'],
  env: NAME_AND_VALUE,
  httpHeaders: NAME_AND_VALUE,
};

/** An editor must not flag what presync accepts. */
function withTextAsTyped(schema: Json): Json {
  if (isList(schema)) return schema.map(withTextAsTyped);
  if (!isObject(schema)) return schema;
  const members = Object.entries(schema).map(([key, member = null]) => [key, withTextAsTyped(member)]);
  return Object.entries(TEXT_AS_TYPED)
    .map(([field, below]) => ['properties', field, ...below, 'type'])
    .filter((path) => valueAt(schema, ...path) === 'string')
    .reduce<Json>(
      (loose, path) => withValueAt(loose, path, ['string', 'number', 'boolean']),
      Object.fromEntries(members),
    );
}

/** In a Katalog, a template may stand for a whole list or map. A pattern binds only text. */
function allowTemplate({ jsonSchema, path }: { jsonSchema: z.core.JSONSchema.BaseSchema; path: unknown[] }): void {
  const { type } = jsonSchema;
  if (path.length > 0 && (type === 'array' || type === 'object'))
    Object.assign(jsonSchema, { type: [type, 'string'], pattern: '\\{\\{' });
}

/** With the `apiVersion` and `kind` of this type. With no versions, any will do. */
export function identified(schema: Schema, { group, kind, versions }: Omit<SourceKind, 'schema'>): Json {
  const apiVersions = versions.map((version) => [group, version].filter(Boolean).join('/'));
  const apiVersion = versions.length > 0 ? { enum: apiVersions } : { type: 'string' };
  const properties = { ...objectAt(schema.properties), apiVersion, kind: { enum: [kind] } };
  const required = [...new Set(['apiVersion', 'kind', ...listAt(schema.required)])];
  return { ...schema, title: kind, properties, required };
}

export function editorSchemaOf(type: SourceKind): Json {
  const role = katalogRoleOf({ apiVersion: `${type.group}/v1`, kind: type.kind });
  // These are listed with only an outline. Their blocks repeat so often that writing each out would take megabytes.
  const generated = role
    ? z.toJSONSchema(editorSchemas()[role], { ...JSON_SCHEMA_OPTIONS, reused: 'ref', override: allowTemplate })
    : z.toJSONSchema(type.schema(), JSON_SCHEMA_OPTIONS);
  const schema = withTextAsTyped(generated as Json) as Schema;
  annotate(schema, MANUALS[role ?? type.kind] ?? { fields: {} });
  return identified(schema, type);
}
