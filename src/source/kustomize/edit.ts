import { type Json, type JsonObject, listAt, objectAt } from '../../kube/json.ts';
import { type Document, subDocument } from '../document.ts';
import { foldCase } from './references.ts';

// Edits of a kustomization, after which each value is still found where it was written.

function keyOf({ value }: Document, field: string): string {
  return Object.keys(objectAt(value) ?? {}).find((key) => foldCase(key) === foldCase(field)) ?? field;
}

/** Null if it is not set. As for kustomize, the key may be in any letter case. */
export function fieldOf(document: Document, field: string): Document {
  return subDocument(document, [keyOf(document, field)]);
}

export function itemsOf(list: Document): Document[] {
  return listAt(list.value).map((_, index) => subDocument(list, [index]));
}

export function entriesOf(map: Document): [string, Document][] {
  return Object.keys(objectAt(map.value) ?? {}).map((key) => [key, subDocument(map, [key])]);
}

/** A value that is computed from `source`, and so placed there. */
export function madeFrom<Value extends Json>(source: Document, value: Value): Document<Value> {
  return { value, locate: () => ({ source: source.locate([]).source }) };
}

export function withMember(parent: Document, key: string, member: Document): Document<JsonObject> {
  return {
    value: { ...objectAt(parent.value), [key]: member.value },
    home: parent.home,
    locate: (path) => (path[0] === key ? member.locate(path.slice(1)) : parent.locate(path)),
  };
}

export function withField(parent: Document, field: string, member: Document): Document<JsonObject> {
  return withMember(parent, keyOf(parent, field), member);
}

/** A value that is no list stays, for kustomize to complain about. */
export function withItems(
  parent: Document<JsonObject>,
  field: string,
  items: readonly Document[],
): Document<JsonObject> {
  const list = fieldOf(parent, field);
  if (items.length === 0 || !Array.isArray(list.value ?? [])) return parent;
  return withField(parent, field, {
    value: items.map(({ value }) => value),
    locate: ([index, ...rest]) => (typeof index === 'number' && items[index]?.locate(rest)) || list.locate([]),
  });
}

export function withMore(parent: Document<JsonObject>, field: string, more: readonly Document[]): Document<JsonObject> {
  return more.length === 0 ? parent : withItems(parent, field, [...itemsOf(fieldOf(parent, field)), ...more]);
}

/** Takes those of `fields` that `source` gives a value. */
export function withFieldsOf(
  parent: Document<JsonObject>,
  source: Document,
  fields: readonly string[],
): Document<JsonObject> {
  return fields.reduce((edited, field) => {
    const member = fieldOf(source, field);
    return member.value ? withField(edited, field, member) : edited;
  }, parent);
}
