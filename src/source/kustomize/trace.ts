import { isList, type Json, jsonEquals, listAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { type Document, type Position, textAt } from '../document.ts';
import type { KustomizePatch } from './plan.ts';

/** Where an object that kustomize printed was written. */
export interface Provenance {
  /** The object in its file, or the entry of its generator. */
  readonly base: Document;
  /** In the order in which they apply. */
  readonly patches: readonly KustomizePatch[];
  /** Overlays before their bases. */
  readonly kustomizations: readonly Document[];
}

interface Place {
  readonly document: Document;
  readonly path: Path;
}

const IDENTITY = /^(?:|apiVersion|kind|metadata|metadata\.name)$/;
const MERGE_KEYS = ['name', 'mountPath', 'containerPort', 'port'];

const valueIn = ({ document, path }: Place): Json | undefined => valueAt(document.value, ...path);

/** Patches add and reorder the items of a list, so an item is found by its key where it has one. */
function matchingIndex(item: Json | undefined, items: readonly Json[], index: number): number {
  const key = MERGE_KEYS.find((candidate) => valueAt(item, candidate) !== undefined);
  if (key !== undefined) return items.findIndex((other) => jsonEquals(valueAt(other, key), valueAt(item, key)));
  return jsonEquals(items[index], item) || !items.includes(item ?? null) ? index : items.indexOf(item ?? null);
}

/** The place under `start` that corresponds to `path` under `built`. */
function align(built: Json | undefined, path: Path, start: Place): Place {
  const aligned = [...start.path];
  for (const [depth, step] of path.entries()) {
    const items = valueAt(start.document.value, ...aligned);
    const item = valueAt(built, ...path.slice(0, depth + 1));
    aligned.push(typeof step === 'number' && isList(items) ? matchingIndex(item, items, step) : step);
  }
  return { document: start.document, path: aligned };
}

/** Names only gain prefixes and suffixes. A target's name may be a regular expression, which is not evaluated. */
function mayApply({ document, target }: KustomizePatch, built: Json): boolean {
  const kind = stringAt(target ?? document.value, 'kind') ?? '';
  const name = (target ? stringAt(target, 'name') : stringAt(document.value, 'metadata', 'name')) ?? '';
  const fits = (pattern: string, actual = ''): boolean => /[^\w-]/.test(pattern) || actual.includes(pattern);
  return fits(kind, stringAt(built, 'kind')) && fits(name, stringAt(built, 'metadata', 'name'));
}

/** The places in a patch that could have set `path`, the last to apply first. */
function placesInPatch(document: Document, built: Json, path: Path): Place[] {
  if (!isList(document.value)) return [align(built, path, { document, path: [] })];
  const places = document.value.flatMap((operation, index) => {
    const steps = (stringAt(operation, 'path') ?? '').split('/').slice(1);
    const covers = steps.every((step, depth) =>
      typeof path[depth] === 'number'
        ? /^(?:-|\d+)$/.test(step)
        : step.replaceAll('~1', '/').replaceAll('~0', '~') === path[depth],
    );
    if (!covers || stringAt(operation, 'op') === 'test') return [];
    const under = valueAt(built, ...path.slice(0, steps.length));
    return align(under, path.slice(steps.length), { document, path: [index, 'value'] });
  });
  return places.reverse();
}

/** The entries of a kustomization that could have set a field to `value`. */
function placesInKustomization(document: Document, path: Path, value: Json | undefined): Place[] {
  const entries = (field: string, matches: (entry: Json) => boolean): Path[] =>
    listAt(document.value, field).flatMap((entry, index) => (matches(entry) ? [[field, index]] : []));
  const isImageOf = (entry: Json): boolean =>
    typeof value === 'string' &&
    value.split(/[:@](?=[^/]*$)/)[0] === (stringAt(entry, 'newName') ?? stringAt(entry, 'name'));
  const setters: Readonly<Record<string, () => Path[]>> = {
    image: () => entries('images', isImageOf),
    replicas: () =>
      entries('replicas', (entry) => valueAt(entry, 'count') === value).map((entry) => [...entry, 'count']),
    namespace: () => (stringAt(document.value, 'namespace') === value ? [['namespace']] : []),
  };
  const field = String(path.at(-1));
  const pairs: Path[] = [
    ['commonLabels', field],
    ['commonAnnotations', field],
    ...entries('labels', () => true).map((entry) => [...entry, 'pairs', field]),
  ];
  const pair = pairs.find((it) => valueAt(document.value, ...it) === value);
  if (pair) return [{ document, path: pair }];
  return (Object.hasOwn(setters, field) ? (setters[field]?.() ?? []) : []).map((found) => ({ document, path: found }));
}

/** The places in the repo that could have set `path`, the last to apply first. */
function candidates(built: Json, path: Path, { base, patches }: Provenance): Place[] {
  const applied = IDENTITY.test(path.join('.')) ? [] : patches.filter((patch) => mayApply(patch, built)).reverse();
  return [
    ...applied.flatMap(({ document }) => placesInPatch(document, built, path)),
    align(built, path, { document: base, path: [] }),
  ];
}

const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ](\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

/** The same for each spelling of a date or a time. */
function instantOf(value: Json | undefined): string | undefined {
  const [, ...parts] = (typeof value === 'string' && TIMESTAMP.exec(value)) || [];
  const [fraction = '', zone = 'Z'] = parts.splice(6);
  if (parts.length === 0) return undefined;
  const numbers = parts.map((it = '0') => Number(it));
  return [...numbers, fraction.slice(0, 9).replace(/0+$/, ''), zone.replace(/.00:00/, 'Z')].join();
}

const isNumber = (value: Json | undefined): boolean => typeof value === 'number' || typeof value === 'bigint';

/**
 * Undoes what kustomize does to unquoted values, which kubectl would not: it rewrites a date, rounds a long number, and
 * after a JSON patch spells an annotation's number anew.
 */
export function writtenValue(built: Json, path: Path, printed: Json, provenance: () => Provenance): Json {
  const instant = instantOf(printed);
  const isRounded = isNumber(printed)
    ? Math.abs(Number(printed)) > Number.MAX_SAFE_INTEGER
    : path.at(-2) === 'annotations' && typeof printed === 'string' && /^-?\d[\d.e+-]*$/.test(printed);
  if (instant === undefined && !isRounded) return printed;
  const isSource = (value: Json | undefined): boolean =>
    value === printed ||
    (isRounded ? isNumber(value) && Number(value) === Number(printed) : instantOf(value) === instant);
  const place = candidates(built, path, provenance()).find((it) => isSource(valueIn(it)));
  if (!place) return printed;
  return typeof printed === 'string' ? textAt(place.document, place.path) : (valueIn(place) ?? printed);
}

/**
 * Kustomize keeps neither lines nor quotes, and prints `1.10` as `1.1`. Looking a value up in the patches and the base
 * brings back all three. `printed` answers for values that kustomize made itself.
 */
export function locateBuilt(printed: Document, path: Path, provenance: Provenance): Position {
  const built = printed.value;
  const value = valueAt(built, ...path);
  const written =
    value === undefined
      ? undefined
      : candidates(built, path, provenance).find((place) => jsonEquals(valueIn(place), value));
  if (written) return written.document.locate(written.path);
  const [setter] =
    value === undefined ? [] : provenance.kustomizations.flatMap((it) => placesInKustomization(it, path, value));
  const nearest = setter ?? align(built, path, { document: provenance.base, path: [] });
  const scalar = typeof value === 'object' || value === undefined ? undefined : printed.locate(path).scalar;
  return { ...nearest.document.locate(nearest.path), key: undefined, scalar };
}
