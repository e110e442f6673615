import { isList, isObject, type Json, type Path, setMember } from '../kube/json.ts';

/** A value of the output, marked with the field of the source that it comes from. */
class Traced {
  readonly field: Path;
  readonly value: Draft;

  constructor(field: Path, value: Draft) {
    this.field = field;
    this.value = value;
  }
}

export type Draft = Json | undefined | Traced | readonly Draft[] | DraftObject;

export interface DraftObject {
  readonly [key: string]: Draft;
}

/** Marks even an absent value, so that a finding about its absence can name the field to set. */
export function traced(field: Path, value: Draft): Draft {
  return new Traced(field, value);
}

export function from(field: string | Path, value: Draft): Draft {
  return value === undefined ? undefined : traced(typeof field === 'string' ? [field] : field, value);
}

/** Fields that keep their names on the way from the entry to the object. */
export function copied<Source extends object>(source: Source, ...keys: (keyof Source & string)[]): DraftObject {
  return Object.fromEntries(keys.map((key) => [key, from(key, source[key] as Draft)]));
}

export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((member) => member !== undefined) ? value : undefined;
}

/** The plain value, without marks and without members that are absent. */
export function settle(draft: Draft): Json | undefined {
  if (draft instanceof Traced) return settle(draft.value);
  if (isList(draft)) return draft.map((item) => settle(item) ?? null);
  if (!isObject(draft)) return draft as Json | undefined;
  const members: Record<string, Json> = {};
  for (const key of Object.keys(draft)) {
    const member = settle(draft[key]);
    if (member !== undefined) setMember(members, key, member);
  }
  return members;
}

/** The innermost mark on the way to `path`, and the steps that are left below it. */
export function traceOf(draft: Draft, path: Path): { readonly field: Path; readonly rest: Path } | undefined {
  if (draft instanceof Traced) return traceOf(draft.value, path) ?? { field: draft.field, rest: path };
  const [step, ...rest] = path;
  if (step === undefined || typeof draft !== 'object' || draft === null || !Object.hasOwn(draft, step))
    return undefined;
  return traceOf((draft as DraftObject)[step], rest);
}
