import { isObject, numberAt } from '../../kube/json.ts';
import { itemSchema, propertiesOf, type Schema, schemaOf } from '../../kube/schema/structural.ts';
import { unescapeField } from '../compile.ts';
import { type CelType, DYN } from '../types.ts';

/** Without a limit in the schema, the server assumes a value that fills the largest request. */
export const LARGEST_REQUEST = 3 * 1024 * 1024;
const BYTES_PER_CHARACTER = 4;

const SCALARS: ReadonlyMap<string | undefined, CelType> = new Map([
  ['boolean', { name: 'bool' }],
  ['integer', { name: 'int' }],
  ['number', { name: 'double' }],
]);

/** The type of a string with this format, and the fewest bytes that it takes. */
const FORMATS: ReadonlyMap<string | undefined, readonly [CelType, number]> = new Map([
  ['duration', [{ name: 'duration' }, 3]],
  ['date', [{ name: 'timestamp' }, 12]],
  ['date-time', [{ name: 'timestamp' }, 21]],
]);

const TEXT = { type: 'string' };
const RESOURCE_FIELDS = schemaOf({
  properties: {
    apiVersion: TEXT,
    kind: TEXT,
    metadata: { type: 'object', properties: { name: TEXT, generateName: TEXT } },
  },
});

const sizes = new WeakMap<Schema, number>();

function fieldsSize(schema: Schema): number {
  const properties = propertiesOf(schema);
  return [...new Set(schema.required)].reduce((sum, name) => {
    const member = schemaOf(Object.hasOwn(properties, name) ? properties[name] : undefined);
    return member.type && member.default === undefined ? sum + name.length + 4 + smallestSize(member) : sum;
  }, 0);
}

/** The fewest bytes that a value takes as JSON. */
export function smallestSize(schema: Schema): number {
  if (schema.type === 'string') return FORMATS.get(schema.format)?.[1] ?? 2;
  if (schema.type !== 'object') return schema.type === 'boolean' ? 4 : schema.type === 'array' ? 2 : 1;
  const size = sizes.get(schema) ?? 2 + fieldsSize(schema);
  sizes.set(schema, size);
  return size;
}

function longestText(schema: Schema): number {
  const limit = numberAt(schema.keywords, 'maxLength');
  if (limit !== undefined) return Math.max(limit, 0) * (schema.format === 'byte' ? 1 : BYTES_PER_CHARACTER);
  const isEnum = schema.type === 'string' && schema.enum.length > 0;
  return isEnum ? schema.enum.reduce((most: number, it) => Math.max(most, String(it).length), 0) : LARGEST_REQUEST - 2;
}

function collectionType(name: 'list' | 'map', schema: Schema, members: Schema): CelType {
  const [limit, separators] = name === 'list' ? ['maxItems', 1] : ['maxProperties', 6];
  const size =
    numberAt(schema.keywords, limit) ?? Math.floor((LARGEST_REQUEST - 2) / (smallestSize(members) + separators));
  return { name, item: typeOfSchema(members), size: Math.max(size, 0) };
}

function objectType(schema: Schema, isResource: boolean): CelType {
  const lookUp = (holder: Schema, name: string): CelType | undefined => {
    const key = [unescapeField(name), name].find((it) => Object.hasOwn(propertiesOf(holder), it));
    return key === undefined ? undefined : typeOfSchema(schemaOf(propertiesOf(holder)[key]));
  };
  // What a resource's own schema says of its metadata counts only in part, so neither its fields nor its limits are sure.
  const isOwn = (name: string): boolean =>
    name === 'metadata' && propertiesOf(schemaOf(propertiesOf(schema).metadata)).name !== undefined;
  return {
    name: 'map',
    field: (name) =>
      isResource && isOwn(name) ? DYN : (lookUp(isResource ? RESOURCE_FIELDS : schema, name) ?? lookUp(schema, name)),
  };
}

/** The type that `self` has in a rule on this schema. */
export function typeOfSchema(schema: Schema, isResource = schema.embedded): CelType {
  const { additionalProperties } = schema.keywords;
  switch (schema.type) {
    case 'int-or-string':
      return { ...DYN, size: longestText(schema) };
    case 'string':
      return (
        FORMATS.get(schema.format)?.[0] ?? {
          name: schema.format === 'byte' ? 'bytes' : 'string',
          size: longestText(schema),
        }
      );
    case 'array':
      return collectionType('list', schema, itemSchema(schema));
    case 'object':
      return isObject(additionalProperties)
        ? collectionType('map', schema, schemaOf(additionalProperties))
        : objectType(schema, isResource);
    default:
      return SCALARS.get(schema.type) ?? DYN;
  }
}
