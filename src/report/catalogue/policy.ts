import type { RuleRecord } from './record.ts';

export const POLICY_RULES = [
  {
    id: 'policy.unscoped',
    severity: 'error',
    fixed: true,
    reason: "Policy differs by cluster or project, and this app's is not known, so the wrong policy could apply.",
    remedy: 'Pass --cluster or --project. In a host, set PRESYNC_CLUSTER or list the app under Config.spec.clusters.',
  },
  {
    id: 'policy.conflict',
    severity: 'error',
    reason:
      'The app emits an object with the name of one in platform policy but different content, which would replace it in the cluster.',
    remedy: 'Rename or remove the object, or ask the platform team to change theirs.',
  },
  {
    id: 'policy.unchecked',
    severity: 'error',
    needs: 'state',
    reason: 'A rule that Config.spec.require names lacked the facts to give a verdict.',
    remedy: 'Supply the facts, usually with --state or --live.',
  },
  {
    id: 'policy.ignored',
    severity: 'warning',
    reason: 'A repository or an app tries to loosen policy or to state facts, which only the governing policy may do.',
    remedy: 'Remove the setting, or ask the platform team to adopt it.',
  },
  {
    id: 'policy.size',
    severity: 'warning',
    reason: 'The platform policy is larger than the 1 MiB that one ConfigMap holds. Only `policy check` reports it.',
    remedy: 'Spread it over several ConfigMaps, and mount those with the large-policy component.',
  },
  {
    id: 'policy.waiver-expiring',
    severity: 'warning',
    needs: 'clock',
    reason: 'A waiver that is in use ends within 14 days, and the finding then counts again.',
    remedy: 'Fix the waived finding, or have the waiver extended.',
  },
  {
    id: 'policy.waiver-unused',
    severity: 'warning',
    needs: 'state',
    reason:
      'A waiver or an entry of a Baseline matches no finding in the whole fleet, and would hide the next one that it matches.',
    remedy: 'Remove the waiver or the entry.',
  },
] as const satisfies readonly RuleRecord[];
