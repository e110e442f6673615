import type { RuleRecord } from './record.ts';

export const WIRING_RULES = [
  {
    id: 'wiring.selector',
    absentFrom: 'namespace',
    severity: 'warning',
    needs: 'state',
    reason: 'A Service or a PodDisruptionBudget selects no pod, in the sync or in the cluster.',
    remedy: "Make the selector agree with the labels of the workload's pod template.",
  },
  {
    id: 'wiring.port',
    severity: 'warning',
    reason: 'A Service, a probe, an Ingress or a route names a port that is not there, so no request would arrive.',
    remedy: 'Use a port that the pod or the Service has, or add the port.',
  },
  {
    id: 'wiring.claim',
    severity: 'warning',
    reason: 'More pods would use a claim at once than its access mode allows, so some could not mount it.',
    remedy: 'Run one pod with the strategy Recreate, give each pod a claim of its own, or use ReadWriteMany.',
  },
  {
    id: 'wiring.eviction',
    severity: 'warning',
    reason: 'A PodDisruptionBudget allows no eviction, so a node that runs its pods cannot be drained.',
    remedy: 'Use maxUnavailable: 1, or run more replicas.',
  },
  {
    id: 'wiring.autoscaler',
    severity: 'warning',
    reason:
      'An autoscaler has no target, has no requests to work out utilisation from, or shares its target with another.',
    remedy: 'Correct scaleTargetRef, give each container a request, or keep one autoscaler.',
  },
  {
    id: 'wiring.image',
    severity: 'warning',
    reason:
      'An image is not a valid reference, or holds a placeholder. The API server takes it, and no node can pull it.',
    remedy: 'Write the image in full, or supply the variable that should replace the placeholder.',
  },
] as const satisfies readonly RuleRecord[];
