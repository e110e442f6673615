import { isList, isObject, type Json, type JsonObject } from '../../kube/json.ts';
import { itemSchema, listKeysOf, memberSchema, propertiesOf, type Schema } from '../../kube/schema/structural.ts';
import { parseDuration, parseTimestamp } from '../library/time.ts';
import { toCel, UnorderedList, type Value } from '../values.ts';

const HOURS: Readonly<Record<string, number>> = { d: 24, w: 7 * 24 };
const UNIT_WORDS = /(\d+)\s*(nano|micro|milli|sec|min|hour|hr|day|d|week|wk|w)[a-z]*\s*/gi;
const UNITS: Readonly<Record<string, string>> = { nano: 'ns', micro: 'us', milli: 'ms' };

/** A CRD's duration may also be written as `2d` or `3 hours`. */
function asGoDuration(text: string): string {
  return text.slice(0, 200).replace(UNIT_WORDS, (_, count: string, word: string) => {
    const unit = UNITS[word.toLowerCase()] ?? word.charAt(0).toLowerCase();
    return HOURS[unit] ? `${Number(count) * HOURS[unit]}h` : count + unit;
  });
}

function formatted(format: string | undefined, text: string): Value | undefined {
  if (format === 'duration') return parseDuration(asGoDuration(text));
  if (format === 'date') return parseTimestamp(`${text}T00:00:00Z`);
  if (format === 'date-time') return parseTimestamp(text.toUpperCase());
  return format === 'byte' ? Buffer.from(text, 'base64') : undefined;
}

/** Gives values the types that their schema says. Each list and map is converted once, however many rules see it. */
export class TypedValues {
  readonly #converted = new Map<Schema, Map<Json, Value>>();

  of(schema: Schema, value: Json): Value {
    if (typeof value === 'string') return formatted(schema.format, value) ?? value;
    if (!isList(value) && !isObject(value))
      return schema.type === 'number' && value !== null ? Number(value) : toCel(value);
    const known = this.#converted.get(schema) ?? new Map<Json, Value>();
    const converted = known.get(value) ?? (isList(value) ? this.#list(schema, value) : this.#map(schema, value));
    this.#converted.set(schema, known.set(value, converted));
    return converted;
  }

  #list(schema: Schema, list: readonly Json[]): Value {
    const items = list.map((item) => this.of(itemSchema(schema), item));
    const type = schema.keywords['x-kubernetes-list-type'];
    return type === 'set' || type === 'map' ? UnorderedList.keyed(items, listKeysOf(schema)) : items;
  }

  #map(schema: Schema, map: JsonObject): Value {
    const members = new Map<Value, Value>();
    for (const [key, value] of Object.entries(map)) {
      // A field that is null counts as absent, and a map's entry does not.
      if (value === undefined || (value === null && Object.hasOwn(propertiesOf(schema), key))) continue;
      const member = memberSchema(schema, key);
      members.set(key, member ? this.of(member, value) : toCel(value));
    }
    return members;
  }
}
