import { groupKindOf, type KubeObject, nameOf } from '../../kube/object.ts';
import { WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { ObservedHealth } from '../../report/persona-status.ts';
import type { Extent, World } from '../../state/world.ts';
import { podFailuresOf } from './pod-failures.ts';
import { podsOf } from './pods.ts';
import { type WorkloadHealth, workloadHealth } from './workload-health.ts';

const WORST_FIRST: readonly WorkloadHealth['status'][] = ['Unhealthy', 'Degraded', 'Unknown', 'Healthy'];
const MOST_DESCRIBED = 5;

/** What a live read must list for `observeHealth`. */
export function healthExtents(namespace: string): Extent[] {
  return WORKLOAD_KINDS.map(({ group, kind }) => ({ group, kind, namespace }));
}

function observe(workload: KubeObject, cluster: World): (WorkloadHealth & { readonly live: KubeObject })[] {
  const lookup = cluster.get(groupKindOf(workload), workload.metadata.namespace, nameOf(workload));
  if (lookup.status !== 'found') return [];
  const health = workloadHealth(lookup.object);
  return health ? [{ ...health, live: lookup.object }] : [];
}

/** The worst health among the live namesakes of a persona's workloads. */
export function observeHealth(workloads: readonly KubeObject[], cluster: World): ObservedHealth {
  const observed = workloads.flatMap((workload) => observe(workload, cluster));
  const health = WORST_FIRST.find((status) => observed.some((it) => it.status === status));
  if (!health) return { health: 'NotObserved' };

  const ailing = observed.filter(({ status }) => status !== 'Healthy');
  const podFailures = podFailuresOf([...new Set(ailing.flatMap(({ live }) => podsOf(live, cluster)))]);
  const reasons = [...new Set(podFailures.map(({ reason }) => reason))].sort();
  const described = ailing.length > 0 ? ailing : observed;
  const sentences = [
    ...described.slice(0, MOST_DESCRIBED).map(({ live, message }) => `${live.kind} ${nameOf(live)}: ${message}`),
    ...(described.length > MOST_DESCRIBED ? [`And ${described.length - MOST_DESCRIBED} more`] : []),
    ...(reasons.length > 0 ? [`Pod failures: ${reasons.join(', ')}`] : []),
  ];
  const healthMessage = sentences.map((sentence) => sentence.replace(/\.?$/, '.')).join(' ');
  return { health, healthMessage, ...(podFailures.length > 0 && { podFailures }) };
}
