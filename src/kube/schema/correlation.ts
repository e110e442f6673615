import { isList, isObject, type Json, jsonEquals, type Path, valueAt } from '../json.ts';
import { itemSchema, listKeysOf, memberSchema, type Schema } from './structural.ts';

/** A value of a custom resource beside the one that it replaces. */
export class Correlation {
  readonly old: Json;
  readonly #schema: Schema;
  readonly #value: Json;
  readonly #children = new Map<string | number, Correlation | undefined>();
  #oldItems: ReadonlyMap<string, Json> | undefined;
  #isUnchanged: boolean | undefined;

  constructor(schema: Schema, value: Json, old: Json) {
    this.#schema = schema;
    this.#value = value;
    this.old = old;
  }

  /** Only the items of a list with keys can be paired. */
  #oldItem(item: Json | undefined): Json | undefined {
    const keys = listKeysOf(this.#schema);
    if (keys.length === 0 || !isList(this.old)) return undefined;
    const identify = (it: Json | undefined): string => JSON.stringify(keys.map((key) => String(valueAt(it, key))));
    this.#oldItems ??= new Map(this.old.map((it) => [identify(it), it]));
    return this.#oldItems.get(identify(item));
  }

  /** Nothing where the old object has no counterpart. */
  at(step: string | number): Correlation | undefined {
    if (!this.#children.has(step)) {
      const value = valueAt(this.#value, step);
      const [schema, old] =
        typeof step === 'number'
          ? [itemSchema(this.#schema), this.#oldItem(value)]
          : [memberSchema(this.#schema, step), valueAt(this.old, step)];
      this.#children.set(
        step,
        schema && value !== undefined && old !== undefined ? new Correlation(schema, value, old) : undefined,
      );
    }
    return this.#children.get(step);
  }

  #compare(): boolean {
    const [value, old] = [this.#value, this.old];
    if (isObject(value) && isObject(old)) {
      const keys = Object.keys(value);
      return keys.length === Object.keys(old).length && keys.every((key) => this.at(key)?.isUnchanged);
    }
    if (!isList(value) || !isList(old) || listKeysOf(this.#schema).length === 0) return jsonEquals(value, old);
    return value.length === old.length && value.every((_, index) => this.at(index)?.isUnchanged);
  }

  /** As the server sees it, for which a map with a field outside the schema always changes. */
  get isUnchanged(): boolean {
    this.#isUnchanged ??= this.#compare();
    return this.#isUnchanged;
  }

  /** Ratcheting: an update is not refused for what lies within a value that it leaves as it was. */
  excuses([step, ...rest]: Path): boolean {
    const child = step === undefined ? undefined : this.at(step);
    return child !== undefined && (child.isUnchanged || child.excuses(rest));
  }
}
