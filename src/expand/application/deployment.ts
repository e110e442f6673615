import { type Draft, type DraftObject, traced, unlessEmpty } from '../draft.ts';
import { type Blueprint, fromSpec, metadataOf, selectorOf } from './blueprint.ts';
import { environmentOf } from './environment.ts';
import { portsOf } from './ports.ts';
import { isAutoscaled } from './scaling.ts';
import { type EffectiveSpec, PROBES } from './spec.ts';
import { volumesOf } from './volumes.ts';

/** Fields that have the same name and shape in the Application and in Kubernetes. */
function copied(spec: EffectiveSpec, ...fields: (keyof EffectiveSpec)[]): DraftObject {
  const draft: Record<string, Draft> = {};
  for (const field of fields) draft[field] = fromSpec([field], spec[field] as Draft);
  return draft;
}

function podMetadata({ labels, identity, spec }: Blueprint): DraftObject {
  const { enabled, runtime = spec.runtime } = spec.observability.autoInstrumentation;
  // "false" is written out, because the namespace's annotation applies to a pod that has none.
  const inject = fromSpec(enabled ? ['runtime'] : ['observability', 'autoInstrumentation', 'enabled'], String(enabled));
  const annotations = { [`instrumentation.opentelemetry.io/inject-${runtime}`]: inject, ...spec.podAnnotations };
  return {
    labels: traced(['metadata', 'labels'], identity ? { ...labels, 'azure.workload.identity/use': 'true' } : labels),
    annotations: fromSpec(['podAnnotations'], annotations),
  };
}

function podSpec(blueprint: Blueprint): DraftObject {
  const { name, spec } = blueprint;
  const volumes = volumesOf(blueprint);
  const container = {
    name,
    ...copied(spec, 'image', 'command', 'args', 'resources', 'envFrom', 'securityContext', ...PROBES),
    ports: portsOf(spec).map((it) => ({
      name: it.name,
      containerPort: fromSpec(it.setting, it.onPod),
      protocol: 'TCP',
    })),
    env: unlessEmpty(environmentOf(blueprint).map(({ setting, variable }) => fromSpec(setting, variable))),
    volumeMounts: volumes.map((it) =>
      fromSpec(it.setting, { name: it.name, mountPath: it.mountPath, readOnly: it.readOnly || undefined }),
    ),
  };
  const labelSelector = { matchLabels: selectorOf(blueprint) };
  const spread = spec.topologySpreadConstraints.map((constraint) => ({ labelSelector, ...constraint }));
  return {
    serviceAccountName: name,
    ...copied(spec, 'automountServiceAccountToken', 'terminationGracePeriodSeconds', 'imagePullSecrets'),
    securityContext: fromSpec(['podSecurityContext'], spec.podSecurityContext),
    topologySpreadConstraints: fromSpec(['topologySpreadConstraints'], unlessEmpty(spread)),
    containers: [container],
    volumes: volumes.map((it) => fromSpec(it.setting, { name: it.name, ...it.source })),
  };
}

export function deployment(blueprint: Blueprint): DraftObject {
  const { autoscaling, strategy } = blueprint.spec;
  // Beside an autoscaler, every sync would reset its count.
  const replicas = isAutoscaled(blueprint.spec) ? undefined : autoscaling.minReplicas;
  const spec = {
    replicas: fromSpec(['autoscaling', 'minReplicas'], replicas),
    selector: { matchLabels: selectorOf(blueprint) },
    strategy: fromSpec(['strategy'], strategy.type === 'Recreate' ? { type: strategy.type } : strategy),
    ...copied(blueprint.spec, 'progressDeadlineSeconds'),
    template: { metadata: podMetadata(blueprint), spec: podSpec(blueprint) },
  };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadataOf(blueprint), spec };
}
