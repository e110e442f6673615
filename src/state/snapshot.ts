import { SNAPSHOT, type SnapshotSpec } from '../api/snapshot.ts';
import { compareText } from '../kube/json.ts';
import { compareIdentities, type KubeObject, kindKey } from '../kube/object.ts';
import { type Observation, parseKindKey } from './extent.ts';
import { markRedacted, redact } from './redact.ts';

/** The same cluster gives the same document: it is sorted, and holds no time. */
export function toSnapshot(cluster: string, { objects, listed = [] }: Observation): KubeObject {
  const byNamespace = new Map<string, string[]>();
  for (const { namespace = '', ...type } of listed) {
    byNamespace.set(namespace, [...(byNamespace.get(namespace) ?? []), kindKey(type)]);
  }
  const spec: SnapshotSpec = {
    listed: [...byNamespace]
      .sort(([a], [b]) => compareText(a, b))
      .map(([namespace, kinds]) => ({ ...(namespace && { namespace }), kinds: kinds.sort() })),
    objects: objects.map(redact).sort(compareIdentities),
  };
  return { apiVersion: `${SNAPSHOT.group}/v1`, kind: SNAPSHOT.kind, metadata: { name: cluster }, spec };
}

export function fromSnapshot({ listed, objects }: SnapshotSpec): Observation {
  return {
    objects: objects.map(markRedacted),
    listed: listed.flatMap(({ namespace, kinds }) => kinds.map((key) => ({ ...parseKindKey(key), namespace }))),
  };
}
