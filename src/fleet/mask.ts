import {
  isList,
  isObject,
  type Json,
  type JsonObject,
  jsonEquals,
  objectAt,
  type Path,
  stringAt,
  valueAt,
  withValueAt,
} from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';

const MASK = '***';

/** Tools keep a copy of the whole object in these. */
const COPIES = /last-applied|original|\/applied$/;

const PUBLIC_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable', 'sops'];

/** Every other field is hidden, since a misspelt `stringData` holds the same values. A custom Secret has a `spec`. */
function valuePaths(secret: JsonObject): Path[] {
  const isCustom = stringAt(secret, 'apiVersion')?.includes('.');
  const fields = Object.keys(secret).filter(
    (field) => !PUBLIC_FIELDS.includes(field) && !(isCustom && field === 'spec'),
  );
  const values = fields.flatMap((field): Path[] => {
    const content = secret[field] ?? {};
    return isObject(content) ? Object.keys(content).map((key) => [field, key]) : [[field]];
  });
  const annotations = Object.keys(objectAt(secret, 'metadata', 'annotations') ?? {}).filter((key) => COPIES.test(key));
  return [...values, ...annotations.map((key) => ['metadata', 'annotations', key])];
}

/** A Secret may lie inside another object, such as a template. A mere reference to one has no `metadata`. */
function secretPaths(value: Json | undefined): Path[] {
  if (typeof value !== 'object' || value === null) return [];
  if (isObject(value) && /^secret$/i.test(stringAt(value, 'kind') ?? '') && value.metadata) return valuePaths(value);
  return Object.entries(value).flatMap(([key, member]) =>
    secretPaths(member).map((path) => [isList(value) ? Number(key) : key, ...path]),
  );
}

/** An object without the values of Secrets. One that differs in `other` is marked, so that a diff shows which keys change. */
export function maskSecret(object: KubeObject, other = object, mark = ''): KubeObject {
  const hide = (masked: Json, path: Path): Json => {
    const theirs = valueAt(other, ...path);
    const differs = theirs !== undefined && !jsonEquals(theirs, valueAt(object, ...path));
    return withValueAt(masked, path, differs ? `${MASK} ${mark}` : MASK);
  };
  return secretPaths(object).reduce(hide, object) as KubeObject;
}
