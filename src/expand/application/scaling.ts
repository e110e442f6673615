import { type Blueprint, fromSpec, type GeneratedObject, metadataOf, selectorOf } from './blueprint.ts';
import type { EffectiveSpec } from './spec.ts';

export function isAutoscaled({ autoscaling }: EffectiveSpec): boolean {
  return autoscaling.minReplicas !== autoscaling.maxReplicas;
}

export function autoscaler(blueprint: Blueprint): GeneratedObject | undefined {
  if (!isAutoscaled(blueprint.spec)) return undefined;
  const { minReplicas, maxReplicas, scalingStrategy } = blueprint.spec.autoscaling;
  const target = { type: 'Utilization', averageUtilization: scalingStrategy.cpu.thresholdPercentage };
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: blueprint.name },
    minReplicas,
    maxReplicas,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
  };
  const utilisation = ['spec', 'metrics', 0, 'resource', 'target', 'averageUtilization'];
  return {
    object: { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: metadataOf(blueprint), spec },
    links: () => [
      fromSpec(['spec', 'minReplicas'], 'autoscaling', 'minReplicas'),
      fromSpec(['spec', 'maxReplicas'], 'autoscaling', 'maxReplicas'),
      fromSpec(utilisation, 'autoscaling', 'scalingStrategy', 'cpu', 'thresholdPercentage'),
    ],
  };
}

export function disruptionBudget(blueprint: Blueprint): GeneratedObject | undefined {
  // A budget for a single pod would block every node drain.
  if (blueprint.spec.autoscaling.minReplicas <= 1) return undefined;
  const spec = { minAvailable: 1, selector: { matchLabels: selectorOf(blueprint) } };
  return {
    object: { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: metadataOf(blueprint), spec },
    links: () => [],
  };
}
