import { describeObject, refOf } from '../kube/object.ts';
import { type RuleId, ruleRecord } from '../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../report/finding.ts';
import type { AppRule, Rule, UnseenChart } from './rule.ts';

/** A rule that the objects of a chart could break, for all that is known of them. */
export function uncheckedFor({ resource, namespace, cause, reason }: UnseenChart, rule: RuleId): NotChecked {
  const object = refOf(resource.object);
  return {
    rule,
    reason: `The objects ${cause === 'variables' ? 'that it makes' : 'of its chart'} were not seen. ${reason}`,
    object,
    ...(namespace !== object.namespace && { namespace }),
  };
}

/** Lists as not checked whatever the other rules guard where a chart was not seen. */
export function unseenCharts(rules: readonly Rule[]): AppRule {
  return {
    scope: 'app',
    check: (app, facts) =>
      app.unseen.flatMap((chart) => {
        const inForce = new Set(rules.flatMap((rule) => [...(rule.guards?.(chart.namespace, app, facts) ?? [])]));
        return [...inForce].map((rule) => uncheckedFor(chart, rule));
      }),
  };
}

/** What seems to be missing may be among the objects of an unseen chart. */
export function inDoubt(finding: Finding, unseen: ReadonlyMap<string, UnseenChart>): NotChecked | undefined {
  const { rule, object, message } = finding;
  const { absentFrom } = ruleRecord(rule);
  const [anywhere] = absentFrom === 'cluster' ? unseen.values() : [];
  const chart = absentFrom && (unseen.get(object?.namespace ?? '') ?? anywhere);
  if (!chart) return undefined;
  const reason = `${message} The chart of ${describeObject(chart.resource.object)}, which was not seen, may make it.`;
  return { rule, reason, object };
}
