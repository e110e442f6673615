import { isList, isObject, type Json, type JsonObject, mergeObjects, objectAt, setMember } from '../json.ts';
import { SECRET } from '../kinds.ts';
import { isKind, type KubeObject } from '../object.ts';
import { formatQuantity, quantityOf } from '../quantity.ts';
import { isCiphertext } from '../unknown.ts';
import { type FieldType, preparedKind, type StructType } from './prepared.ts';
import { DROPPED_WHEN_ZERO, KEPT_WHEN_EMPTY, SERVER_DEFAULTS } from './server-defaults.ts';

function isOmitted(field: string, type: FieldType | undefined, value: Json): boolean {
  if (value === null) return true;
  if (value === '') return !KEPT_WHEN_EMPTY.has(field);
  if (value === false || value === 0) return DROPPED_WHEN_ZERO.has(field);
  return typeof type === 'object' && typeof value === 'object' && Object.keys(value).length === 0;
}

function mapMembers(map: JsonObject, change: (value: Json, key: string) => Json | undefined): JsonObject {
  const changed: Record<string, Json> = {};
  for (const [key, value] of Object.entries(map)) {
    const member = value === undefined ? undefined : change(value, key);
    if (member !== undefined) setMember(changed, key, member);
  }
  return changed;
}

function decodeStruct(structs: readonly StructType[], { name, fields }: StructType, map: JsonObject): JsonObject {
  const typeOf = (key: string): FieldType | undefined => (Object.hasOwn(fields, key) ? fields[key] : undefined);
  const given = mapMembers(map, (value, key) => (isOmitted(`${name}.${key}`, typeOf(key), value) ? undefined : value));
  const filled = mergeObjects(SERVER_DEFAULTS[name]?.(given) ?? {}, given);
  return mapMembers(filled, (value, key) => decode(structs, typeOf(key) ?? 'any', value));
}

function decode(structs: readonly StructType[], type: FieldType, value: Json): Json {
  if (typeof type === 'number')
    return isObject(value) ? decodeStruct(structs, structs[type] as StructType, value) : value;
  if (typeof type === 'string') {
    const quantity = type === 'quantity' ? quantityOf(value) : undefined;
    return quantity ? formatQuantity(quantity) : (value ?? '');
  }
  if ('list' in type && isList(value)) return value.map((item) => decode(structs, type.list, item));
  return 'map' in type && isObject(value) ? mapMembers(value, (member) => decode(structs, type.map, member)) : value;
}

function withStringDataMerged({ stringData, ...secret }: KubeObject): JsonObject {
  const encoded = mapMembers(objectAt(stringData) ?? {}, (text) =>
    isCiphertext(text) ? text : Buffer.from(String(text ?? '')).toString('base64'),
  );
  return { ...secret, data: { ...objectAt(secret, 'data'), ...encoded } };
}

/**
 * An object of a built-in kind as admission sees it: with the server's common defaults, quantities as canonical text,
 * and no nulls or empty lists. `undefined` for any other kind.
 */
export function decodeBuiltIn(object: KubeObject): Json | undefined {
  const kind = preparedKind(object.apiVersion, object.kind);
  return kind && decode(kind.structs, 0, isKind(object, SECRET) ? withStringDataMerged(object) : object);
}
