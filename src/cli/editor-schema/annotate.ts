import { isList, isObject, type Json, type JsonObject } from '../../kube/json.ts';

/** A JSON Schema that has just been generated, and so may be changed in place. */
export type Schema = Record<string, Json | undefined>;

/** What each field means, and the fields below it. Lists and maps are stepped through. */
export interface Descriptions {
  readonly [field: string]: string | readonly [description: string, fields: Descriptions];
}

/** What an editor shows of a kind. `defaults` has the shape of an object, without its lists and maps. */
export interface Manual {
  readonly fields: Descriptions;
  readonly defaults?: JsonObject;
}

function schemasIn(value: Json | undefined): Schema[] {
  return (isList(value) ? value : [value]).filter(isObject);
}

/** The maps of fields that a value of this schema, or its items or members, may have. */
function propertiesOf(schema: Schema, root: Schema): Schema[] {
  const target = typeof schema.$ref === 'string' && (root.definitions as Schema)[schema.$ref.replace(/.*\//, '')];
  const inner = [target, schema.items, schema.additionalProperties, schema.anyOf, schema.allOf].flatMap(schemasIn);
  return [...schemasIn(schema.properties), ...inner.flatMap((it) => propertiesOf(it, root))];
}

/** Wherever `schema` has this field. Draft 7 ignores what stands beside a `$ref`, so one is wrapped. */
function fieldsNamed(name: string, schema: Schema, root: Schema): Schema[] {
  const holders = propertiesOf(schema, root).filter((properties) => Object.hasOwn(properties, name));
  if (holders.length === 0) throw new Error(`The schema has no field ${name} to annotate.`);
  return holders.map((properties) => {
    const field = properties[name] as Schema;
    properties[name] = field.$ref ? { allOf: [field] } : field;
    return properties[name] as Schema;
  });
}

function describe(schema: Schema, fields: Descriptions, root: Schema): void {
  for (const [name, entry] of Object.entries(fields)) {
    const [description, below = {}] = typeof entry === 'string' ? [entry] : entry;
    for (const field of fieldsNamed(name, schema, root)) {
      field.description = description;
      describe(field, below, root);
    }
  }
}

function setDefaults(schema: Schema, defaults: JsonObject, root: Schema): void {
  for (const [name, value] of Object.entries(defaults)) {
    for (const field of fieldsNamed(name, schema, root)) {
      if (isObject(value) && propertiesOf(field, root).length > 0) setDefaults(field, value, root);
      else field.default = value;
    }
  }
}

export function annotate(schema: Schema, { fields, defaults = {} }: Manual): void {
  describe(schema, fields, schema);
  setDefaults(schema, defaults, schema);
}
