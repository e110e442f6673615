import type { EntryOf } from '../../../api/katalog/resources.ts';
import { copied, type DraftObject, from, unlessEmpty } from '../../draft.ts';
import type { Builders, Building } from './builder.ts';
import { labelSelector } from './network.ts';

const APPS_KINDS = ['Deployment', 'StatefulSet', 'ReplicaSet'];

function autoscaler(entry: EntryOf<'hpa'>, building: Building): DraftObject {
  const { minReplicas = 1, maxReplicas = 1, targetCPUUtilizationPercentage: cpu, behavior } = entry;
  const { apiVersion, kind = 'Deployment', name = building.owner } = entry.scaleTargetRef ?? {};
  if (!apiVersion && !APPS_KINDS.includes(kind))
    building.reject(['scaleTargetRef', 'apiVersion'], `is needed for a ${kind}`);
  if (maxReplicas < minReplicas)
    building.reject(['maxReplicas'], `is ${maxReplicas}, but it must be at least minReplicas, ${minReplicas}`);
  const target = { type: 'Utilization', averageUtilization: from('targetCPUUtilizationPercentage', cpu) };
  return {
    spec: {
      scaleTargetRef: from('scaleTargetRef', { apiVersion: apiVersion ?? 'apps/v1', kind, name }),
      minReplicas: from('minReplicas', minReplicas),
      maxReplicas: from('maxReplicas', maxReplicas),
      metrics: cpu ? [{ type: 'Resource', resource: { name: 'cpu', target } }] : undefined,
      behavior: from('behavior', unlessEmpty({ scaleUp: behavior?.scaleUp, scaleDown: behavior?.scaleDown })),
    },
  };
}

function disruptionBudget(entry: EntryOf<'pdb'>, building: Building): DraftObject {
  const bound = entry.minAvailable === undefined ? 'maxUnavailable' : 'minAvailable';
  if (entry[bound] === undefined) building.reject([], 'needs minAvailable, maxUnavailable or behavior.profile');
  return { spec: { ...copied(entry, bound), selector: from('selector', labelSelector(entry.selector)) } };
}

function resourceQuota(entry: EntryOf<'resourceQuotas'>, building: Building): DraftObject {
  if (!unlessEmpty(entry.hard)) building.reject([], 'needs hard or a profile');
  return { spec: copied(entry, 'hard') };
}

function limitRange(entry: EntryOf<'limitRanges'>, building: Building): DraftObject {
  if (!unlessEmpty(entry.limits)) building.reject([], 'needs limits or a profile');
  return { spec: copied(entry, 'limits') };
}

export const CAPACITY_BUILDERS: Builders<'hpa' | 'pdb' | 'resourceQuotas' | 'limitRanges'> = {
  hpa: { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', suffix: '-hpa', build: autoscaler },
  pdb: { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', suffix: '-pdb', build: disruptionBudget },
  resourceQuotas: { apiVersion: 'v1', kind: 'ResourceQuota', build: resourceQuota },
  limitRanges: { apiVersion: 'v1', kind: 'LimitRange', build: limitRange },
};
