import type { JsonObject, Path } from '../../kube/json.ts';
import { type Blueprint, fromSpec, type GeneratedObject, type Link, metadataOf, selectorOf } from './blueprint.ts';
import { environmentOf } from './environment.ts';
import { portsOf } from './ports.ts';
import { isAutoscaled } from './scaling.ts';
import { type EffectiveSpec, PROBES } from './spec.ts';
import { volumesOf } from './volumes.ts';

const POD_METADATA: Path = ['spec', 'template', 'metadata'];
const POD: Path = ['spec', 'template', 'spec'];
const CONTAINER: Path = [...POD, 'containers', 0];

// Fields that have the same name and shape in the Application and in Kubernetes.
const CONTAINER_FIELDS = ['image', 'command', 'args', 'resources', 'envFrom', 'securityContext', ...PROBES] as const;
const POD_FIELDS = ['automountServiceAccountToken', 'terminationGracePeriodSeconds', 'imagePullSecrets'] as const;

function copied(spec: EffectiveSpec, fields: readonly (keyof EffectiveSpec)[]): JsonObject {
  return Object.fromEntries(fields.map((field) => [field, spec[field]])) as JsonObject;
}

function injectAnnotation({ observability, runtime }: EffectiveSpec): string {
  return `instrumentation.opentelemetry.io/inject-${observability.autoInstrumentation.runtime ?? runtime}`;
}

function podMetadata({ labels, identity, spec }: Blueprint): JsonObject {
  // "false" is written out, because the namespace's annotation applies to a pod that has none.
  const inject = String(spec.observability.autoInstrumentation.enabled);
  return {
    labels: identity ? { ...labels, 'azure.workload.identity/use': 'true' } : labels,
    annotations: { [injectAnnotation(spec)]: inject, ...spec.podAnnotations },
  };
}

function podSpec(blueprint: Blueprint): JsonObject {
  const { name, spec } = blueprint;
  const env = environmentOf(blueprint).map(({ variable }) => variable);
  const volumes = volumesOf(blueprint);
  const container = {
    name,
    ...copied(spec, CONTAINER_FIELDS),
    ports: portsOf(spec).map((port) => ({ name: port.name, containerPort: port.onPod, protocol: 'TCP' })),
    env: env.length > 0 ? env : undefined,
    volumeMounts: volumes.map((it) => ({ name: it.name, mountPath: it.mountPath, readOnly: it.readOnly || undefined })),
  };
  const labelSelector = { matchLabels: selectorOf(blueprint) };
  const spread = spec.topologySpreadConstraints.map((constraint) => ({ labelSelector, ...constraint }));
  return {
    serviceAccountName: name,
    ...copied(spec, POD_FIELDS),
    securityContext: spec.podSecurityContext,
    topologySpreadConstraints: spread.length > 0 ? spread : undefined,
    containers: [container],
    volumes: volumes.map((it) => ({ name: it.name, ...it.source })),
  };
}

function itemLinks(list: Path, items: readonly { readonly setting?: Path }[], ...member: Path): Link[] {
  return items.flatMap(({ setting }, index) => (setting ? fromSpec([...list, index, ...member], ...setting) : []));
}

function links(blueprint: Blueprint): Link[] {
  const { spec } = blueprint;
  const inject = injectAnnotation(spec);
  const switched = spec.observability.autoInstrumentation.enabled
    ? ['runtime']
    : ['observability', 'autoInstrumentation', 'enabled'];
  return [
    fromSpec(['spec', 'replicas'], 'autoscaling', 'minReplicas'),
    fromSpec(['spec', 'strategy'], 'strategy'),
    fromSpec(['spec', 'progressDeadlineSeconds'], 'progressDeadlineSeconds'),
    { output: [...POD_METADATA, 'labels'], from: 'source', path: ['metadata', 'labels'] },
    fromSpec([...POD_METADATA, 'annotations'], 'podAnnotations'),
    ...(spec.podAnnotations?.[inject] ? [] : [fromSpec([...POD_METADATA, 'annotations', inject], ...switched)]),
    fromSpec([...POD, 'securityContext'], 'podSecurityContext'),
    fromSpec([...POD, 'topologySpreadConstraints'], 'topologySpreadConstraints'),
    ...POD_FIELDS.map((field) => fromSpec([...POD, field], field)),
    ...CONTAINER_FIELDS.map((field) => fromSpec([...CONTAINER, field], field)),
    ...itemLinks([...CONTAINER, 'ports'], portsOf(spec), 'containerPort'),
    ...itemLinks([...CONTAINER, 'env'], environmentOf(blueprint)),
    ...itemLinks([...CONTAINER, 'volumeMounts'], volumesOf(blueprint)),
    ...itemLinks([...POD, 'volumes'], volumesOf(blueprint)),
  ];
}

export function deployment(blueprint: Blueprint): GeneratedObject {
  const { autoscaling, strategy, progressDeadlineSeconds } = blueprint.spec;
  const spec = {
    // Beside an autoscaler, every sync would reset its count.
    replicas: isAutoscaled(blueprint.spec) ? undefined : autoscaling.minReplicas,
    selector: { matchLabels: selectorOf(blueprint) },
    strategy: strategy.type === 'Recreate' ? { type: strategy.type } : strategy,
    progressDeadlineSeconds,
    template: { metadata: podMetadata(blueprint), spec: podSpec(blueprint) },
  };
  return {
    object: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadataOf(blueprint), spec },
    links: () => links(blueprint),
  };
}
