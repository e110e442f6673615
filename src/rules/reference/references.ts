import { type JsonObject, listAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { CLAIM, CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from '../../kube/kinds.ts';
import type { GroupKind, KubeObject } from '../../kube/object.ts';
import { containersOf, type PodTemplate, podOf, workloadKindOf } from '../../kube/workload.ts';
import { oncePer } from '../collections.ts';

/** An object in the workload's namespace without which its pods do not start. */
export interface Reference {
  readonly type: GroupKind;
  readonly name: string;
  /** Where the workload names it. */
  readonly path: Path;
  /** It is in a volume that no container mounts, which the kubelet passes over. */
  readonly isUnmounted?: true;
}

/** What the lack of it does, to continue a sentence, and how that grades a finding. */
export function effectOf({ isUnmounted }: Reference): { readonly effect: string; readonly circumstance?: string } {
  if (!isUnmounted) return { effect: 'so the pods would not start' };
  return { effect: 'which matters only once a container mounts this volume', circumstance: 'unmounted' };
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

const referencesOfPod = oncePer((workload: KubeObject): readonly Reference[] => {
  const pod = podOf(workload);
  if (!pod) return [];
  const volumes = [...pod.specPath, 'volumes'];
  const replaced = replacedVolumes(workload);
  const volumeOf = ({ path }: Reference): string | undefined =>
    stringAt(workload, ...path.slice(0, volumes.length + 1), 'name');
  const used = new Set(
    containersOf(pod).flatMap(({ spec }) => listAt(spec, 'volumeMounts').map((it) => stringAt(it, 'name'))),
  );
  // The scheduler wants a claim even if nothing mounts it.
  const isUsed = (reference: Reference): boolean => reference.type === CLAIM || used.has(volumeOf(reference));
  const inVolumes = [
    ...referencesIn(workload, volumes, VOLUME),
    ...listAt(workload, ...volumes).flatMap((_, index) =>
      referencesIn(workload, [...volumes, index, 'projected', 'sources'], PROJECTION),
    ),
  ].filter((reference) => !replaced.has(volumeOf(reference)));
  return [
    ...containersOf(pod).flatMap(({ path }) => [
      ...referencesIn(workload, [...path, 'envFrom'], ENV_FROM),
      ...referencesIn(workload, [...path, 'env'], ENV),
    ]),
    ...inVolumes.filter(isUsed),
    ...inVolumes.filter((it) => !isUsed(it)).map((it): Reference => ({ ...it, isUnmounted: true })),
    ...accountOf(pod),
  ].filter((reference) => !isAlwaysThere(reference));
});

/** Image pull secrets are left out: a pod starts without them if its image can be pulled. */
export function referencesOf(object: KubeObject): readonly Reference[] {
  return workloadKindOf(object) ? referencesOfPod(object) : [];
}
