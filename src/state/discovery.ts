import type { Destination } from '../kube/destination.ts';
import { type Json, listAt, stringAt, valueAt } from '../kube/json.ts';
import type { GroupKind } from '../kube/object.ts';
import { ClusterError } from './cluster-error.ts';
import type { Connection } from './connection.ts';
import { type ApiResource, apiPath } from './resource.ts';

export interface ServedResource extends ApiResource {
  readonly namespaced: boolean;
}

/** `undefined` when the cluster does not serve the kind, and so has no object of it. */
export type FindResource = (type: GroupKind) => Promise<ServedResource | undefined>;

/** The versions of each group, the preferred one first. */
async function readGroups(connection: Connection): Promise<Map<string, string[]>> {
  const groups = new Map([['', ['v1']]]);
  const served = listAt(await connection.request({ path: '/apis' }), 'groups');
  // Taking this for a cluster that serves nothing would make every object absent.
  if (served.length === 0)
    throw new ClusterError(`${connection.server} is not a Kubernetes API server: it has no API groups`);
  for (const group of served) {
    const versions = [valueAt(group, 'preferredVersion'), ...listAt(group, 'versions')];
    const names = versions.flatMap((version) => stringAt(version, 'groupVersion') ?? []);
    groups.set(stringAt(group, 'name') ?? '?', [...new Set(names)]);
  }
  return groups;
}

async function readResources(connection: Connection, apiVersion: string): Promise<ServedResource[]> {
  return listAt(await connection.request({ path: apiPath(apiVersion) }), 'resources')
    .filter((entry) => listAt(entry, 'verbs').includes('list'))
    .map((entry) => ({
      apiVersion,
      kind: stringAt(entry, 'kind') ?? '',
      plural: stringAt(entry, 'name') ?? '',
      namespaced: valueAt(entry, 'namespaced') === true,
    }));
}

/** Asks the cluster which kinds it serves, one group at a time and each once. */
export async function discover(connection: Connection): Promise<FindResource> {
  const groups = await readGroups(connection);
  const byVersion = new Map<string, Promise<ServedResource[]>>();
  return async ({ group, kind }) => {
    for (const apiVersion of groups.get(group) ?? []) {
      const resources = byVersion.get(apiVersion) ?? readResources(connection, apiVersion);
      byVersion.set(apiVersion, resources);
      const found = (await resources).find((resource) => resource.kind === kind);
      if (found) return found;
    }
    return undefined;
  };
}

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

function apiVersionsOf(group: Json): string[] {
  return listAt(group, 'versions').flatMap((version) => {
    const apiVersion = [stringAt(group, 'metadata', 'name'), stringAt(version, 'version')].filter(Boolean).join('/');
    const kinds = listAt(version, 'resources').flatMap((it) => stringAt(it, 'responseKind', 'kind') || []);
    return [apiVersion, ...kinds.map((kind) => `${apiVersion}/${kind}`)];
  });
}

/** What Argo CD would say of this cluster. Needs Kubernetes 1.30, and no rights. */
export async function readDestination(connection: Connection): Promise<Destination> {
  const [version, ...lists] = await Promise.all([
    connection.request({ path: '/version' }),
    ...['/api', '/apis'].map((path) => connection.request({ path, accept: AGGREGATED })),
  ]);
  return {
    kubeVersion: /\d+\.\d+\.\d+/.exec(stringAt(version, 'gitVersion') ?? '')?.[0],
    apiVersions: [...new Set(lists.flatMap((list) => listAt(list, 'items').flatMap(apiVersionsOf)))].sort(),
  };
}
