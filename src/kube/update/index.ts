import { listAt, stringAt, valueAt } from '../json.ts';
import { groupKindOf, type KubeObject, kindKey } from '../object.ts';
import { serviceChanges } from './service.ts';
import { claimChanges, volumeChanges } from './storage.ts';
import { fixed, type RefusedChange, refusedAt, Update, type UpdateCheck, type UpdateFacts } from './update.ts';
import { jobChanges, podChanges, statefulSetChanges } from './workloads.ts';

function frozenData(update: Update): RefusedChange[] {
  if (valueAt(update.before, 'immutable') !== true) return [];
  return fixed('immutable data binaryData')(update).map((change) => ({
    ...change,
    message: change.message.replace(/exists\.$/, 'is immutable.'),
    remedy: 'give it a new name.',
  }));
}

function quotaScopes({ before, after, facts }: Update): RefusedChange[] {
  const [was, is] = [before, after].map(
    (quota) => [...new Set(listAt(quota, 'spec', 'scopes'))].sort().join(', ') || 'none',
  );
  if (was === is || facts.isPartial) return [];
  return refusedAt('spec.scopes', {
    message: `spec.scopes changes from ${was} to ${is}, but it cannot change once the ResourceQuota exists.`,
  });
}

function storedVersions({ before, after }: Update): RefusedChange[] {
  const names = new Set(listAt(after, 'spec', 'versions').map((version) => valueAt(version, 'name')));
  const storage = listAt(before, 'spec', 'versions').find((version) => valueAt(version, 'storage') === true);
  const stored = [...listAt(before, 'status', 'storedVersions'), stringAt(storage, 'name')];
  const lost = stored.find((name) => typeof name === 'string' && !names.has(name));
  if (lost === undefined || names.size === 0) return [];
  return refusedAt('spec.versions', {
    message: `spec.versions lacks ${lost}, in which objects may still be stored.`,
    remedy: `keep ${lost} with served: false until its objects are migrated and it is out of status.storedVersions.`,
  });
}

const SELECTOR = fixed('spec.selector');
const ROLE = fixed('roleRef');

/** What an update may not do, for each kind that has such rules. */
const UPDATE_CHECKS: ReadonlyMap<string, readonly UpdateCheck[]> = new Map([
  ['Pod', [podChanges]],
  ['Deployment.apps', [SELECTOR]],
  ['DaemonSet.apps', [SELECTOR]],
  ['ReplicaSet.apps', [SELECTOR]],
  ['StatefulSet.apps', [statefulSetChanges]],
  ['Job.batch', [jobChanges]],
  ['Service', [serviceChanges]],
  ['EndpointSlice.discovery.k8s.io', [fixed('addressType')]],
  ['IngressClass.networking.k8s.io', [fixed('spec.controller')]],
  ['ConfigMap', [frozenData]],
  ['Secret', [fixed('type', { leftOut: 'unsure' }), frozenData]],
  ['PersistentVolumeClaim', [claimChanges]],
  ['PersistentVolume', [volumeChanges]],
  ['StorageClass.storage.k8s.io', [fixed('provisioner parameters reclaimPolicy volumeBindingMode')]],
  ['VolumeAttributesClass.storage.k8s.io', [fixed('driverName parameters')]],
  ['CSIDriver.storage.k8s.io', [fixed('spec.attachRequired spec.volumeLifecycleModes')]],
  ['RoleBinding.rbac.authorization.k8s.io', [ROLE]],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', [ROLE]],
  ['ResourceQuota', [quotaScopes]],
  ['PriorityClass.scheduling.k8s.io', [fixed('value preemptionPolicy')]],
  ['RuntimeClass.node.k8s.io', [fixed('handler')]],
  ['ResourceClaim.resource.k8s.io', [fixed('spec', { leftOut: 'kept' })]],
  ['ResourceClaimTemplate.resource.k8s.io', [fixed('spec', { leftOut: 'kept' })]],
  ['CustomResourceDefinition.apiextensions.k8s.io', [fixed('spec.scope spec.names.kind'), storedVersions]],
]);

export function hasFixedFields(object: KubeObject): boolean {
  return UPDATE_CHECKS.has(kindKey(groupKindOf(object)));
}

/** Why the API server would refuse `written` as an update of `old`, which is a stored object or an earlier manifest. */
export function refusedChanges(old: KubeObject, written: KubeObject, facts: UpdateFacts): RefusedChange[] {
  const update = new Update(old, written, facts);
  return (UPDATE_CHECKS.get(kindKey(groupKindOf(written))) ?? []).flatMap((check) => check(update));
}
