import type { Json } from '../kube/json.ts';
import { fromJson, isMap, isSlice, sortedEntries, type Value } from './values.ts';

/** Go sorts keys, and escapes what is unsafe in HTML. */
export function encodeJson(value: Value): string {
  if (isSlice(value)) return `[${value.map(encodeJson).join(',')}]`;
  if (isMap(value)) {
    const members = sortedEntries(value).map(([key, member]) => `${encodeJson(key)}:${encodeJson(member)}`);
    return `{${members.join(',')}}`;
  }
  if (typeof value !== 'string') return String(value ?? null);
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function decodeJson(source: string): Value {
  let json: Json;
  try {
    json = JSON.parse(source);
  } catch {
    return undefined;
  }
  return fromJson(json);
}
