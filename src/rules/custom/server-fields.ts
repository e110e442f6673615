import {
  type Json,
  type JsonObject,
  jsonEquals,
  listAt,
  mergeObjects,
  numberAt,
  objectAt,
  stringAt,
  valueAt,
} from '../../kube/json.ts';
import { groupKindOf, type KubeObject, kindKey, nameOf } from '../../kube/object.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';

// Only the server knows these. They are there for a policy that asks whether they are set.
const UID = '00000000-0000-4000-8000-000000000000';
const CLUSTER_IP = '10.96.0.2';
const NODE_PORT = 30_000;

/** The built-in kinds whose changes the server counts. It counts those of every custom kind. */
const COUNTED =
  /^(?:Pod|PodTemplate|ReplicationController|(?:Ingress(?:Class)?|NetworkPolicy|EndpointSlice|PriorityClass|FlowSchema|PriorityLevelConfiguration)\..*|.*\.(?:apps|batch|policy|(?:apiextensions|admissionregistration)\.k8s\.io))$/;

function zeros(fields: string): JsonObject {
  return Object.fromEntries(fields.split(' ').map((field) => [field, 0]));
}

/** A new object's status, where it is not empty. */
const FIRST_STATUS: Readonly<Record<string, JsonObject>> = {
  DaemonSet: zeros('currentNumberScheduled desiredNumberScheduled numberMisscheduled numberReady'),
  HorizontalPodAutoscaler: zeros('desiredReplicas'),
  Ingress: { loadBalancer: {} },
  Namespace: { phase: 'Active' },
  PersistentVolume: { phase: 'Pending' },
  PersistentVolumeClaim: { phase: 'Pending' },
  Pod: { phase: 'Pending' },
  PodDisruptionBudget: zeros('currentHealthy desiredHealthy disruptionsAllowed expectedPods'),
  ReplicaSet: zeros('replicas'),
  ReplicationController: zeros('replicas'),
  Service: { loadBalancer: {} },
  StatefulSet: zeros('availableReplicas replicas'),
};

function jobSpec(job: KubeObject, uid: string): JsonObject {
  if (valueAt(job.spec, 'manualSelector') === true) return {};
  const [name, matchLabels] = [nameOf(job), { 'batch.kubernetes.io/controller-uid': uid }];
  const labels = { ...matchLabels, 'controller-uid': uid, 'batch.kubernetes.io/job-name': name, 'job-name': name };
  return { selector: { matchLabels }, template: { metadata: { labels } } };
}

function serviceSpec({ spec }: KubeObject, old: KubeObject | undefined): JsonObject {
  const type = stringAt(spec, 'type');
  if (type === 'ExternalName') return {};
  const clusterIP = stringAt(spec, 'clusterIP') ?? stringAt(old?.spec, 'clusterIP') ?? CLUSTER_IP;
  const hasNodePorts = type === 'NodePort' || valueAt(spec, 'allocateLoadBalancerNodePorts') === true;
  const given = { clusterIPs: [clusterIP], ipFamilies: ['IPv4'], ipFamilyPolicy: 'SingleStack', ...objectAt(spec) };
  const ports = listAt(spec, 'ports').map((port, at) => ({ nodePort: NODE_PORT + at, ...objectAt(port) }));
  return { ...given, clusterIP, ...(hasNodePorts && { ports }) };
}

/** A Pod requests what it only limits. A template does not. */
function podSpec({ spec }: KubeObject): JsonObject {
  const requesting = (container: Json): Json => {
    const requests = objectAt(container, 'resources', 'limits');
    return requests ? mergeObjects({ resources: { requests } }, objectAt(container) ?? {}) : container;
  };
  const lists = ['containers', 'initContainers'].filter((list) => listAt(spec, list).length > 0);
  return Object.fromEntries(lists.map((list) => [list, listAt(spec, list).map(requesting)]));
}

function specOf(object: KubeObject, old: KubeObject | undefined, uid: string): JsonObject | undefined {
  switch (kindKey(groupKindOf(object))) {
    case 'Job.batch':
      return jobSpec(object, uid);
    case 'Service':
      return serviceSpec(object, old);
    case 'Pod':
      return podSpec(object);
    case 'Namespace':
      return { finalizers: [...new Set([...listAt(object.spec, 'finalizers'), 'kubernetes'])] };
    default:
      return undefined;
  }
}

/** An object that has its defaults, with what the server sets between those and admission. `old` has its defaults too. */
export function withServerFields(object: KubeObject, old: KubeObject | undefined, now: number): JsonObject {
  const builtIn = preparedKind(object.apiVersion, object.kind)?.structs[0];
  const uid = stringAt(old?.metadata, 'uid') ?? UID;
  const spec = specOf(object, old, uid);
  const filled = spec ? mergeObjects(object, { spec }) : object;
  const generation = old ? (numberAt(old.metadata, 'generation') ?? 1) + Number(!jsonEquals(old.spec, filled.spec)) : 1;
  const metadata = {
    ...object.metadata,
    uid,
    creationTimestamp: stringAt(old?.metadata, 'creationTimestamp') ?? new Date(now).toISOString().replace(/\.\d+/, ''),
    ...((!builtIn || COUNTED.test(kindKey(groupKindOf(object)))) && { generation }),
  };
  const status =
    builtIn?.fields.status === undefined
      ? (object.status ?? old?.status)
      : (old?.status ?? FIRST_STATUS[object.kind] ?? {});
  return { ...filled, metadata, status };
}
