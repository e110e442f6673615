import { POLICY_LIMIT_RANGE } from '../../api/quota.ts';
import { LIMIT_RANGE, RESOURCE_QUOTA } from '../../kube/kinds.ts';
import type { GroupKind } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import { appliesTo } from '../../policy/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import { LimitExceeded, limitFinding } from '../../source/budget.ts';
import type { State } from '../../state/world.ts';
import type { App, AppRule, ClusterRule, Facts, Outcome } from '../rule.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { checking } from '../unknown.ts';
import { uncheckedFor } from '../unseen.ts';
import { ClusterAccounts } from './accounts.ts';
import { admissionFindings, admissionRules } from './admission.ts';
import { Allowances } from './allowances.ts';
import { isLimited } from './limited.ts';
import { quotaExtents } from './reads.ts';
import { judgeAccount } from './verdict.ts';

function hasLimits(apps: readonly App[], { supplied, before }: State): boolean {
  return (
    apps.some(isLimited) ||
    (supplied && [RESOURCE_QUOTA, LIMIT_RANGE].some((type) => before.list(type).objects.length > 0))
  );
}

/** An app can bring both many pods and many limits, and each pod faces each limit. */
function overspent(cluster: ClusterAccounts): (readonly [App, Finding])[] {
  return cluster.placements.flatMap(([app, namespace]) => {
    try {
      app.budget.spend('steps', cluster.effortOf(app, namespace));
      return [];
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      return [
        [
          app,
          limitFinding(`Checking namespace ${namespace} against its quotas and LimitRanges takes too many steps.`),
        ] as const,
      ];
    }
  });
}

function unseenUnderLimitRanges(apps: readonly App[], { sites }: ClusterAccounts): (readonly [App, NotChecked])[] {
  return apps.flatMap((app) =>
    app.unseen
      .filter(({ namespace }) => sites.of(app, namespace, 'after').limits.bounds.length > 0)
      .map((chart) => [app, uncheckedFor(chart, 'quota.limit-range')] as const),
  );
}

function* checkLimits(apps: readonly App[], facts: Facts): Generator<readonly [App, Outcome]> {
  if (!hasLimits(apps, facts.state)) return;
  const cluster = new ClusterAccounts(apps, facts);
  const refusals = overspent(cluster);
  yield* refusals;
  if (refusals.length > 0) return;
  for (const [app, namespace] of cluster.placements) {
    if (cluster.effortOf(app, namespace) === 0) continue;
    const allowances = cluster.allowances.inForce(app, namespace);
    for (const entry of cluster.entriesOf(app, namespace)) {
      const rules = (): RuleId[] => admissionRules(entry, allowances);
      for (const outcome of checking(app, rules, () => admissionFindings(entry, allowances))) yield [app, outcome];
    }
  }
  yield* unseenUnderLimitRanges(apps, cluster);
  for (const account of cluster.accounts) {
    yield* judgeAccount(account, cluster);
    for (const app of account.apps.keys()) app.budget.checkDeadline();
  }
}

/** A list that the cluster denied must not look like a namespace without limits. */
export const limitsAreKnown: AppRule = {
  scope: 'app',
  check(app, { state }) {
    if (!state.surveyed) return [];
    const workloads = app.resources.map(({ object }) => object).filter(workloadKindOf);
    const unlisted = (rule: RuleId, type: GroupKind): NotChecked[] =>
      uncheckedByNamespace(app, rule, workloads, (_, namespace) =>
        state.before.list(type, namespace).complete
          ? undefined
          : `The ${type.kind}s in namespace ${namespace} were not listed; grant that list, or snapshot it.`,
      );
    return [...unlisted('quota.resource-quota', RESOURCE_QUOTA), ...unlisted('quota.limit-range', LIMIT_RANGE)];
  },
};

function rulesInForce(namespace: string, app: App, { state }: Facts): RuleId[] {
  const allowances = new Allowances([app], state).inForce(app, namespace);
  const caps = allowances.flatMap((allowance) => [...allowance.caps, ...allowance.pendingCaps]);
  const has = (type: GroupKind): boolean => state.possible.list(type, namespace).objects.length > 0;
  const isRanged = has(LIMIT_RANGE) || app.policy.objects(POLICY_LIMIT_RANGE).some((it) => appliesTo(it, namespace));
  return [
    ...caps.map(({ rule }) => rule),
    ...(has(RESOURCE_QUOTA) ? (['quota.resource-quota'] as const) : []),
    ...(isRanged ? (['quota.limit-range'] as const) : []),
  ];
}

export const withinLimits: ClusterRule = { scope: 'all', reads: quotaExtents, ids: rulesInForce, check: checkLimits };
