import { isList, isObject, type Json, type JsonObject, objectAt, stringAt, valueAt } from '../kube/json.ts';
import { CONFIG_MAP, CRD, SECRET } from '../kube/kinds.ts';
import { groupKindOf, isKind, type KubeObject, kindKey, type ObjectMeta } from '../kube/object.ts';
import { workloadKindOf } from '../kube/workload.ts';

const KEPT_METADATA = [
  'name',
  'namespace',
  'uid',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'labels',
  'ownerReferences',
];

/** What is kept of kinds other than workloads, besides metadata. Any kind that is not here might hold a credential. */
const KEPT_FIELDS: ReadonlyMap<string, readonly string[]> = new Map([
  ['LimitRange', ['spec']],
  ['Namespace', ['status']],
  ['PersistentVolumeClaim', ['spec', 'status']],
  ['ResourceQuota', ['spec', 'status']],
  ['Service', ['spec']],
  ['HorizontalPodAutoscaler.autoscaling', ['spec', 'status']],
  ['PriorityClass.scheduling.k8s.io', ['value', 'globalDefault', 'preemptionPolicy']],
  ['StorageClass.storage.k8s.io', ['provisioner', 'reclaimPolicy', 'volumeBindingMode', 'allowVolumeExpansion']],
  ['RoleBinding.rbac.authorization.k8s.io', ['roleRef']],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', ['roleRef']],
  ['IngressClass.networking.k8s.io', ['spec']],
  ['EndpointSlice.discovery.k8s.io', ['addressType']],
  ['CSIDriver.storage.k8s.io', ['spec']],
  ['RuntimeClass.node.k8s.io', ['handler', 'overhead']],
  ['App.application.giantswarm.io', ['spec']],
  ['AppCatalogEntry.application.giantswarm.io', ['spec']],
  ['CustomResourceDefinition.apiextensions.k8s.io', ['spec']],
  ['ApplicationPersona.dorgu.io', ['spec']],
  ['ClusterPersona.dorgu.io', ['spec']],
]);

/** Lists in a pod where people write passwords. */
const FREE_TEXT_LISTS: ReadonlySet<string> = new Set(['command', 'args', 'httpHeaders']);

/** These change while nothing that a rule reads does, and would make every snapshot differ from the last. */
const RESTLESS_STATUS: ReadonlySet<string> = new Set([
  'containerID',
  'currentMetrics',
  'hostIP',
  'hostIPs',
  'lastProbeTime',
  'lastScaleTime',
  'lastTransitionTime',
  'lastUpdateTime',
  'podIP',
  'podIPs',
]);

/** With these reasons the runtime wrote the message. Otherwise the container did, and it may be the end of its log. */
const RUNTIME_EXITS: ReadonlySet<string> = new Set(['ContainerCannotRun', 'StartError']);

/** They say whether a host will prune an object, and are kept on every kind. */
const PRUNING_ANNOTATIONS = [
  'argocd.argoproj.io/tracking-id',
  'argocd.argoproj.io/sync-options',
  'kustomize.toolkit.fluxcd.io/prune',
];

const LONGEST_ANNOTATION = 128;
const SECRET_SOUNDING = /applied|original|checksum|hash|secret|token|passw|credential|api-?key/i;

