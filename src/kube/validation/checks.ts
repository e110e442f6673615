import { isList, isObject, memberOf } from '../json.ts';
import { notInEnum, showValueAt } from '../schema/problem.ts';
import type { Field } from './field.ts';

/** In a `struct`, it runs on a member that is set. */
export interface Check {
  (field: Field): void;
  readonly evenIfAbsent?: true;
}

/** What a file of this folder gives, by kind. */
export type KindChecks = Readonly<Record<string, Check>>;

export const LARGEST_INT32 = 2 ** 31 - 1;
const MOST_NAMED = 10;

/** A check for each member, then those that relate the members to each other. */
export function struct(members: Readonly<Record<string, Check>>, ...relations: Check[]): Check {
  const entries = Object.entries(members).map(([key, check]) => ({
    key,
    check,
    evenIfAbsent: check.evenIfAbsent === true,
  }));
  // This runs for each struct of each object, mostly before V8 has optimised it. No field is named like Object's members.
  return (field) => {
    const map = isObject(field.value) ? field.value : undefined;
    for (let index = 0; index < entries.length; index++) {
      const { key, check, evenIfAbsent } = entries[index] as (typeof entries)[number];
      if (evenIfAbsent || map?.[key] != null) check(field.at(key));
    }
    for (let index = 0; index < relations.length; index++) (relations[index] as Check)(field);
  };
}

export function all(...checks: Check[]): Check {
  return (field) => {
    for (const check of checks) check(field);
  };
}

export function each(check: Check, ...ofList: Check[]): Check {
  return (list) => {
    for (const item of list.items) check(item);
    for (const listCheck of ofList) listCheck(list);
  };
}

export function always(check: Check): Check {
  return Object.assign((field: Field) => check(field), { evenIfAbsent: true } as const);
}

/** It may be left out, but not empty: a pointer in Go, or an item of a list. */
export function filled(check?: Check): Check {
  return (field) => (field.isFilled ? check?.(field) : field.require());
}

export function required(check?: Check): Check {
  return always(filled(check));
}

export const REQUIRED: Check = required();

/** A struct of which no more is asked than that these members are there. */
export function having(keys: string): Check {
  return struct(Object.fromEntries(keys.split(' ').map((key) => [key, REQUIRED])));
}

/** Empty text passes, as it is the same as none. `demand` continues "must". */
export function text(accepts: (text: string) => boolean, demand: string, remedy?: string): Check {
  return (field) => {
    if (field.text !== '' && !accepts(field.text)) field.must(demand, remedy);
  };
}

export function oneOf(values: string): Check {
  const allowed = values.split(' ');
  return (field) => {
    if (field.text !== '' && !allowed.includes(field.text)) field.report(notInEnum(field.path, field.text, allowed));
  };
}

export function between(least: number, most: number, remedy?: string): Check {
  return (field) => {
    const { number = least } = field;
    if (number >= least && number <= most) return;
    field.must(most === Number.POSITIVE_INFINITY ? `be at least ${least}` : `be from ${least} to ${most}`, remedy);
  };
}

export function atLeast(least: number): Check {
  return between(least, Number.POSITIVE_INFINITY);
}

export const NOT_NEGATIVE: Check = atLeast(0);

/** For a number of which 0 is the same as none. */
export function unlessZero(check: Check): Check {
  return (field) => (field.value === 0 ? undefined : check(field));
}

export function atMostItems(most: number): Check {
  return (list) => {
    const { length } = list.items;
    if (length > most) list.report({ type: 'invalid-value', message: `has ${length} items, but may have ${most}` });
  };
}

export function atMostBytes(most: number): Check {
  return text((value) => Buffer.byteLength(value) <= most, `be at most ${most} bytes long`);
}

export function shown(field: Field): string {
  return showValueAt(field.path, field.value ?? '');
}

/** The field names something that its pod lacks. */
export function unknownName(name: Field, what: string, known: Iterable<string>): void {
  const names: string[] = [];
  for (const it of known) if (names.push(it.slice(0, 63)) === MOST_NAMED) break;
  const remedy =
    names.length > 0 ? `Add that ${what}, or use one that it has, such as ${names.join(', ')}.` : `Add that ${what}.`;
  name.conflict(`is ${shown(name)}, but the pod has no such ${what}`, remedy);
}

/** Reports each field whose identity an earlier one has. An empty identity is left to other checks. */
export function findRepeats(
  fields: readonly Field[],
  identityOf: (field: Field) => string = (field) => field.text,
  remedy = 'Change or remove one of the two.',
): void {
  if (fields.length < 2) return;
  const seen = new Set<string>();
  for (const field of fields) {
    const identity = identityOf(field);
    if (seen.has(identity))
      field.report({ type: 'invalid-value', message: `repeats ${identity.slice(0, 80)}`, remedy });
    else if (identity !== '') seen.add(identity);
  }
}

export const DISTINCT: Check = (list) => findRepeats(list.items);

export function distinctBy(key: string): Check {
  return (list) => findRepeats(list.items.map((item) => item.at(key)));
}

/** Server-side apply merges a list by these keys, and refuses two items with the same. A create lets the last win. */
export function mergedBy(identityOf: (item: Field) => string): Check {
  return (list) => {
    if (isList(list.value) && list.value.length > 1)
      findRepeats(list.noting({ onlyServerSide: true }).items, identityOf);
  };
}

export const MERGED_BY_NAME: Check = mergedBy((item) => item.at('name').text && `the name ${item.at('name').text}`);

export function atMostOne(keys: string): Check {
  const alternatives = keys.split(' ');
  return (field) => {
    const [first, ...others] = alternatives.filter(
      (key) => memberOf(field.value, key) != null && field.at(key).isFilled,
    );
    for (const other of others) field.at(other).exclude(first);
  };
}

export function atLeastOne(keys: string): Check {
  const alternatives = keys.split(' ');
  return (field) => {
    if (alternatives.some((key) => field.at(key).isFilled)) return;
    const message = `must have one of ${alternatives.join(', ')}`;
    field.report({ type: 'missing-field', message, remedy: 'Add one of them, or check its indentation.' });
  };
}

export function exactlyOne(keys: string): Check {
  return all(atLeastOne(keys), atMostOne(keys));
}

/** The field as a cluster with this feature gate, which is off by default, would not mind it. */
export function unlessGate(gate: string, field: Field): Field {
  return field.noting({ allowedBy: `the feature gate ${gate}` });
}

/** The server asks this of a new object, and lets one that exists carry on. `since` is the release that began to. */
export function ofNew(check: Check, since?: string): Check {
  const noted: Check = (field) => check(field.noting({ onlyIfNew: true, since }));
  return check.evenIfAbsent ? always(noted) : noted;
}
