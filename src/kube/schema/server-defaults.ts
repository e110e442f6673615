import { parseImage } from '../image.ts';
import { type JsonObject, listAt, objectAt, stringAt } from '../json.ts';

type Defaults = (given: JsonObject) => JsonObject;

function pullPolicyOf(container: JsonObject): string {
  const { tag, digest } = parseImage(stringAt(container, 'image') ?? '');
  return tag === 'latest' || (tag === undefined && digest === undefined) ? 'Always' : 'IfNotPresent';
}

function rolling(rollingUpdate: JsonObject): Defaults {
  return ({ type }) => (type === undefined || type === 'RollingUpdate' ? { type: 'RollingUpdate', rollingUpdate } : {});
}

function serviceDefaults({ type }: JsonObject): JsonObject {
  return {
    type: 'ClusterIP',
    sessionAffinity: 'None',
    internalTrafficPolicy: type === 'ExternalName' ? undefined : 'Cluster',
    externalTrafficPolicy: type === 'NodePort' || type === 'LoadBalancer' ? 'Cluster' : undefined,
    allocateLoadBalancerNodePorts: type === 'LoadBalancer' ? true : undefined,
  };
}

function jobDefaults(job: JsonObject): JsonObject {
  const spec = objectAt(job, 'spec') ?? {};
  return {
    spec: {
      parallelism: 1,
      completions: spec.parallelism === undefined ? 1 : undefined,
      backoffLimit: spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
      completionMode: 'NonIndexed',
      suspend: false,
      manualSelector: false,
      podReplacementPolicy: spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
    },
  };
}

const FILE_MODE: Defaults = () => ({ defaultMode: 0o644 });
const TCP: Defaults = () => ({ protocol: 'TCP' });
const ISCSI: Defaults = () => ({ iscsiInterface: 'default' });
const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** What the API server fills in, by the name of the struct, for the kinds that apps commonly hold. */
export const SERVER_DEFAULTS: Readonly<Record<string, Defaults>> = {
  AzureDiskVolumeSource: () => ({ cachingMode: 'ReadWrite', fsType: 'ext4', kind: 'Shared', readOnly: false }),
  CSIDriverSpec: () => ({ attachRequired: true, volumeLifecycleModes: ['Persistent'] }),
  ConfigMapVolumeSource: FILE_MODE,
  Container: (container) => ({
    imagePullPolicy: pullPolicyOf(container),
    resources: {},
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
  }),
  ContainerPort: TCP,
  CronJobSpec: () => ({
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  }),
  DaemonSetSpec: () => ({ revisionHistoryLimit: 10, updateStrategy: {} }),
  DaemonSetUpdateStrategy: rolling({ maxSurge: 0, maxUnavailable: 1 }),
  DeploymentSpec: () => ({ replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {} }),
  DeploymentStrategy: rolling({ maxSurge: '25%', maxUnavailable: '25%' }),
  DownwardAPIVolumeSource: FILE_MODE,
  HTTPGetAction: () => ({ path: '/', scheme: 'HTTP' }),
  HorizontalPodAutoscalerSpec: () => ({ minReplicas: 1 }),
  ISCSIPersistentVolumeSource: ISCSI,
  ISCSIVolumeSource: ISCSI,
  Job: jobDefaults,
  JobTemplateSpec: () => ({ metadata: {} }),
  Namespace: (namespace) => ({
    metadata: { labels: { 'kubernetes.io/metadata.name': stringAt(namespace, 'metadata', 'name') } },
  }),
  NetworkPolicyPort: TCP,
  NetworkPolicySpec: (spec) => ({
    podSelector: {},
    policyTypes: listAt(spec, 'egress').length > 0 ? ['Ingress', 'Egress'] : ['Ingress'],
  }),
  ObjectFieldSelector: () => ({ apiVersion: 'v1' }),
  PersistentVolumeClaimSpec: () => ({ volumeMode: 'Filesystem' }),
  PersistentVolumeSpec: () => ({ persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' }),
  Pod: (pod) => ({
    spec: { enableServiceLinks: true, serviceAccountName: stringAt(pod, 'spec', 'serviceAccount') || 'default' },
  }),
  PodFailurePolicyOnPodConditionsPattern: () => ({ status: 'True' }),
  PodSpec: ({ serviceAccount, serviceAccountName }) => ({
    serviceAccount: serviceAccountName,
    serviceAccountName: serviceAccount,
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  }),
  PodTemplateSpec: () => ({ metadata: {} }),
  PriorityClass: () => ({ preemptionPolicy: 'PreemptLowerPriority', value: 0 }),
  Probe: () => ({ timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 }),
  ProjectedVolumeSource: FILE_MODE,
  ReplicaSetSpec: () => ({ replicas: 1 }),
  ReplicationControllerSpec: () => ({ replicas: 1 }),
  ResourceFieldSelector: () => ({ divisor: '0' }),
  RoleRef: () => ({ apiGroup: RBAC_GROUP }),
  Secret: () => ({ type: 'Opaque' }),
  SecretVolumeSource: FILE_MODE,
  ServiceAccountTokenProjection: () => ({ expirationSeconds: 3600 }),
  ServicePort: ({ port }) => ({ protocol: 'TCP', targetPort: port }),
  ServiceSpec: serviceDefaults,
  StatefulSetSpec: () => ({
    replicas: 1,
    revisionHistoryLimit: 10,
    podManagementPolicy: 'OrderedReady',
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
    updateStrategy: {},
  }),
  StatefulSetUpdateStrategy: ({ type }) => (type ? {} : { type: 'RollingUpdate', rollingUpdate: { partition: 0 } }),
  StorageClass: () => ({ reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }),
  Subject: ({ kind }) => (kind === 'ServiceAccount' ? {} : { apiGroup: RBAC_GROUP }),
  Volume: (volume) => (Object.keys(volume).length === 1 ? { emptyDir: {} } : {}),
};

/** Go keeps no difference between these being `false` or `0` and being absent, so the server drops them. */
export const DROPPED_WHEN_ZERO: ReadonlySet<string> = new Set([
  'Container.stdin',
  'Container.stdinOnce',
  'Container.tty',
  'ContainerPort.hostPort',
  'DeploymentSpec.minReadySeconds',
  'DeploymentSpec.paused',
  'PodSpec.hostIPC',
  'PodSpec.hostNetwork',
  'PodSpec.hostPID',
  'Probe.failureThreshold',
  'Probe.initialDelaySeconds',
  'Probe.periodSeconds',
  'Probe.successThreshold',
  'Probe.timeoutSeconds',
  'ServiceSpec.healthCheckNodePort',
  'ServicePort.nodePort',
  'VolumeMount.readOnly',
  ...['AWSElasticBlockStore', 'GCEPersistentDisk'].map((source) => `${source}VolumeSource.partition`),
  ...'AWSElasticBlockStore AzureFile AzureFilePersistent CSIPersistent CephFS CephFSPersistent FC GCEPersistentDisk ISCSI ISCSIPersistent NFS PersistentVolumeClaim RBD RBDPersistent'
    .split(' ')
    .map((source) => `${source}VolumeSource.readOnly`),
]);

/** Here empty text differs from none, so the server keeps it. */
export const KEPT_WHEN_EMPTY: ReadonlySet<string> = new Set([
  'PersistentVolumeClaimSpec.storageClassName',
  'HTTPHeader.value',
]);
