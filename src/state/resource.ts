import { isList, type Json, objectAt, stringAt } from '../kube/json.ts';
import { groupOf, type KubeObject } from '../kube/object.ts';
import { ClusterError, hasStatus } from './cluster-error.ts';
import type { Connection } from './connection.ts';

/** A kind as the API server serves it. */
export interface ApiResource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

export interface ListOptions {
  /** Default: every namespace. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Has the server leave out all but `metadata`. */
  readonly metadataOnly?: boolean;
  /** Applied to each object as its page arrives, so that a long list need not be held whole. */
  readonly reduce?: (object: KubeObject) => KubeObject;
  readonly signal?: AbortSignal;
}

export interface ObjectList {
  readonly items: readonly KubeObject[];
  /** Where a watch of this list starts. */
  readonly resourceVersion: string;
}

const PAGE_SIZE = '500';
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const NOT_FOUND = 404;
const GONE = 410;

export function apiPath(apiVersion: string): string {
  return `${groupOf(apiVersion) === '' ? '/api' : '/apis'}/${apiVersion}`;
}

function segment(name: string): string {
  // No escape keeps a URL parser from resolving these two, and no object can have such a name.
  if (name === '.' || name === '..') throw new ClusterError(`"${name}" is not a Kubernetes name`, NOT_FOUND);
  return encodeURIComponent(name);
}

/** The path of a collection, or with `name` of one object. */
export function resourcePath(resource: ApiResource, namespace?: string, name?: string): string {
  const scope = namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${apiPath(resource.apiVersion)}${scope}/${resource.plural}${name ? `/${segment(name)}` : ''}`;
}

/** The items of a list do not always say what they are. */
export function asObjectOf({ apiVersion, kind }: ApiResource, item: Json): KubeObject {
  return { ...objectAt(item), apiVersion, kind, metadata: objectAt(item, 'metadata') ?? {} };
}

async function listPages(connection: Connection, resource: ApiResource, options: ListOptions): Promise<ObjectList> {
  const { labelSelector, fieldSelector, signal, reduce = (object: KubeObject): KubeObject => object } = options;
  const path = resourcePath(resource, options.namespace);
  const accept = options.metadataOnly ? METADATA_LIST : undefined;
  const items: KubeObject[] = [];
  let next: string | undefined;
  for (;;) {
    const query = { limit: PAGE_SIZE, continue: next, labelSelector, fieldSelector };
    const page = await connection.request({ path, query, accept, signal });
    // An empty list of metadata has `items: null`.
    if (page.items !== null && !isList(page.items)) {
      throw new ClusterError(`${connection.server} answered GET ${path} with something other than a list`);
    }
    for (const item of page.items ?? []) items.push(reduce(asObjectOf(resource, item)));
    next = stringAt(page, 'metadata', 'continue');
    if (!next) return { items, resourceVersion: stringAt(page, 'metadata', 'resourceVersion') ?? '' };
  }
}

/** Every page of a list, all from one moment. */
export async function listObjects(
  connection: Connection,
  resource: ApiResource,
  options: ListOptions = {},
): Promise<ObjectList> {
  try {
    return await listPages(connection, resource, options);
  } catch (error) {
    // That moment was compacted away between two pages.
    if (hasStatus(error, GONE)) return listPages(connection, resource, options);
    throw error;
  }
}

/** One object, or `undefined` if there is none. */
export async function getObject(
  connection: Connection,
  resource: ApiResource,
  { namespace, name }: { readonly namespace?: string; readonly name: string },
): Promise<KubeObject | undefined> {
  try {
    return asObjectOf(resource, await connection.request({ path: resourcePath(resource, namespace, name) }));
  } catch (error) {
    if (hasStatus(error, NOT_FOUND)) return undefined;
    throw error;
  }
}
