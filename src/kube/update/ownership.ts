import {
  isObject,
  type Json,
  type JsonObject,
  jsonEquals,
  listAt,
  objectAt,
  type Path,
  stringAt,
  valueAt,
} from '../json.ts';
import { annotationOf, isStored, type KubeObject } from '../object.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

function parsed(text: string | undefined): JsonObject | undefined {
  try {
    return objectAt(JSON.parse(text ?? 'null'));
  } catch {
    return undefined;
  }
}

/** A set of managed fields names a list's item by its keys, as in `k:{"name":"web"}`. */
function namesItem(entry: string, item: Json | undefined): boolean {
  const keys = entry.startsWith('k:') ? parsed(entry.slice(2)) : undefined;
  return keys !== undefined && Object.entries(keys).every(([key, value]) => jsonEquals(valueAt(item, key), value));
}

function isManaged(fields: JsonObject, value: Json | undefined, [step, ...rest]: Path): boolean | undefined {
  if (step === undefined) return true;
  const entries = Object.keys(fields);
  // The value is managed as a whole, which hides what admission has added to it.
  if (entries.length === 0) return undefined;
  const member = valueAt(value, step);
  const below = valueAt(
    fields,
    typeof step === 'string' ? `f:${step}` : (entries.find((it) => namesItem(it, member)) ?? ''),
  );
  return isObject(below) && isManaged(below, member, rest);
}

/** In the copy, an item lacks the defaults that it has in the object, and may have another position. */
function isInCopy(copy: Json | undefined, value: Json | undefined, [step, ...rest]: Path): boolean {
  if (step === undefined || copy == null) return copy != null;
  const member = valueAt(value, step);
  const name = typeof step === 'number' ? stringAt(member, 'name') : undefined;
  const twin = name === undefined ? valueAt(copy, step) : listAt(copy).find((it) => stringAt(it, 'name') === name);
  return isInCopy(twin, member, rest);
}

/**
 * Tells whether a field was applied, so that applying a manifest without it removes it. A default, or what admission
 * or a controller has set, stays. `undefined` where the object does not say.
 */
export function appliedFieldsOf(object: KubeObject): (path: Path) => boolean | undefined {
  if (!isStored(object)) return (path) => valueAt(object, ...path) != null;
  const sets = listAt(object.metadata, 'managedFields')
    .filter((entry) => stringAt(entry, 'operation') === 'Apply' && !stringAt(entry, 'subresource'))
    .map((entry) => objectAt(entry, 'fieldsV1') ?? {});
  const copy = parsed(annotationOf(object, LAST_APPLIED));
  if (sets.length === 0) return (path) => copy && isInCopy(copy, object, path);
  return (path) => {
    const answers = sets.map((fields) => isManaged(fields, object, path));
    return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
  };
}
