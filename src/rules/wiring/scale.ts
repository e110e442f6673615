import { identityOf, type KubeObject } from '../../kube/object.ts';
import type { Resource } from '../../source/resource.ts';
import { appliedResources } from '../applied.ts';
import { autoscalersOf, isAutoscaler, workloadAt } from '../autoscaler.ts';
import { append, oncePer } from '../collections.ts';
import { countAt, type PodCount, replicaCount } from '../quota/replicas.ts';
import type { App } from '../rule.ts';

/** The app's own autoscalers, by the identity of their target. */
export const scalersByTarget = oncePer((app: App): ReadonlyMap<string, readonly Resource[]> => {
  const scalers = new Map<string, Resource[]>();
  for (const resource of appliedResources(app))
    if (isAutoscaler(resource.object)) append(scalers, workloadAt(resource.object, 'scaleTargetRef'), resource);
  return scalers;
});

/** The replicas that the app gives a workload, by its own count or its autoscaler's. */
export function replicasOf(workload: KubeObject, app: App): PodCount {
  const scaler = scalersByTarget(app).get(identityOf(workload))?.[0];
  return replicaCount(countAt(workload.spec, 'replicas'), scaler ? autoscalersOf(scaler.object, true) : []);
}
