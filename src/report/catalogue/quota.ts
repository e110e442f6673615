import type { RuleRecord } from './record.ts';

function exceeded<Id extends string>(id: Id, reason: string): RuleRecord & { readonly id: Id } {
  const remedy = 'Ask for less or for fewer pods, shrink one of the other contributors, or have the quota raised.';
  return { id, severity: 'error', needs: 'state', reason, remedy };
}

// A ResourceQuota or a LimitRange can come from state, so every one of these can depend on it.
export const QUOTA_RULES = [
  exceeded('quota.app', 'The app asks for more than a Quota allows any one app.'),
  exceeded(
    'quota.namespace',
    'The sync takes a namespace over a Quota, or over the resourceQuotas of a ClusterPersona.',
  ),
  exceeded('quota.team', "The sync takes a team's namespaces together over their Quota."),
  exceeded('quota.domain', "The sync takes a domain's namespaces together over their Quota."),
  exceeded(
    'quota.resource-quota',
    'The sync takes a namespace over a ResourceQuota. Kubernetes would accept the workload and then refuse its pods.',
  ),
  {
    id: 'quota.must-specify',
    severity: 'error',
    needs: 'state',
    reason: 'A quota limits CPU or memory and a container does not say how much it takes, so it cannot be charged.',
    remedy:
      'Set the request or limit on every container and init container, or give the namespace a LimitRange with defaults.',
  },
  {
    id: 'quota.limit-range',
    severity: 'error',
    circumstances: { 'contested-default': 'warning' },
    needs: 'state',
    reason:
      "A container, pod or claim is outside a LimitRange's bounds or conflicts with its defaults, so Kubernetes would refuse it. It is a warning when LimitRanges disagree on a default that the pod takes.",
    remedy: 'Set both the request and the limit, within the bounds.',
  },
  {
    id: 'quota.concurrency',
    severity: 'error',
    needs: 'state',
    reason: "The sync adds a workload beyond a Quota's maxWorkloads.",
    remedy: 'Remove a workload or scale it to zero, or have the limit raised.',
  },
  {
    id: 'quota.pending-count',
    severity: 'error',
    needs: 'state',
    reason: 'The sync adds a workload while too many others are still waiting for their first ready pod.',
    remedy: 'Wait for the pending workloads, or mend or remove those that are stuck.',
  },
  {
    id: 'quota.pending-resources',
    severity: 'error',
    needs: 'state',
    reason: 'The workloads that the sync adds and those still waiting for a ready pod ask for too much together.',
    remedy: 'Wait for the pending workloads, mend or remove those that are stuck, or ask for less.',
  },
  {
    id: 'quota.peak',
    severity: 'warning',
    needs: 'state',
    reason: "The steady state fits a quota, but an autoscaler's maximum or a rollout's full surge does not.",
    remedy: 'Lower maxReplicas, maxSurge or the size of the pods, or have the quota raised.',
  },
  {
    id: 'quota.rollout',
    severity: 'warning',
    circumstances: { starting: 'error' },
    needs: 'state',
    reason:
      'A quota has no room for the first new pod of a rollout. It is an error when state shows that this sync starts the rollout.',
    remedy: 'Let an old pod go first with maxUnavailable, or free room for one more pod.',
  },
] as const satisfies readonly RuleRecord[];