function mapMembers(object: JsonObject, map: (key: string, value: Json) => Json | undefined): JsonObject {
  const members = Object.entries(object).map(([key, value]) => [key, value === undefined ? value : map(key, value)]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

function pick(object: JsonObject, keys: readonly string[]): JsonObject {
  return mapMembers(object, (key, value) => (keys.includes(key) ? value : undefined));
}

/** Tools keep whole copies of an object in annotations, so only short, plain ones are kept. */
function isPlainAnnotation(key: string, value: Json): boolean {
  if (key.startsWith('presync.dev/')) return true;
  if (typeof value !== 'string' || SECRET_SOUNDING.test(key)) return false;
  return value.length <= LONGEST_ANNOTATION && /^[\w .,:/+-]*$/.test(value) && !value.includes('://');
}

function plainAnnotations(annotations: Json | undefined): JsonObject | undefined {
  const kept = mapMembers(objectAt(annotations) ?? {}, (key, value) =>
    isPlainAnnotation(key, value) ? value : undefined,
  );
  return Object.keys(kept).length > 0 ? kept : undefined;
}

function withoutValue(variable: Json): Json {
  return isObject(variable) ? pick(variable, ['name', 'valueFrom']) : variable;
}

/** A workload's spec, or any part of one, as a snapshot holds it. */
export function redactSpec(spec: Json): Json {
  if (isList(spec)) return spec.map(redactSpec);
  if (!isObject(spec)) return spec;
  return mapMembers(spec, (key, value) => {
    if (isList(value) && FREE_TEXT_LISTS.has(key)) return undefined;
    if (isList(value) && key === 'env') return value.map(withoutValue);
    if (isObject(value) && key === 'annotations') return plainAnnotations(value);
    if (isObject(value) && (key === 'csi' || key === 'flexVolume')) {
      return mapMembers(value, (name, option) =>
        name === 'volumeAttributes' || name === 'options' ? undefined : option,
      );
    }
    return redactSpec(value);
  });
}

function redactStatus(status: Json): Json {
  if (isList(status)) return status.map(redactStatus);
  if (!isObject(status)) return status;
  const isContainersOwn =
    valueAt(status, 'exitCode') !== undefined && !RUNTIME_EXITS.has(stringAt(status, 'reason') ?? '');
  return mapMembers(status, (key, value) =>
    RESTLESS_STATUS.has(key) || (key === 'message' && isContainersOwn) ? undefined : redactStatus(value),
  );
}

/** They are most of a CRD's size. A property that is named `description` is a map, and stays. */
function withoutDescriptions(schema: Json): Json {
  if (isList(schema)) return schema.map(withoutDescriptions);
  if (!isObject(schema)) return schema;
  return mapMembers(schema, (key, value) => {
    if (key === 'default' || key === 'enum') return value;
    return key === 'description' && typeof value === 'string' ? undefined : withoutDescriptions(value);
  });
}

/** The kinds whose content is never read, not even from a live cluster. */
export function holdsValues(object: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return isKind(object, SECRET) || isKind(object, CONFIG_MAP);
}

function redactMetadata(object: KubeObject): ObjectMeta {
  const all = objectAt(object.metadata, 'annotations') ?? {};
  const annotations = { ...(!holdsValues(object) && plainAnnotations(all)), ...pick(all, PRUNING_ANNOTATIONS) };
  return { ...pick(object.metadata, KEPT_METADATA), ...(Object.keys(annotations).length > 0 && { annotations }) };
}

const redacted = new WeakSet<KubeObject>();

/** Notes that an object is as `redact` leaves it, so that no rule takes what it lacks for unset. */
export function markRedacted(object: KubeObject): KubeObject {
  redacted.add(object);
  return object;
}

export function isRedacted(object: KubeObject): boolean {
  return redacted.has(object);
}

/** False for an object that is known only by its metadata. */
export function hasContent(object: KubeObject): boolean {
  return Object.keys(object).some((key) => key !== 'apiVersion' && key !== 'kind' && key !== 'metadata');
}

/** What rules read of an object, and nothing that is unfit to commit. */
export function redact(object: KubeObject): KubeObject {
  const { apiVersion, kind } = object;
  const isWorkload = workloadKindOf(object) !== undefined;
  const fields = isWorkload ? ['spec', 'status'] : (KEPT_FIELDS.get(kindKey(groupKindOf(object))) ?? []);
  const content = mapMembers(pick(object, fields), (key, value) => {
    if (key === 'status') return redactStatus(value);
    if (isKind(object, CRD)) return withoutDescriptions(value);
    return isWorkload ? redactSpec(value) : value;
  });
  return markRedacted({ apiVersion, kind, metadata: redactMetadata(object), ...content });
}
