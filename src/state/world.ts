import { isKnownClusterScoped } from '../kube/kinds.ts';
import { type GroupKind, groupKindOf, type KubeObject, kindKey } from '../kube/object.ts';
import { type Reads, recording, replay, unknownTestOf } from '../kube/unknown-reads.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';

export type Lookup =
  { readonly status: 'found'; readonly object: KubeObject } | { readonly status: 'absent' | 'unknown' };

export interface Listing {
  readonly objects: readonly KubeObject[];
  /** Whether there are no others. */
  readonly complete: boolean;
}

/** A kind in one namespace; without one, in all of them or at cluster scope. */
export interface Extent extends GroupKind {
  readonly namespace?: string;
  /** A role may well lack it, so to be denied it is no sign of a broken setup. */
  readonly isOptional?: true;
}

/** What is known of one cluster apart from this render. */
export interface ClusterFacts {
  readonly objects: readonly KubeObject[];
  /** Known to exist, but not to be all of their kind: the cluster denied a part of the list. */
  readonly partial?: readonly KubeObject[];
  /** What was listed whole, even if it was empty. A kind and namespace that `objects` holds counts as listed too. */
  readonly listed: readonly Extent[];
}

export interface World {
  /** `namespace` is undefined for a cluster-scoped kind. */
  get(type: GroupKind, namespace: string | undefined, name: string): Lookup;
  /** One namespace, or without it all. */
  list(type: GroupKind, namespace?: string): Listing;
  /** Every namespace that a known object is in or is. */
  namespaces(): readonly string[];
}

export interface State {
  /** False when nothing was supplied, and `before` therefore knows nothing. */
  readonly supplied: boolean;
  /** It comes from a snapshot or a live read, so what it lacks was denied or left out rather than never meant. */
  readonly surveyed: boolean;
  readonly before: World;
  /** With the rendered objects that are sure to be applied. Each stands in for its namesake, so none counts twice. */
  readonly after: World;
  /** With the other rendered objects too, such as one that only Flux would skip. It may forbid, but not excuse. */
  readonly possible: World;
  /** The rendered objects that `after` lacks. */
  readonly uncertain: ReadonlySet<KubeObject>;
}

const WORKLOAD_KEYS: ReadonlySet<string> = new Set(WORKLOAD_KINDS.map(kindKey));
const EVERYWHERE = '*';

/** The workload kinds count as one: a dump of Deployments is not followed by an empty one of CronJobs. */
function extentKey(type: GroupKind, namespace = EVERYWHERE): string {
  const key = kindKey(type);
  return `${WORKLOAD_KEYS.has(key) ? 'workloads' : key}/${namespace}`;
}

function coverageOf({ objects, listed }: ClusterFacts): ReadonlySet<string> {
  const covered = new Set(listed.map((extent) => extentKey(extent, extent.namespace)));
  for (const object of objects) {
    const type = groupKindOf(object);
    // An object that merely lacks its namespace must not vouch for every namespace.
    covered.add(extentKey(type, object.metadata.namespace ?? (isKnownClusterScoped(type) ? EVERYWHERE : '')));
  }
  return covered;
}

function entryOf<Value>(map: Map<string, Map<string, Value>>, key: string): Map<string, Value> {
  const entry = map.get(key) ?? new Map<string, Value>();
  map.set(key, entry);
  return entry;
}

class IndexedWorld implements World {
  readonly #objects: readonly (readonly KubeObject[])[];
  readonly #covered: ReadonlySet<string>;
  /** By kind, namespace and name. Built on first use, which many renders never reach. */
  #byKind: Map<string, Map<string, Map<string, KubeObject>>> | undefined;

  /** By kind, the names and namespaces that are not known. Any of them may be the one that is asked for. */
  readonly #unnamed = new Map<string, Reads>();

  constructor(covered: ReadonlySet<string>, ...objects: (readonly KubeObject[])[]) {
    this.#covered = covered;
    this.#objects = objects;
  }

  #index(): Map<string, Map<string, Map<string, KubeObject>>> {
    if (this.#byKind) return this.#byKind;
    this.#byKind = new Map();
    for (const [position, object] of this.#objects.flat().entries()) {
      // An object with only a `generateName` is new every time, and has no namesake.
      const { namespace = '', name = `#${position}` } = unknownTestOf(object)
        ? this.#identify(object)
        : object.metadata;
      entryOf(entryOf(this.#byKind, kindKey(groupKindOf(object))), namespace).set(name, object);
    }
    return this.#byKind;
  }

  #identify(object: KubeObject): { readonly namespace?: string; readonly name?: string } {
    const { value, reads } = recording(() => ({ namespace: object.metadata.namespace, name: object.metadata.name }));
    const kind = kindKey(groupKindOf(object));
    if (reads.size > 0) this.#unnamed.set(kind, (this.#unnamed.get(kind) ?? (new Set() as Reads)).add(reads));
    return value;
  }

  #isComplete(type: GroupKind, namespace: string | undefined): boolean {
    return this.#covered.has(extentKey(type)) || this.#covered.has(extentKey(type, namespace));
  }

  get(type: GroupKind, namespace: string | undefined, name: string): Lookup {
    const object = this.#index()
      .get(kindKey(type))
      ?.get(namespace ?? '')
      ?.get(name);
    if (object) return { status: 'found', object };
    const unnamed = this.#unnamed.get(kindKey(type));
    if (unnamed) replay(unnamed);
    return { status: this.#isComplete(type, namespace) ? 'absent' : 'unknown' };
  }

  list(type: GroupKind, namespace?: string): Listing {
    const byNamespace = this.#index().get(kindKey(type));
    const groups = namespace === undefined ? [...(byNamespace?.values() ?? [])] : [byNamespace?.get(namespace)];
    return {
      objects: groups.flatMap((group) => [...(group?.values() ?? [])]),
      complete: this.#isComplete(type, namespace),
    };
  }

  namespaces(): readonly string[] {
    const used = [...this.#index().values()].flatMap((byNamespace) => [...byNamespace.keys()]);
    const declared = this.#index().get('Namespace')?.get('')?.keys() ?? [];
    return [...new Set([...used, ...declared])].filter(Boolean).sort();
  }
}

export function stateOf(
  facts: ClusterFacts | undefined,
  rendered: readonly KubeObject[],
  isUncertain: (object: KubeObject, before: World) => boolean = () => false,
): State {
  const covered = facts ? coverageOf(facts) : new Set<string>();
  const existing = [...(facts?.partial ?? []), ...(facts?.objects ?? [])];
  const before = new IndexedWorld(covered, existing);
  const uncertain = new Set(rendered.filter((object) => isUncertain(object, before)));
  const applied = rendered.filter((object) => !uncertain.has(object));
  const after = new IndexedWorld(covered, existing, applied);
  return {
    supplied: facts !== undefined,
    surveyed: (facts?.listed.length ?? 0) > 0,
    before,
    after,
    possible: uncertain.size === 0 ? after : new IndexedWorld(covered, existing, rendered),
    uncertain,
  };
}
