import { isObject, type JsonObject, listAt, objectAt, type Path, stringAt } from './json.ts';
import { type GroupKind, isKind, type KubeObject } from './object.ts';
import { quietly } from './unknown-reads.ts';

export interface WorkloadKind extends GroupKind {
  readonly version: string;
  /** Where the pod's `metadata` and `spec` are. */
  readonly template: Path;
  /** Whether `spec.replicas` says how many pods there are. */
  readonly replicated: boolean;
}

const TEMPLATE: Path = ['spec', 'template'];

export const WORKLOAD_KINDS: readonly WorkloadKind[] = [
  { group: 'apps', version: 'v1', kind: 'Deployment', template: TEMPLATE, replicated: true },
  { group: 'apps', version: 'v1', kind: 'StatefulSet', template: TEMPLATE, replicated: true },
  { group: 'apps', version: 'v1', kind: 'ReplicaSet', template: TEMPLATE, replicated: true },
  { group: 'apps', version: 'v1', kind: 'DaemonSet', template: TEMPLATE, replicated: false },
  { group: 'batch', version: 'v1', kind: 'Job', template: TEMPLATE, replicated: false },
  { group: 'batch', version: 'v1', kind: 'CronJob', template: ['spec', 'jobTemplate', ...TEMPLATE], replicated: false },
  { group: '', version: 'v1', kind: 'Pod', template: [], replicated: false },
  { group: '', version: 'v1', kind: 'ReplicationController', template: TEMPLATE, replicated: true },
  { group: 'argoproj.io', version: 'v1alpha1', kind: 'Rollout', template: TEMPLATE, replicated: true },
];

const BY_KIND: ReadonlyMap<string, WorkloadKind> = new Map(WORKLOAD_KINDS.map((type) => [type.kind, type]));

export interface PodTemplate {
  readonly metadata: JsonObject;
  readonly spec: JsonObject;
  /** The path of `spec` in the workload. */
  readonly specPath: Path;
}

export interface Container {
  readonly name: string;
  /** A sidecar is an init container with `restartPolicy: Always`. */
  readonly role: 'app' | 'init' | 'sidecar';
  readonly spec: JsonObject;
  /** The path of `spec` in the workload. */
  readonly path: Path;
}

export function workloadKindOf(object: KubeObject): WorkloadKind | undefined {
  const type = BY_KIND.get(object.kind);
  return type && isKind(object, type) ? type : undefined;
}

/** The pod of any workload kind, so that rules do not branch on the kind. */
export function podOf(object: KubeObject): PodTemplate | undefined {
  const path = workloadKindOf(object)?.template;
  const spec = path && objectAt(object, ...path, 'spec');
  if (!path || !spec) return undefined;
  return { metadata: objectAt(object, ...path, 'metadata') ?? {}, spec, specPath: [...path, 'spec'] };
}

/** A Job's pod, or a bare one that is not restarted once it has finished. */
export function runsToCompletion(workload: KubeObject, pod: PodTemplate): boolean {
  const restarts = stringAt(pod.spec, 'restartPolicy') ?? 'Always';
  return workload.kind === 'Job' || workload.kind === 'CronJob' || (workload.kind === 'Pod' && restarts !== 'Always');
}

function roleOf(list: string, container: JsonObject): Container['role'] {
  if (list === 'containers') return 'app';
  return stringAt(container, 'restartPolicy') === 'Always' ? 'sidecar' : 'init';
}

/** Init containers in their order, then the others. */
export function containersOf(pod: PodTemplate): Container[] {
  const containers: Container[] = [];
  for (const list of ['initContainers', 'containers']) {
    listAt(pod.spec, list).forEach((spec, index) => {
      if (!isObject(spec)) return;
      const name = quietly(() => stringAt(spec, 'name')) ?? `#${index}`;
      containers.push({ name, role: roleOf(list, spec), spec, path: [...pod.specPath, list, index] });
    });
  }
  return containers;
}

function holdsContainers(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsContainers);
  if (!isObject(value)) return false;
  return listAt(value, 'containers').some(isObject) || Object.values(value).some(holdsContainers);
}

/** An object that makes pods in a way that we cannot follow, such as an operator's resource or a Rollout's `workloadRef`. */
export function hasUnreadablePods(object: KubeObject): boolean {
  if (workloadKindOf(object)) return podOf(object) === undefined;
  const isCustom = object.apiVersion.includes('.') && object.kind !== 'CustomResourceDefinition';
  return isCustom && quietly(() => holdsContainers(object.spec));
}
