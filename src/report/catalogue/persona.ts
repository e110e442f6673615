import type { RuleRecord } from './record.ts';

export const PERSONA_RULES = [
  {
    id: 'persona.replicas-below-min',
    severity: 'error',
    reason:
      "The workload can run fewer replicas than its persona requires. An autoscaler's minimum stands for its replicas.",
    remedy: 'Raise the replicas or the minimum of the autoscaler.',
  },
  {
    id: 'persona.run-as-non-root',
    severity: 'error',
    reason: 'The persona requires a non-root user, and a container may run as root.',
    remedy: 'Set runAsNonRoot: true on the pod or the container, and do not use user 0.',
  },
  {
    id: 'persona.privilege-escalation',
    severity: 'error',
    reason:
      'The persona forbids privilege escalation, and a container allows it. Kubernetes allows it when the field is not set.',
    remedy: 'Set allowPrivilegeEscalation: false, and drop privileged and SYS_ADMIN.',
  },
  {
    id: 'persona.cpu-limit',
    severity: 'warning',
    reason: "A container's CPU limit is above its persona's.",
    remedy: 'Lower the limit, or have the persona raised.',
  },
  {
    id: 'persona.memory-limit',
    severity: 'warning',
    reason: "A container's memory limit is above its persona's.",
    remedy: 'Lower the limit, or have the persona raised.',
  },
  {
    id: 'persona.no-limit',
    severity: 'warning',
    reason: 'The persona sets a limit and a container has none, so it is unbounded.',
    remedy: "Set a limit no higher than the persona's.",
  },
  {
    id: 'persona.no-requests',
    severity: 'warning',
    reason: 'A container requests neither CPU nor memory, so it is scheduled as if it needed none.',
    remedy: 'Set resources.requests.',
  },
  {
    id: 'persona.replicas-above-max',
    severity: 'warning',
    reason:
      "The workload can run more replicas than its persona allows. An autoscaler's maximum stands for its replicas.",
    remedy: 'Lower the replicas or the maximum of the autoscaler.',
  },
  {
    id: 'persona.liveness-missing',
    severity: 'warning',
    reason: 'The persona names a liveness path, and no container has an HTTP liveness probe.',
    remedy: 'Add a livenessProbe with httpGet and that path.',
  },
  {
    id: 'persona.readiness-missing',
    severity: 'warning',
    reason: 'The persona names a readiness path, and no container has a readiness probe.',
    remedy: 'Add a readinessProbe.',
  },
  {
    id: 'persona.read-only-root',
    severity: 'warning',
    reason: 'The persona requires a read-only root filesystem, and a container can write to its own.',
    remedy: 'Set readOnlyRootFilesystem: true, and mount an emptyDir where it must write.',
  },
  {
    id: 'persona.liveness-path',
    severity: 'info',
    reason: "The liveness probe's path differs from the persona's.",
    remedy: 'Make the two agree.',
  },
  {
    id: 'persona.unmatched',
    severity: 'info',
    reason: 'A persona matches no workload in this render, so it checked nothing.',
    remedy:
      "Nothing, if its workload belongs to another app. Otherwise make spec.name equal the workload's app.kubernetes.io/name label.",
  },
  {
    id: 'persona.missing',
    severity: 'ignore',
    reason: 'No persona of the governing policy covers this workload.',
    remedy: 'Ask the owners of the policy to add one.',
  },
] as const satisfies readonly RuleRecord[];
