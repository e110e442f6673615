import { isObject, type Json, type JsonObject, listAt, numberAt, objectAt, stringAt } from '../json.ts';

/** One level of a CRD's `openAPIV3Schema`. A CRD is user input, so a keyword of the wrong type counts as absent. */
export interface Schema {
  readonly type: string | undefined;
  readonly format: string | undefined;
  readonly nullable: boolean;
  readonly default: Json | undefined;
  readonly enum: readonly Json[];
  readonly pattern: string | undefined;
  readonly required: readonly string[];
  readonly preservesUnknown: boolean;
  readonly embedded: boolean;
  /** The keywords as written, with the schemas below this one. */
  readonly keywords: JsonObject;
}

const NOTHING: JsonObject = {};
const ANY_MEMBER: JsonObject = { nullable: true };
const schemas = new WeakMap<JsonObject, Schema>();

/** Levels are read as values reach them, since most of a large CRD is never visited. */
export function schemaOf(source: Json | undefined): Schema {
  const keywords = isObject(source) ? source : NOTHING;
  let schema = schemas.get(keywords);
  if (!schema) {
    schema = {
      type: keywords['x-kubernetes-int-or-string'] === true ? 'int-or-string' : stringAt(keywords, 'type'),
      format: stringAt(keywords, 'format'),
      nullable: keywords.nullable === true,
      default: keywords.default ?? undefined,
      enum: listAt(keywords, 'enum'),
      pattern: stringAt(keywords, 'pattern'),
      required: listAt(keywords, 'required').filter((name) => typeof name === 'string'),
      preservesUnknown: keywords['x-kubernetes-preserve-unknown-fields'] === true,
      embedded: keywords['x-kubernetes-embedded-resource'] === true,
      keywords,
    };
    schemas.set(keywords, schema);
  }
  return schema;
}

export function propertiesOf(schema: Schema): JsonObject {
  return objectAt(schema.keywords, 'properties') ?? NOTHING;
}

/** The schema of a map's member, or `undefined` if the member is not declared. */
export function memberSchema(schema: Schema, key: string): Schema | undefined {
  const properties = propertiesOf(schema);
  if (Object.hasOwn(properties, key)) return schemaOf(properties[key]);
  const others = schema.keywords.additionalProperties;
  if (others === true) return schemaOf(ANY_MEMBER);
  return others ? schemaOf(others) : undefined;
}

export function itemSchema(schema: Schema): Schema {
  return schemaOf(schema.keywords.items);
}

/** The fields that identify an item of a list of type `map`. None for any other list. */
export function listKeysOf({ keywords }: Schema): string[] {
  const keys = keywords['x-kubernetes-list-type'] === 'map' ? listAt(keywords, 'x-kubernetes-list-map-keys') : [];
  return keys.filter((key) => typeof key === 'string');
}

export function boundOf(schema: Schema, keyword: string): number | bigint | undefined {
  const bound = schema.keywords[keyword];
  return typeof bound === 'bigint' ? bound : numberAt(bound);
}

/** Nested defaults and alternatives multiply the work, so every walk draws on this. */
export interface Steps {
  left: number;
}
