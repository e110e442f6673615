import * as z from 'zod';
import { metadata } from '../../api/fields.ts';
import { resourceFields } from '../../expand/katalog/fields-read.ts';
import type { Definition } from '../../expand/katalog/model.ts';
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../kube/json.ts';
import type { Schema } from './annotate.ts';
import { identified, JSON_SCHEMA_OPTIONS } from './index.ts';

// The schema of a kind that a Katalog expands.

function mapValues(map: JsonObject, convert: (value: JsonObject) => Json): Schema {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, isObject(value) ? convert(value) : value]));
}

/** OpenAPI 3.0 has a flag where draft 7 has the bound itself. */
function bounds({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: JsonObject): Schema {
  return {
    exclusiveMinimum: exclusiveMinimum ? minimum : undefined,
    exclusiveMaximum: exclusiveMaximum ? maximum : undefined,
  };
}

function typeOf(openApi: JsonObject): Json | undefined {
  const type = openApi['x-kubernetes-int-or-string'] ? ['integer', 'string'] : openApi.type;
  return type && openApi.nullable ? [type, 'null'].flat() : type;
}

/** A map is closed wherever presync would report an unknown field. */
function otherMembers(openApi: JsonObject): Json | undefined {
  const { type, additionalProperties: others } = openApi;
  if (others !== undefined) return isObject(others) ? fromOpenApi(others) : others;
  const isOpen = openApi['x-kubernetes-preserve-unknown-fields'] || openApi['x-kubernetes-embedded-resource'];
  return type === 'object' && !isOpen ? false : undefined;
}

/** A CRD's schema as draft 7. */
function fromOpenApi(openApi: JsonObject): Schema {
  const { properties, items } = openApi;
  const hasDefault = (name: Json): boolean => objectAt(properties, String(name))?.default !== undefined;
  return {
    ...Object.fromEntries(Object.entries(openApi).filter(([key]) => !/^(?:x-kubernetes-|nullable$)/.test(key))),
    ...bounds(openApi),
    type: typeOf(openApi),
    properties: isObject(properties) ? mapValues(properties, fromOpenApi) : undefined,
    items: isObject(items) ? fromOpenApi(items) : undefined,
    additionalProperties: otherMembers(openApi),
    required: openApi.required && listAt(openApi.required).filter((name) => !hasDefault(name)),
  };
}

/** The schema of the field at `path`. Without a CRD, the Katalog's templates are all there is to know it by. */
function fieldAt(root: Schema, path: readonly string[], creates: boolean): Schema | undefined {
  return path.reduce<Schema | undefined>((holder, name) => {
    if (holder && creates && !objectAt(holder.properties, name))
      holder.properties = { ...objectAt(holder.properties), [name]: {} };
    return objectAt(holder?.properties, name);
  }, root);
}

export function customKindSchema(definition: Definition): Json {
  const { crd, version, ...type } = definition.type;
  const versions = listAt(crd?.value, 'spec', 'versions').filter((it) => !version || stringAt(it, 'name') === version);
  const openApi = objectAt(versions[0], 'schema', 'openAPIV3Schema');
  const schema: Schema = openApi ? fromOpenApi(openApi) : { type: 'object' };
  for (const { path, preset } of resourceFields(definition)) {
    const field = fieldAt(schema, path, !openApi);
    const holder = fieldAt(schema, path.slice(0, -1), false);
    if (!field || !holder || preset === undefined) continue;
    field.default ??= preset;
    holder.required &&= listAt(holder.required).filter((name) => name !== path.at(-1));
  }
  const { $schema, ...objectMeta } = z.toJSONSchema(metadata(), JSON_SCHEMA_OPTIONS) as Schema;
  const properties = { ...objectAt(schema.properties), metadata: objectMeta };
  const names = versions.flatMap((it) => stringAt(it, 'name') ?? []);
  return identified({ $schema, ...schema, properties }, { ...type, versions: version ? [version] : names });
}
