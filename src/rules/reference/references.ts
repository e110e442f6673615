import { type JsonObject, listAt, objectAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { CLAIM, CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from '../../kube/kinds.ts';
import type { GroupKind, KubeObject } from '../../kube/object.ts';
import { containersOf, type PodTemplate, podOf } from '../../kube/workload.ts';
import { oncePer } from '../collections.ts';

/** An object in the workload's namespace without which its pods do not start. */
export interface Reference {
  readonly type: GroupKind;
  readonly name: string;
  /** Where the workload names it. */
  readonly path: Path;
}

/** The kind, and the path of its name from a list's item. `optional` sits beside the name. */
type Slot = readonly [type: GroupKind, field: string, ...path: string[]];

const ENV: readonly Slot[] = [
  [CONFIG_MAP, 'valueFrom', 'configMapKeyRef', 'name'],
  [SECRET, 'valueFrom', 'secretKeyRef', 'name'],
];
const ENV_FROM: readonly Slot[] = [
  [CONFIG_MAP, 'configMapRef', 'name'],
  [SECRET, 'secretRef', 'name'],
];
const VOLUME: readonly Slot[] = [
  [CONFIG_MAP, 'configMap', 'name'],
  [SECRET, 'secret', 'secretName'],
  [SECRET, 'azureFile', 'secretName'],
  [SECRET, 'csi', 'nodePublishSecretRef', 'name'],
  [CLAIM, 'persistentVolumeClaim', 'claimName'],
];
const PROJECTION: readonly Slot[] = [
  [CONFIG_MAP, 'configMap', 'name'],
  [SECRET, 'secret', 'name'],
];

function referencesIn(workload: JsonObject, list: Path, slots: readonly Slot[]): Reference[] {
  const references: Reference[] = [];
  listAt(workload, ...list).forEach((item, index) => {
    for (const slot of slots) {
      if (valueAt(item, slot[1]) === undefined) continue;
      const [type, ...path] = slot;
      const name = stringAt(item, ...path);
      const isOptional = valueAt(item, ...path.slice(0, -1), 'optional') === true;
      if (name && !isOptional) references.push({ type, name, path: [...list, index, ...path] });
    }
  });
  return references;
}

/** A StatefulSet's claim template takes the place of a volume with its name. */
function replacedVolumes(workload: KubeObject): ReadonlySet<string | undefined> {
  return new Set(listAt(workload, 'spec', 'volumeClaimTemplates').map((claim) => stringAt(claim, 'metadata', 'name')));
}

function accountOf({ spec, specPath }: PodTemplate): Reference[] {
  const field = stringAt(spec, 'serviceAccountName') ? 'serviceAccountName' : 'serviceAccount';
  const name = stringAt(spec, field);
  return name ? [{ type: SERVICE_ACCOUNT, name, path: [...specPath, field] }] : [];
}

/** Kubernetes puts these in every namespace, also in one that this sync creates. */
function isAlwaysThere({ type, name }: Reference): boolean {
  return name === (type === SERVICE_ACCOUNT ? 'default' : type === CONFIG_MAP && 'kube-root-ca.crt');
}

/** Image pull secrets are left out: a pod starts without them if its image can be pulled. */
export const referencesOf = oncePer((workload: KubeObject): readonly Reference[] => {
  const pod = podOf(workload);
  if (!pod) return [];
  const volumes = [...pod.specPath, 'volumes'];
  const replaced = replacedVolumes(workload);
  const isReplaced = ({ path }: Reference): boolean =>
    replaced.has(stringAt(objectAt(workload, ...path.slice(0, volumes.length + 1)), 'name'));
  const mounted = [
    ...referencesIn(workload, volumes, VOLUME),
    ...listAt(workload, ...volumes).flatMap((_, index) =>
      referencesIn(workload, [...volumes, index, 'projected', 'sources'], PROJECTION),
    ),
  ];
  return [
    ...containersOf(pod).flatMap(({ path }) => [
      ...referencesIn(workload, [...path, 'envFrom'], ENV_FROM),
      ...referencesIn(workload, [...path, 'env'], ENV),
    ]),
    ...mounted.filter((reference) => !isReplaced(reference)),
    ...accountOf(pod),
  ].filter((reference) => !isAlwaysThere(reference));
});
