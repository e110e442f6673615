import { isList, isObject, type Json, type Path, stringAt, valueAt } from '../json.ts';
import { quantityOf, roundUpToMilli } from '../quantity.ts';

/** A place where two decoded objects differ. */
export interface Difference {
  readonly path: Path;
  /** An item can have another position in the old list. */
  readonly oldPath: Path;
  readonly was: Json | undefined;
  readonly is: Json | undefined;
}

const QUANTITY_MAPS = ['requests', 'limits', 'overhead'];
const QUANTITY_FIELDS = ['sizeLimit', 'divisor'];
/** What tells apart the items of the lists that admission adds to, in order of preference. */
export const ITEM_KEYS: readonly string[] = ['mountPath', 'name', 'key'];

function isSameScalar({ path, was, is }: Difference): boolean {
  if (was === is) return true;
  if (!QUANTITY_MAPS.includes(String(path.at(-2))) && !QUANTITY_FIELDS.includes(String(path.at(-1)))) return false;
  const [old, current] = [was, is].map(quantityOf);
  return old !== undefined && current !== undefined && roundUpToMilli(old).nanos === roundUpToMilli(current).nanos;
}

function keyOf(item: Json): string | undefined {
  return ITEM_KEYS.map((key) => stringAt(item, key)).find((value) => value !== undefined);
}

function* inLists(place: Difference, was: readonly Json[], is: readonly Json[]): Generator<Difference> {
  const isKeyed = [...was, ...is].every((item) => keyOf(item) !== undefined);
  if (!isKeyed && was.length !== is.length) {
    yield place;
    return;
  }
  const keys = new Set(is.map(keyOf));
  const pair = (index: number, oldIndex: number): Difference => ({
    ...{ path: [...place.path, index], oldPath: [...place.oldPath, oldIndex] },
    ...{ was: was[oldIndex], is: is[index] },
  });
  const kept = [...was.keys()].filter((index) => !isKeyed || keys.has(keyOf(was[index] ?? null)));
  for (const index of is.keys()) yield* differences(pair(index, kept[index] ?? was.length));
  const paired = new Set(kept.slice(0, is.length));
  for (const oldIndex of was.keys()) if (!paired.has(oldIndex)) yield pair(is.length, oldIndex);
}

/** The innermost differences below a place, by value. An empty map is the same as none. */
export function* differences(place: Difference): Generator<Difference> {
  const { path, oldPath, was, is } = place;
  const isWholeItem = typeof path.at(-1) === 'number' && (was === undefined || is === undefined);
  if (isList(was) && isList(is)) yield* inLists(place, was, is);
  else if (isObject(was ?? {}) && isObject(is ?? {}) && !isWholeItem) {
    for (const key of new Set([...Object.keys(is ?? {}), ...Object.keys(was ?? {})])) {
      yield* differences({
        path: [...path, key],
        oldPath: [...oldPath, key],
        was: valueAt(was, key),
        is: valueAt(is, key),
      });
    }
  } else if (!isSameScalar(place)) yield place;
}
