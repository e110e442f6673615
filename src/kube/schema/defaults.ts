import { isList, isObject, type Json, type JsonObject, setMember } from '../json.ts';
import { itemSchema, memberSchema, propertiesOf, type Schema, type Steps, schemaOf } from './structural.ts';

const withDefault = new WeakMap<Schema, readonly (readonly [string, Schema])[]>();

/** Found once, since a CRD may have thousands of fields and as many resources. */
function fieldsWithDefault(schema: Schema): readonly (readonly [string, Schema])[] {
  const fields =
    withDefault.get(schema) ??
    Object.entries(propertiesOf(schema))
      .filter(([, keywords]) => isObject(keywords) && keywords.default != null)
      .map(([key, keywords]) => [key, schemaOf(keywords)] as const);
  withDefault.set(schema, fields);
  return fields;
}

function defaultedMap(schema: Schema, map: JsonObject, steps: Steps): JsonObject {
  const result: Record<string, Json> = {};
  for (const [key, value] of Object.entries(map)) {
    const member = memberSchema(schema, key);
    const dropped = value === null && member !== undefined && !member.nullable && member.default === undefined;
    if (value !== undefined && !dropped) setMember(result, key, member ? withDefaults(member, value, steps) : value);
  }
  for (const [key, field] of fieldsWithDefault(schema)) {
    steps.left--;
    if (!Object.hasOwn(result, key)) setMember(result, key, withDefaults(field, field.default ?? null, steps));
  }
  return result;
}

/** As the API server does it: a null that the schema does not allow takes the default, or else leaves its map. */
export function withDefaults(schema: Schema, given: Json, steps: Steps): Json {
  const value = given === null && !schema.nullable ? (schema.default ?? null) : given;
  if (--steps.left < 0) return value;
  if (isList(value)) return value.map((item) => withDefaults(itemSchema(schema), item, steps));
  return isObject(value) ? defaultedMap(schema, value, steps) : value;
}
