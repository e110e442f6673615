import { pluralOf } from '../kube/kinds.ts';
import { CONTAINER_RESOURCE_FORM, isQualifiedName } from '../kube/names.ts';
import type { GroupKind } from '../kube/object.ts';

export const COMPUTE: readonly string[] = ['cpu', 'memory', 'ephemeral-storage'];
/** What a container can ask for. It is a pattern so that the JSON Schemas for editors carry it too. */
export const CONTAINER_RESOURCE = {
  pattern: /^(?:cpu|memory|ephemeral-storage|hugepages-[\w.]+|[a-z0-9.-]+\/[\w.-]+)$/,
  inWords: CONTAINER_RESOURCE_FORM,
};
const COUNTED = [
  'configmaps',
  'persistentvolumeclaims',
  'replicationcontrollers',
  'resourcequotas',
  'secrets',
  'services',
];
const UNALIASED = ['pods', 'requests.storage', 'services.loadbalancers', 'services.nodeports'];
const STORAGE_CLASS_KEY = /^[^/]+\.storageclass\.storage\.k8s\.io\/(?:requests\.storage|persistentvolumeclaims)$/;

/** Kubernetes' namespaced kinds. `count/` must name their group, and is silently ignored if it does not. */
const BUILT_IN: Readonly<Record<string, string>> = {
  '': 'ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
  apps: 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
  autoscaling: 'HorizontalPodAutoscaler',
  batch: 'CronJob Job',
  'coordination.k8s.io': 'Lease',
  'discovery.k8s.io': 'EndpointSlice',
  'networking.k8s.io': 'Ingress NetworkPolicy',
  policy: 'PodDisruptionBudget',
  'rbac.authorization.k8s.io': 'Role RoleBinding',
  'resource.k8s.io': 'ResourceClaim ResourceClaimTemplate',
};

export function countKey(plural: string, group: string): string {
  return group === '' ? `count/${plural}` : `count/${plural}.${group}`;
}

let builtInCounts: ReadonlyMap<string, GroupKind> | undefined;

/** The built-in kinds, by their `count/` key. */
export function countedKinds(): ReadonlyMap<string, GroupKind> {
  builtInCounts ??= new Map(
    Object.entries(BUILT_IN).flatMap(([group, kinds]) =>
      kinds.split(' ').map((kind) => [countKey(pluralOf(kind), group), { group, kind }] as const),
    ),
  );
  return builtInCounts;
}

export function isStorageClassKey(key: string): boolean {
  return STORAGE_CLASS_KEY.test(key);
}

export function isDeviceClassKey(key: string): boolean {
  return key.endsWith('.deviceclass.resource.k8s.io/devices');
}

export function isHugePages(resource: string): boolean {
  return resource.startsWith('hugepages-');
}

export function isExtendedResource(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

function isEnforced(key: string): boolean {
  if (key.startsWith('count/')) return key.includes('.') || countedKinds().has(key);
  const [, side, resource = ''] = /^(requests|limits)\.(.*)$/.exec(key) ?? [];
  if (COMPUTE.includes(resource) || UNALIASED.includes(key) || isStorageClassKey(key)) return true;
  return isDeviceClassKey(key) || (side === 'requests' && (isHugePages(resource) || isExtendedResource(resource)));
}

/** The one spelling under which a key of `hard` is charged, or nothing if Kubernetes never enforces it. */
export function chargedKey(key: string): string | undefined {
  if (COMPUTE.includes(key) || isHugePages(key)) return `requests.${key}`;
  if (COUNTED.includes(key)) return `count/${key}`;
  return isEnforced(key) ? key : undefined;
}

/** The API server takes any qualified name with a slash, whether or not anything is ever charged to it. */
export function isAcceptedKey(key: string): boolean {
  return isQualifiedName(key) && (key.includes('/') || chargedKey(key) !== undefined);
}

/** The key that a user probably meant by one that is never enforced. */
export function intendedKey(key: string): string | undefined {
  const bare = key.replace(/^(?:limits\.|count\/)/, '');
  const count = [...countedKinds().keys()].find((known) => `${known}.`.startsWith(`count/${bare}.`));
  if (count) return count;
  return key.startsWith('count/') ? undefined : chargedKey(`requests.${bare}`);
}

/** Whether pods are what a charged key measures. */
export function isPodKey(key: string): boolean {
  if (key === 'pods' || key === 'count/pods') return true;
  return /^(?:requests|limits)\./.test(key) && !isClaimKey(key);
}

export function isClaimKey(key: string): boolean {
  return key === 'requests.storage' || key === 'count/persistentvolumeclaims' || isStorageClassKey(key);
}
