import { createHash } from 'node:crypto';
import { stringAt, valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Connection } from '../state/connection.ts';
import { type ApiResource, getObject, listObjects } from '../state/resource.ts';
import { artifactOf } from './artifact.ts';
import { readyOf } from './conditions.ts';

/** One object by name, or the HelmCharts of one chart. */
export type Lookup = { readonly resource: ApiResource; readonly namespace: string } & (
  | { readonly name: string }
  | { readonly chart: string }
);

/** What a render asked the cluster. Its verdict stands while the answer has this stamp. */
export type Observation = Lookup & { readonly stamp: string };

export async function lookUp(connection: Connection, lookup: Lookup): Promise<KubeObject[]> {
  if ('name' in lookup) return [(await getObject(connection, lookup.resource, lookup)) ?? []].flat();
  const { items } = await listObjects(connection, lookup.resource, { namespace: lookup.namespace });
  return items.filter(({ spec }) => stringAt(spec, 'chart') === lookup.chart);
}

/** An artifact of an older spec is not what the spec now says. */
export function hasCurrentArtifact(source: KubeObject): boolean {
  const observed = Number(valueAt(source, 'status', 'observedGeneration'));
  const isBehind = observed > 0 && observed !== source.metadata.generation;
  return artifactOf(source) !== undefined && !isBehind && readyOf(source)?.status !== 'False';
}

export function stampOfObjects(objects: readonly KubeObject[]): string {
  const essence = objects.map((it) => [it.spec, it.data, hasCurrentArtifact(it), artifactOf(it)?.digest]);
  return createHash('sha256').update(JSON.stringify(essence)).digest('hex');
}

export async function stillHold(connection: Connection, observations: readonly Observation[]): Promise<boolean> {
  for (const observation of observations) {
    // Rendering again reports the failure.
    const stamp = await lookUp(connection, observation).then(stampOfObjects, () => undefined);
    if (stamp !== observation.stamp) return false;
  }
  return true;
}
