import type { DraftObject } from '../draft.ts';
import { type Blueprint, fromSpec, metadataOf, selectorOf } from './blueprint.ts';
import type { EffectiveSpec } from './spec.ts';

export function isAutoscaled({ autoscaling }: EffectiveSpec): boolean {
  return autoscaling.minReplicas !== autoscaling.maxReplicas;
}

export function autoscaler(blueprint: Blueprint): DraftObject | undefined {
  if (!isAutoscaled(blueprint.spec)) return undefined;
  const { minReplicas, maxReplicas, scalingStrategy } = blueprint.spec.autoscaling;
  const threshold = ['autoscaling', 'scalingStrategy', 'cpu', 'thresholdPercentage'];
  const target = {
    type: 'Utilization',
    averageUtilization: fromSpec(threshold, scalingStrategy.cpu.thresholdPercentage),
  };
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: blueprint.name },
    minReplicas: fromSpec(['autoscaling', 'minReplicas'], minReplicas),
    maxReplicas: fromSpec(['autoscaling', 'maxReplicas'], maxReplicas),
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
  };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: metadataOf(blueprint), spec };
}

export function disruptionBudget(blueprint: Blueprint): DraftObject | undefined {
  // A budget for a single pod would block every node drain.
  if (blueprint.spec.autoscaling.minReplicas <= 1) return undefined;
  const spec = { minAvailable: 1, selector: { matchLabels: selectorOf(blueprint) } };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: metadataOf(blueprint), spec };
}
