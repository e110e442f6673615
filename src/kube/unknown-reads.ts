import { type JsonObject, type Path, valueAt } from './json.ts';
import type { KubeObject } from './object.ts';
import { pathsOfUnknown } from './unknown.ts';

// While the rules run, each unknown value sits behind a getter. So no rule can use one unnoticed, however it reads it.

export interface UnknownRead {
  readonly object: KubeObject;
  readonly path: Path;
}

/** A cached result keeps its reads, and hands them on as one member. */
export type Reads = Set<UnknownRead | Reads>;

export type UnknownTest = (value: unknown) => boolean;

const tests = new WeakMap<JsonObject, UnknownTest>();
const NO_READS: Reads = new Set();
let current: Reads | undefined;
let watched = 0;

/** False in most runs, which then need not keep track of what each check reads. */
export function isWatching(): boolean {
  return watched > 0;
}

/** Returns what puts the plain values back. Nothing if the object has no unknown value. */
export function watchUnknown(object: KubeObject, isUnknown: UnknownTest): (() => void)[] {
  const paths = pathsOfUnknown(object, isUnknown).filter((path) => path.length > 0 && path[0] !== 'sops');
  if (paths.length > 0) tests.set(object, isUnknown);
  return paths.flatMap((path) => {
    const [holder, key] = [valueAt(object, ...path.slice(0, -1)) as object, String(path.at(-1))];
    const plain = Object.getOwnPropertyDescriptor(holder, key);
    // An alias, or another object of the same source, shares this map.
    if (!plain || plain.get) return [];
    const read: UnknownRead = { object, path };
    const get = (): unknown => {
      current?.add(read);
      return plain.value;
    };
    Object.defineProperty(holder, key, { get });
    watched++;
    return () => {
      watched--;
      Object.defineProperty(holder, key, plain);
    };
  });
}

/** Tells the object's unknown values from its others. Undefined if it has none. */
export function unknownTestOf(object: JsonObject): UnknownTest | undefined {
  return tests.get(object);
}

/** What `work` reads is the caller's to account for, or to `replay`. */
export function recording<Value>(work: () => Value): { readonly value: Value; readonly reads: Reads } {
  if (watched === 0) return { value: work(), reads: NO_READS };
  const [outer, reads] = [current, new Set() as Reads];
  current = reads;
  try {
    return { value: work(), reads };
  } finally {
    current = outer;
  }
}

/** For what uses a value only as a label or a key. */
export function quietly<Value>(work: () => Value): Value {
  const outer = current;
  current = undefined;
  try {
    return work();
  } finally {
    current = outer;
  }
}

export function replay(reads: Reads): void {
  if (reads.size > 0) current?.add(reads);
}

/** The paths that were read, by object. */
export function pathsRead(reads: Reads): Map<KubeObject, Path[]> {
  const byObject = new Map<KubeObject, Path[]>();
  const all: Reads = new Set(reads);
  for (const read of all) {
    if (read instanceof Set) for (const member of read) all.add(member);
    else if (!byObject.get(read.object)?.push(read.path)) byObject.set(read.object, [read.path]);
  }
  return byObject;
}
