import { createHash } from 'node:crypto';
import { type Json, listAt, objectAt, type Path, stringAt, valueAt, withValueAt } from '../../../kube/json.ts';
import { AUTOSCALER, SERVICE } from '../../../kube/kinds.ts';
import { isLabelValue } from '../../../kube/names.ts';
import {
  describeObject,
  groupOf,
  identityKey,
  identityOf,
  isKind,
  type KubeObject,
  nameOf,
} from '../../../kube/object.ts';
import { containersOf, podOf, workloadKindOf } from '../../../kube/workload.ts';
import type { Finding } from '../../../report/finding.ts';
import { findingAt, type Resource } from '../../../source/resource.ts';
import type { Instance } from './instance.ts';

/** Tells the pods of one workload from those of its siblings, which all have the same selector. */
const WORKLOAD_LABEL = 'presync.dev/workload';

function withField(resource: Resource, path: Path, value: Json): Resource {
  return { ...resource, object: withValueAt(resource.object, path, value) as KubeObject };
}

/** The identity of what an autoscaler scales. */
export function scaleTargetOf(object: KubeObject, namespace: string): string | undefined {
  if (!isKind(object, AUTOSCALER)) return undefined;
  const [apiVersion, kind = '', name = ''] = ['apiVersion', 'kind', 'name'].map((key) =>
    stringAt(object, 'spec', 'scaleTargetRef', key),
  );
  return identityKey({ group: groupOf(apiVersion ?? 'apps/v1'), kind }, object.metadata.namespace ?? namespace, name);
}

/** An autoscaler finds its pods by its target's selector, and stops when another finds any of the same. */
function ambiguousSelectors({ budget }: Instance, scaled: readonly Resource[]): Finding[] {
  const selects = ({ object }: Resource, { object: other }: Resource): boolean => {
    const labels = Object.entries(objectAt(object, 'spec', 'selector', 'matchLabels') ?? {});
    const pod = objectAt(podOf(other)?.metadata, 'labels');
    return (
      object.metadata.namespace === other.metadata.namespace &&
      labels.length > 0 &&
      !valueAt(object, 'spec', 'selector', 'matchExpressions') &&
      labels.every(([key, value]) => stringAt(pod, key) === value)
    );
  };
  return scaled.flatMap((workload) => {
    budget.spend('steps', scaled.length);
    const other = scaled.find((it) => it !== workload && selects(workload, it));
    if (!other) return [];
    return findingAt(workload, ['spec', 'selector'], {
      rule: 'katalog.shared-selector',
      message: `${describeObject(workload.object)} also selects the pods of ${describeObject(other.object)}, and both are autoscaled, so the autoscalers will stop with AmbiguousSelector.`,
      remedy: `In the Katalog, give each entry a selector of its own, such as "selector: {component: ${nameOf(workload.object).slice(0, 63)}}". A live workload's selector cannot change, so give it a new name too.`,
    });
  });
}

/** Leaves out the replicas of what is autoscaled: each sync would otherwise undo the autoscaler's work. */
export function handOverToAutoscalers(
  instance: Instance,
  resources: readonly Resource[],
  scaledByApp: ReadonlySet<string>,
): Resource[] {
  const targets = new Set(resources.map(({ object }) => scaleTargetOf(object, '')));
  const isScaled = ({ object }: Resource): boolean =>
    Boolean(workloadKindOf(object)?.replicated) &&
    (targets.has(identityOf(object)) || scaledByApp.has(identityOf(object)));
  instance.findings.push(...ambiguousSelectors(instance, resources.filter(isScaled)));
  return resources.map((resource) => {
    if (!isScaled(resource)) return resource;
    const { replicas: _, ...spec } = objectAt(resource.object, 'spec') ?? {};
    return withField(resource, ['spec'], spec);
  });
}

function workloadLabel(workload: KubeObject): string {
  const label = `${workload.kind.toLowerCase()}-${nameOf(workload)}`;
  return isLabelValue(label)
    ? label
    : `${label.slice(0, 54)}-${createHash('sha256').update(label).digest('hex').slice(0, 8)}`;
}

function portKey({ metadata }: KubeObject, port: Json | undefined): string {
  return `${metadata.namespace} ${port}`;
}

/** The workloads that the owner label selects, by namespace, and by namespace and port. */
function indexWorkloads(resources: readonly Resource[], ownerLabel: string): Map<string, Set<Resource>> {
  const index = new Map<string, Set<Resource>>();
  for (const resource of resources) {
    const pod = podOf(resource.object);
    if (!pod || !valueAt(pod.metadata, 'labels', ownerLabel)) continue;
    const ports = containersOf(pod).flatMap(({ spec }) => listAt(spec, 'ports'));
    for (const port of ['*', ...ports.map((it) => valueAt(it, 'containerPort'))]) {
      const key = portKey(resource.object, port);
      index.set(key, (index.get(key) ?? new Set<Resource>()).add(resource));
    }
  }
  return index;
}

function sharedSelector(service: Resource, workloads: number, listeners: number): Finding {
  const port = valueAt(service.object, 'spec', 'ports', 0, 'targetPort');
  return findingAt(service, ['spec', 'selector'], {
    rule: 'katalog.shared-selector',
    message: `${describeObject(service.object)} selects the pods of ${workloads} workloads, and ${listeners || 'none'} of them listen on its target port ${port}.`,
    remedy: 'In the Katalog, give the workload a label of its own, and the Service a selector with that label.',
  });
}

function selectsEveryPod(budget: Resource, ownerLabel: string): Finding {
  return findingAt(budget, ['spec', 'selector'], {
    rule: 'katalog.shared-selector',
    message: `${describeObject(budget.object)} has no selector, so it covers every pod in its namespace.`,
    remedy: `In the Katalog, give it a selector such as ${ownerLabel}: "{{ .metadata.name }}".`,
  });
}

function hasOnly(object: KubeObject, path: Path, keys: readonly string[]): boolean {
  return Object.keys(objectAt(object, ...path) ?? { absent: true }).join() === keys.join();
}

/** Points each Service without a selector of its own at the one workload that listens on its target port. */
export function narrowServices({ dialect, findings }: Instance, resources: readonly Resource[]): Resource[] {
  const { ownerLabel } = dialect;
  const index = indexWorkloads(resources, ownerLabel);
  const labels = new Map<Resource, string>();
  for (const resource of resources) {
    const { object } = resource;
    if (object.kind === 'PodDisruptionBudget' && hasOnly(object, ['spec', 'selector'], []))
      findings.push(selectsEveryPod(resource, ownerLabel));
    const workloads = index.get(portKey(object, '*'))?.size ?? 0;
    if (!isKind(object, SERVICE) || workloads < 2 || !hasOnly(object, ['spec', 'selector'], [ownerLabel])) continue;
    const listeners = index.get(portKey(object, valueAt(object, 'spec', 'ports', 0, 'targetPort'))) ?? new Set();
    const [listener] = listeners;
    if (listener && listeners.size === 1)
      labels.set(resource, workloadLabel(listener.object)).set(listener, workloadLabel(listener.object));
    else findings.push(sharedSelector(resource, workloads, listeners.size));
  }
  return resources.map((resource) => {
    const label = labels.get(resource);
    const template = workloadKindOf(resource.object)?.template;
    return label
      ? withField(
          resource,
          [...(template ? [...template, 'metadata', 'labels'] : ['spec', 'selector']), WORKLOAD_LABEL],
          label,
        )
      : resource;
  });
}
