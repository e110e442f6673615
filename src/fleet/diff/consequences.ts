import { possibleHosts } from '../../host/index.ts';
import { formatPath, isList, isObject, type Json, jsonEquals, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { annotationOf, groupKindOf, type KubeObject, kindKey } from '../../kube/object.ts';
import { quantityOf } from '../../kube/quantity.ts';

const ROLLED_OUT = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'Rollout.argoproj.io'];

/** The fields of each kind that no update may change, with the default that an absent one stands for. */
const IMMUTABLE: Readonly<Record<string, Readonly<Record<string, Json>>>> = {
  'Deployment.apps': { 'spec.selector': null },
  'DaemonSet.apps': { 'spec.selector': null },
  'ReplicaSet.apps': { 'spec.selector': null },
  'StatefulSet.apps': {
    'spec.selector': null,
    'spec.serviceName': '',
    'spec.volumeClaimTemplates': null,
    'spec.podManagementPolicy': 'OrderedReady',
  },
  'Job.batch': {
    'spec.selector': null,
    'spec.template': null,
    'spec.completions': 1,
    'spec.completionMode': 'NonIndexed',
    'spec.podFailurePolicy': null,
    'spec.successPolicy': null,
    'spec.backoffLimitPerIndex': null,
    'spec.managedBy': null,
  },
  PersistentVolumeClaim: {
    'spec.accessModes': null,
    'spec.selector': null,
    'spec.dataSource': null,
    'spec.storageClassName': null,
    'spec.volumeName': null,
    'spec.volumeMode': 'Filesystem',
  },
  Secret: { type: 'Opaque' },
  'RoleBinding.rbac.authorization.k8s.io': { 'roleRef.kind': null, 'roleRef.name': null },
  'ClusterRoleBinding.rbac.authorization.k8s.io': { 'roleRef.kind': null, 'roleRef.name': null },
  'StorageClass.storage.k8s.io': {
    provisioner: null,
    parameters: null,
    reclaimPolicy: 'Delete',
    volumeBindingMode: 'Immediate',
  },
  'PriorityClass.scheduling.k8s.io': { value: 0, preemptionPolicy: 'PreemptLowerPriority' },
  'IngressClass.networking.k8s.io': { 'spec.controller': null },
  'RuntimeClass.node.k8s.io': { handler: null },
  'CustomResourceDefinition.apiextensions.k8s.io': { 'spec.scope': null, 'spec.names.kind': null },
  ResourceQuota: { 'spec.scopes': null },
};

/** What an update may change in a Pod's spec, besides images. */
const MUTABLE_IN_POD = ['activeDeadlineSeconds', 'tolerations', 'terminationGracePeriodSeconds', 'schedulingGates'];

/** The API server stores neither a null nor an empty list. */
function stored(value: Json | undefined, ignored?: string): Json | undefined {
  if (isList(value)) return value.length === 0 ? undefined : value.map((item) => stored(item, ignored) ?? null);
  if (!isObject(value)) return value ?? undefined;
  const members = Object.entries(value).filter(([key]) => key !== ignored);
  return Object.fromEntries(members.map(([key, member]) => [key, stored(member, ignored)]));
}

function differs(before: KubeObject, after: KubeObject, path: Path, byDefault: Json = null): boolean {
  const [was, is] = [before, after].map((object) => stored(valueAt(object, ...path)) ?? byDefault);
  return !jsonEquals(was, is);
}

export function restarts(before: KubeObject, after: KubeObject): boolean {
  const waits = stringAt(after, 'spec', 'updateStrategy', 'type') === 'OnDelete' || valueAt(after, 'spec', 'paused');
  const hasPods = valueAt(after, 'spec', 'replicas') !== 0;
  const rollsOut = ROLLED_OUT.includes(kindKey(groupKindOf(after))) && hasPods && !waits;
  return rollsOut && differs(before, after, ['spec', 'template']);
}

function frozenData(before: KubeObject, after: KubeObject): string[] {
  const fields = before.immutable === true ? ['immutable', 'data', 'binaryData', 'stringData'] : [];
  return fields.filter((field) => differs(before, after, [field]));
}

function changedClusterIp(before: KubeObject, after: KubeObject): string[] {
  const [was, is] = [before, after].map((service) => stringAt(service, 'spec', 'clusterIP') || undefined);
  const hasNone = [before, after].some((service) => stringAt(service, 'spec', 'type') === 'ExternalName');
  // An address that is left out stays as it was allocated.
  return !hasNone && is !== undefined && is !== was ? ['spec.clusterIP'] : [];
}

function shrunkStorage(before: KubeObject, after: KubeObject): string[] {
  const path = ['spec', 'resources', 'requests', 'storage'];
  const [was, is] = [before, after].map((claim) => quantityOf(valueAt(claim, ...path))?.nanos);
  return was !== undefined && is !== undefined && is < was ? [formatPath(path)] : [];
}

function changedPodFields(before: KubeObject, after: KubeObject): string[] {
  const [was, is] = [before, after].map(({ spec }) => stored(spec, 'image'));
  const fields = new Set([was, is].flatMap((spec) => Object.keys(spec ?? {})));
  return [...fields]
    .filter((field) => !MUTABLE_IN_POD.includes(field) && !jsonEquals(valueAt(was, field), valueAt(is, field)))
    .map((field) => formatPath(['spec', field]));
}

const CONDITIONALLY_IMMUTABLE: Readonly<Record<string, (before: KubeObject, after: KubeObject) => string[]>> = {
  ConfigMap: frozenData,
  Secret: frozenData,
  Service: changedClusterIp,
  PersistentVolumeClaim: shrunkStorage,
  Pod: changedPodFields,
};

export function changedImmutableFields(before: KubeObject, after: KubeObject): string[] {
  // Argo CD deletes a hook and makes it again.
  if (annotationOf(after, 'argocd.argoproj.io/hook') !== undefined) return [];
  const kind = kindKey(groupKindOf(after));
  const forKind = <T>(table: Readonly<Record<string, T>>): T | undefined =>
    Object.hasOwn(table, kind) ? table[kind] : undefined;
  const always = Object.entries(forKind(IMMUTABLE) ?? {})
    .filter(([field, byDefault]) => differs(before, after, field.split('.'), byDefault))
    .map(([field]) => field);
  return [...always, ...(forKind(CONDITIONALLY_IMMUTABLE)?.(before, after) ?? [])];
}

export function isExemptFromPruning(object: KubeObject): boolean {
  return possibleHosts(undefined).some((host) => host.keeps(object));
}
