import { CRD, SECRET } from '../kube/kinds.ts';
import { isDnsLabel } from '../kube/names.ts';
import { type GroupKind, type KubeObject, kindKey } from '../kube/object.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';
import { ClusterError, hasStatus } from './cluster-error.ts';
import type { Connection } from './connection.ts';
import { discover, type FindResource } from './discovery.ts';
import { describeExtent, isDefinitionExtent, isWorkloadKind, type Observation } from './extent.ts';
import { holdsValues, redact } from './redact.ts';
import { type ApiResource, listObjects } from './resource.ts';
import type { Extent } from './world.ts';

export interface LiveObservation extends Observation {
  readonly listed: readonly Extent[];
  /** The lists that the cluster refused. They stay unknown. */
  readonly denied: readonly Extent[];
}

interface Wanted {
  readonly type: GroupKind;
  /** `undefined` stands for all of them. */
  readonly namespaces: Set<string | undefined>;
}

const FORBIDDEN = 403;
/** Beyond this many namespaces, one list of the whole cluster is the cheaper request. */
const MOST_SEPARATE_LISTS = 10;
const KINDS_AT_ONCE = 8;
/** Many roles lack these on purpose. */
const OFTEN_WITHHELD: readonly string[] = [SECRET, CRD].map(kindKey);

/** Rules take the workload kinds for one, so asking for any of them is asking for all. */
function wantedKinds(extents: readonly Extent[]): Wanted[] {
  const wanted = new Map<string, Wanted>();
  for (const extent of new Map(extents.map((it) => [describeExtent(it), it])).values()) {
    for (const { group, kind } of isWorkloadKind(extent) ? WORKLOAD_KINDS : [extent]) {
      const entry = wanted.get(kindKey({ group, kind })) ?? { type: { group, kind }, namespaces: new Set() };
      wanted.set(kindKey(entry.type), entry);
      entry.namespaces.add(extent.namespace);
    }
  }
  return [...wanted.values()];
}

export function lighten(object: KubeObject): KubeObject {
  // Even the metadata of a Secret can hold its values, in kubectl's last-applied annotation.
  if (holdsValues(object)) return redact(object);
  // Whether a Job can be updated depends on who set each field of its template.
  if (object.kind === 'Job' && !object.metadata.ownerReferences) return object;
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}

class LiveReader {
  readonly #connection: Connection;
  readonly #find: FindResource;
  readonly #lists: (readonly KubeObject[])[] = [];
  readonly #listed: Extent[] = [];
  readonly #denied: Extent[] = [];
  #wasAllowed = false;

  constructor(connection: Connection, find: FindResource) {
    this.#connection = connection;
    this.#find = find;
  }

  /** False if it was denied. */
  async #list(resource: ApiResource, extent: Extent, fieldSelector?: string): Promise<boolean> {
    const options = {
      namespace: extent.namespace,
      fieldSelector,
      metadataOnly: holdsValues(resource),
      reduce: lighten,
    };
    try {
      this.#lists.push((await listObjects(this.#connection, resource, options)).items);
    } catch (error) {
      if (hasStatus(error, FORBIDDEN)) return false;
      throw error;
    }
    if (!fieldSelector) this.#listed.push(extent);
    this.#wasAllowed = true;
    return true;
  }

  async read({ type, namespaces }: Wanted): Promise<void> {
    const resource = await this.#find(type);
    if (!resource) {
      this.#listed.push(type);
      return;
    }
    const isWantedWhole = namespaces.has(undefined) || !resource.namespaced;
    if ((isWantedWhole || namespaces.size > MOST_SEPARATE_LISTS) && (await this.#list(resource, type))) return;
    if (isWantedWhole) this.#denied.push(type);
    // Whoever may not list the whole cluster may still list the namespaces that matter most.
    for (const namespace of resource.namespaced ? namespaces : []) {
      if (namespace === undefined || !isDnsLabel(namespace)) continue;
      if (!(await this.#list(resource, { ...type, namespace }))) this.#denied.push({ ...type, namespace });
    }
  }

  async readDefinition(type: GroupKind): Promise<void> {
    const [definitions, resource] = await Promise.all([this.#find(CRD), this.#find(type)]);
    if (definitions && resource) await this.#list(definitions, CRD, `metadata.name=${resource.plural}.${type.group}`);
  }

  result(extents: readonly Extent[]): LiveObservation {
    const asked = new Set(wantedKinds(extents.filter((it) => !it.isOptional)).map(({ type }) => kindKey(type)));
    // To be denied everything is a mistake that must not look like a pass.
    const needed = this.#denied
      .filter((extent) => asked.has(kindKey(extent)) && !OFTEN_WITHHELD.includes(kindKey(extent)))
      .map(describeExtent);
    if (!this.#wasAllowed && needed.length > 0) {
      const message = `${this.#connection.server} denied every list, such as ${needed.sort()[0]}; grant the verb "list"`;
      throw new ClusterError(message, FORBIDDEN);
    }
    return { objects: this.#lists.flat(), listed: this.#listed, denied: this.#denied };
  }
}

/** Lists the extents, and nothing else. Of Secrets and ConfigMaps it asks only for metadata. */
export async function readLive(connection: Connection, extents: readonly Extent[]): Promise<LiveObservation> {
  const reader = new LiveReader(connection, await discover(connection));
  const defined = new Map(extents.filter(isDefinitionExtent).map(({ defines }) => [kindKey(defines), defines]));
  const queue = [
    ...[...defined.values()].map((type) => () => reader.readDefinition(type)),
    ...wantedKinds(extents.filter((it) => !isDefinitionExtent(it))).map((wanted) => () => reader.read(wanted)),
  ];
  const work = async (): Promise<void> => {
    for (let read = queue.pop(); read; read = queue.pop()) await read();
  };
  // After a failure, the other workers find nothing left to start.
  await Promise.all(Array.from({ length: KINDS_AT_ONCE }, work)).finally(() => queue.splice(0));
  return reader.result(extents);
}
