import { deployment, object, podTemplate } from './objects.ts';

/** A copy with each value at its dotted path. `undefined` removes the field. */
export function edited(original, edits) {
  const copy = structuredClone(original);
  for (const [path, value] of Object.entries(edits)) {
    const steps = path.split('.');
    const last = steps.pop();
    let parent = copy;
    for (const step of steps) {
      parent[step] ??= {};
      parent = parent[step];
    }
    parent[last] = structuredClone(value);
  }
  return JSON.parse(JSON.stringify(copy));
}

const RBAC = 'rbac.authorization.k8s.io';
const named = (apiVersion, kind, fields) => object(apiVersion, kind, 'it', fields);
const global = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: { name: 'it' }, ...fields });
const workload = (kind, spec) => ({ ...deployment('it', spec), kind });
const selector = { matchExpressions: [{ key: 'app', operator: 'Exists' }] };
const image = 'example.com/main:2.0';
const claim = {
  accessModes: ['ReadWriteOnce'],
  storageClassName: 'growing',
  resources: { requests: { storage: '2Gi' } },
};
const bound = { phase: 'Bound', capacity: { storage: '2Gi' } };
const SIZE = 'spec.resources.requests.storage';
const container = {
  args: ['a', 'b'],
  env: [
    { name: 'A', value: 'a' },
    { name: 'B', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
  ],
  resources: { limits: { cpu: '500m', memory: '1Gi' } },
  volumeMounts: [{ name: 'token', mountPath: '/token' }],
};
const pod = {
  restartPolicy: 'Never',
  serviceAccountName: 'default',
  tolerations: [{ key: 'batch', operator: 'Exists' }],
  volumes: [
    { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
    { name: 'host', hostPath: { path: '/tmp' } },
  ],
};
const template = podTemplate('it', { container, pod });
export const job = (spec = {}) => named('batch/v1', 'Job', { spec: { template, ...spec } });
const service = (spec) => named('v1', 'Service', { spec: { ports: [{ port: 80 }], ...spec } });
const inJob = (edits) =>
  Object.fromEntries(Object.entries(edits).map(([path, value]) => [`spec.template.spec.${path}`, value]));
const version = (name, storage) => ({ name, served: true, storage, schema: { openAPIV3Schema: { type: 'object' } } });

export const STORAGE_CLASSES = ['growing', 'rigid'].map((name) => ({
  ...global('storage.k8s.io/v1', 'StorageClass', {
    provisioner: 'example.com/disk',
    allowVolumeExpansion: name === 'growing',
  }),
  metadata: { name },
}));

/** An object, then updates of it. Each that the server refuses has the field at fault after it. */
const CASES = [
  [
    workload('Deployment'),
    [{ 'spec.selector': selector }, 'spec.selector'],
    [{ 'spec.replicas': 3 }],
    [{ 'spec.selector.matchExpressions': [] }],
  ],
  [workload('DaemonSet'), [{ 'spec.selector': selector }, 'spec.selector'], [inJob({ 'containers.0.image': image })]],
  [workload('ReplicaSet'), [{ 'spec.selector': selector }, 'spec.selector']],
  [
    workload('StatefulSet', {
      serviceName: 'a',
      volumeClaimTemplates: [{ metadata: { name: 'data', labels: { a: 'b' } }, spec: claim }],
    }),
    [{ 'spec.serviceName': 'b' }, 'spec.serviceName'],
    [{ 'spec.serviceName': undefined }, 'spec.serviceName'],
    [{ 'spec.podManagementPolicy': 'Parallel' }, 'spec.podManagementPolicy'],
    [{ 'spec.podManagementPolicy': 'OrderedReady', 'spec.revisionHistoryLimit': 2, 'spec.minReadySeconds': 5 }],
    [{ 'spec.volumeClaimTemplates': undefined }, 'spec.volumeClaimTemplates'],
    [{ 'spec.volumeClaimTemplates.0.metadata.labels': undefined }, 'spec.volumeClaimTemplates'],
    [{ [`spec.volumeClaimTemplates.0.${SIZE}`]: '3Gi' }, 'spec.volumeClaimTemplates'],
    [{ [`spec.volumeClaimTemplates.0.${SIZE}`]: 2 ** 31 }],
    [{ 'spec.volumeClaimTemplates.0.kind': 'PersistentVolumeClaim', 'spec.volumeClaimTemplates.0.apiVersion': 'v1' }],
    [
      {
        'spec.volumeClaimTemplates.0.spec.volumeMode': 'Filesystem',
        'spec.volumeClaimTemplates.0.metadata.annotations': {},
      },
    ],
  ],
  [
    job(),
    ...[
      { 'containers.0.image': image },
      { 'containers.0.args': ['a'] },
      { 'containers.0.args': undefined },
      { 'containers.0.env.0.value': 'b' },
      { 'containers.0.env': container.env.slice(1) },
      { 'containers.0.env': container.env.toReversed() },
      { 'containers.0.resources': undefined },
      { 'containers.0.securityContext.allowPrivilegeEscalation': false },
      { 'volumes.2': { name: 'more' } },
      { nodeSelector: { pool: 'batch' } },
    ].map((edits) => [inJob(edits), 'spec.template']),
    ...[
      { dnsPolicy: 'ClusterFirst', hostNetwork: false, imagePullSecrets: [], serviceAccount: 'default' },
      {
        'containers.0.resources.limits': { cpu: 0.5, memory: '1024Mi' },
        'containers.0.imagePullPolicy': 'IfNotPresent',
      },
      { 'containers.0.env.1.valueFrom.resourceFieldRef.divisor': '0', 'containers.0.volumeMounts.0.readOnly': false },
      { 'volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds': 3600, 'volumes.1.hostPath.type': '' },
    ].map((edits) => [inJob(edits)]),
    [{ 'spec.template.metadata.labels.version': 'two' }, 'spec.template'],
    [{ 'spec.completions': 2 }, 'spec.completions'],
    [{ 'spec.completions': 1, 'spec.backoffLimit': 1, 'spec.suspend': true }],
    [{ 'spec.parallelism': 2 }],
    [{ 'spec.completionMode': 'Indexed' }, 'spec.completionMode'],
    [{ 'spec.managedBy': 'example.com/queue' }, 'spec.managedBy'],
  ],
  [
    job({ suspend: true }),
    [{ ...inJob({ nodeSelector: { pool: 'batch' }, tolerations: undefined }), 'spec.template.metadata.labels.a': 'b' }],
    [inJob({ 'containers.0.image': image }), 'spec.template'],
  ],
  [
    job({ completionMode: 'Indexed', completions: 2, parallelism: 2, backoffLimitPerIndex: 1 }),
    [{ 'spec.completions': 3, 'spec.parallelism': 3 }],
    [{ 'spec.completions': 3 }, 'spec.completions'],
    [{ 'spec.backoffLimitPerIndex': 0 }, 'spec.backoffLimitPerIndex'],
    [{ 'spec.successPolicy': { rules: [{ succeededCount: 1 }] } }, 'spec.successPolicy'],
  ],
  [
    named('v1', 'Pod', { spec: { ...template.spec, activeDeadlineSeconds: 60 } }),
    [{ 'spec.containers.0.image': image, 'spec.activeDeadlineSeconds': 5 }],
    [{ 'spec.tolerations': [{ key: 'gpu', operator: 'Exists' }, ...pod.tolerations] }],
    [{ 'spec.containers.0.resources.requests.cpu': '500m' }],
    [{ 'spec.containers.0.args': ['c'] }, 'spec.containers'],
    [{ 'spec.containers.1': { name: 'more', image } }, 'spec.containers'],
    [{ 'spec.activeDeadlineSeconds': 90 }, 'spec.activeDeadlineSeconds'],
    [{ 'spec.terminationGracePeriodSeconds': 5 }, 'spec.terminationGracePeriodSeconds'],
  ],
  [service(), [{ 'spec.clusterIP': 'None' }, 'spec.clusterIP'], [{ 'spec.ports.0.port': 81, 'spec.type': 'NodePort' }]],
  [
    service({ clusterIP: 'None' }),
    [{ 'spec.clusterIP': undefined }],
    [{ 'spec.clusterIP': undefined, 'spec.type': 'NodePort' }, 'spec.type'],
    [{ 'spec.clusterIP': '10.0.7.7' }, 'spec.clusterIP'],
  ],
  [service({ type: 'ExternalName', externalName: 'example.com' }), [{ spec: { clusterIP: 'None' } }]],
  [
    service({ type: 'LoadBalancer', loadBalancerClass: 'example.com/a' }),
    [{ 'spec.loadBalancerClass': 'example.com/b' }, 'spec.loadBalancerClass'],
    [{ 'spec.loadBalancerClass': undefined }, 'spec.loadBalancerClass'],
    [{ 'spec.loadBalancerClass': undefined, 'spec.type': 'ClusterIP' }],
  ],
  [
    named('v1', 'PersistentVolumeClaim', { spec: claim, status: bound }),
    [{ 'spec.accessModes': ['ReadWriteMany'] }, 'spec.accessModes'],
    [{ 'spec.storageClassName': 'rigid' }, 'spec.storageClassName'],
    [{ 'spec.storageClassName': undefined }, 'spec.storageClassName'],
    [{ 'spec.volumeMode': 'Block' }, 'spec.volumeMode'],
    [{ 'spec.dataSource': { kind: 'PersistentVolumeClaim', name: 'other' } }, 'spec.dataSource'],
    [{ 'spec.volumeMode': 'Filesystem', 'spec.volumeName': 'disk', [SIZE]: '2048Mi' }],
    [{ [SIZE]: '1Gi' }, SIZE],
    [{ [SIZE]: '3Gi' }],
  ],
  [
    named('v1', 'PersistentVolumeClaim', { spec: { ...claim, storageClassName: 'rigid' }, status: bound }),
    [{ [SIZE]: '3Gi' }, SIZE],
  ],
  [
    global('v1', 'PersistentVolume', {
      spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, nfs: { server: 'a', path: '/' } },
    }),
    [{ 'spec.nfs.server': 'b' }, 'spec.nfs'],
    [{ 'spec.volumeMode': 'Block' }, 'spec.volumeMode'],
    [{ 'spec.nfs.readOnly': false, 'spec.capacity.storage': '2Gi', 'spec.persistentVolumeReclaimPolicy': 'Delete' }],
  ],
  [
    named('v1', 'Secret', { data: { a: 'YQ==' } }),
    [{ type: 'example.com/other' }, 'type'],
    [{ type: 'Opaque', 'data.a': 'Yg==' }],
  ],
  [
    named('v1', 'Secret', { immutable: true, type: 'example.com/a', data: { a: 'YQ==' } }),
    [{ data: undefined, stringData: { a: 'a' } }],
    [{ data: undefined, stringData: { a: 'b' } }, 'data'],
    [{ type: undefined }, 'type'],
  ],
  [named('v1', 'ConfigMap', { data: { a: 'a' } }), [{ 'data.a': 'b', immutable: true }]],
  [
    named('v1', 'ConfigMap', { immutable: true, data: { a: 'a', b: '' } }),
    [{ 'data.b': undefined }, 'data'],
    [{ immutable: false }, 'immutable'],
  ],
  [
    named('v1', 'ResourceQuota', {
      spec: { hard: { 'count/podtemplates': '9' }, scopes: ['BestEffort', 'Terminating'] },
    }),
    [{ 'spec.scopes': ['BestEffort'] }, 'spec.scopes'],
    [{ 'spec.scopes': ['Terminating', 'BestEffort'] }],
  ],
  [
    named(`${RBAC}/v1`, 'RoleBinding', { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' } }),
    [{ 'roleRef.name': 'edit' }, 'roleRef'],
    [{ 'roleRef.apiGroup': '', subjects: [{ kind: 'ServiceAccount', name: 'default' }] }],
  ],
  [
    global('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a', reclaimPolicy: 'Retain' }),
    [{ provisioner: 'example.com/b' }, 'provisioner'],
    [{ reclaimPolicy: undefined }, 'reclaimPolicy'],
    [{ 'parameters.a': 'b' }, 'parameters'],
    [{ allowVolumeExpansion: true, volumeBindingMode: 'Immediate' }],
  ],
  [
    global('storage.k8s.io/v1', 'CSIDriver', { spec: {} }),
    [{ 'spec.attachRequired': false }, 'spec.attachRequired'],
    [{ 'spec.attachRequired': true, 'spec.podInfoOnMount': true }],
  ],
  [
    global('scheduling.k8s.io/v1', 'PriorityClass', { value: 1 }),
    [{ value: 2 }, 'value'],
    [{ preemptionPolicy: 'Never' }, 'preemptionPolicy'],
    [{ description: 'a' }],
  ],
  [
    global('networking.k8s.io/v1', 'IngressClass', { spec: { controller: 'example.com/a' } }),
    [{ 'spec.controller': 'example.com/b' }, 'spec.controller'],
  ],
  [global('node.k8s.io/v1', 'RuntimeClass', { handler: 'a' }), [{ handler: 'b' }, 'handler']],
  [
    named('discovery.k8s.io/v1', 'EndpointSlice', { addressType: 'IPv4', endpoints: [] }),
    [{ addressType: 'IPv6' }, 'addressType'],
  ],
  [
    global('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
      metadata: { name: 'its.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'It', plural: 'its' },
        versions: [version('v1', true)],
      },
    }),
    [{ 'spec.scope': 'Cluster' }, 'spec.scope'],
    [{ 'spec.versions': [version('v2', true)] }, 'spec.versions'],
    [{ 'spec.versions': [version('v1', false), version('v2', true)] }],
  ],
];

/** Each old object has a name of its own. */
export const UPDATES = CASES.flatMap(([original, ...updates], index) => {
  const before = original.metadata.name === 'it' ? edited(original, { 'metadata.name': `it-${index}` }) : original;
  return updates.map(([edits, field]) => ({
    label: `${before.kind} ${JSON.stringify(edits, (_, value) => value ?? null)}`,
    before,
    after: edited(before, { ...edits, status: undefined }),
    fields: field ? [field] : [],
  }));
});
