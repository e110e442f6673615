import * as z from 'zod';
import type { SourceKind } from '../api/kind.ts';
import { POLICY_KINDS, SOURCE_KINDS } from '../api/kinds.ts';
import { POLICY_TEST } from '../api/policy-test.ts';
import { RENDER, renderSchema } from '../api/render.ts';
import { isList, isObject, type Json, type Path, valueAt, withValueAt } from '../kube/json.ts';

/** Known only so that they stay out of the output. */
const UNREAD_KINDS = ['Komposer', 'Simulate', 'E2E'];

export const EDITABLE_KINDS: readonly SourceKind[] = [
  ...new Set([...SOURCE_KINDS, ...POLICY_KINDS].filter(({ kind }) => !UNREAD_KINDS.includes(kind))),
  POLICY_TEST,
  { ...RENDER, versions: ['v1'], schema: renderSchema },
];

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

async function generate({ kind, schema }: SourceKind): Promise<z.core.JSONSchema.BaseSchema> {
  // Draft 7 is what yaml-language-server reads.
  const options = { target: 'draft-7', io: 'input', unrepresentable: 'any' } as const;
  if (kind !== 'Katalog' && kind !== 'Motif') return z.toJSONSchema(schema(), options);
  // These are listed with only an outline. Their blocks repeat so often that writing each out would take megabytes.
  const { editorSchemas } = await import('../api/katalog/documents.ts');
  return z.toJSONSchema(editorSchemas()[kind], { ...options, reused: 'ref' });
}

export async function editorSchemaOf(type: SourceKind): Promise<Json> {
  const generated = await generate(type);
  const apiVersions = type.versions.map((version) => [type.group, version].filter(Boolean).join('/'));
  const properties = { ...generated.properties, apiVersion: { enum: apiVersions }, kind: { enum: [type.kind] } };
  const required = [...new Set(['apiVersion', 'kind', ...(generated.required ?? [])])];
  return withTextAsTyped({ ...generated, title: type.kind, properties, required } as unknown as Json);
}
