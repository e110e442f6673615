import { isWatching } from '../kube/unknown-reads.ts';
import type { Finding, NotChecked } from '../report/finding.ts';
import type { PersonaObservation } from '../report/persona-status.ts';
import type { UsageRow } from '../report/usage.ts';
import type { Resource } from '../source/resource.ts';
import type { State } from '../state/world.ts';
import { budgeted } from './budgeted.ts';
import type { App, AppRule, Facts, ObjectRule, Outcome, Rule } from './rule.ts';
import { checking, checkingAll, type RulesAtStake } from './unknown.ts';
import { inDoubt, unseenCharts } from './unseen.ts';

export interface Verdict {
  readonly findings: Finding[];
  readonly notChecked: NotChecked[];
  readonly personas: PersonaObservation[];
}

export interface Judgement {
  readonly verdicts: ReadonlyMap<App, Verdict>;
  readonly usage: readonly UsageRow[];
}

function atStake({ guards, ids = guards ?? [] }: Rule, app: App, facts: Facts): RulesAtStake {
  return (namespace) => (typeof ids === 'function' ? ids(namespace, app, facts) : ids);
}

function outcomesFor(rule: ObjectRule | AppRule, app: App, facts: Facts): Iterable<Outcome> {
  const rules = atStake(rule, app, facts);
  if (rule.scope === 'app') return checking(app, rules, () => budgeted(app, () => rule.check(app, facts)));
  const check = (resource: Resource): Iterable<Outcome> =>
    isWatching() ? checking(app, rules, () => rule.check(resource, app, facts)) : rule.check(resource, app, facts);
  return budgeted(app, function* () {
    for (const resource of app.resources) {
      const outcomes = check(resource);
      // Nearly every answer is an empty list, and this runs for each rule and object.
      if (!Array.isArray(outcomes) || outcomes.length > 0) yield* outcomes;
    }
  });
}

/** Runs every rule over the apps of one cluster. No rule stops another. */
export function judge(
  rules: readonly Rule[],
  apps: readonly App[],
  state: State,
  { now, skipsInfos }: Pick<Facts, 'now' | 'skipsInfos'>,
): Judgement {
  const verdicts = new Map<App, Verdict>(apps.map((app) => [app, { findings: [], notChecked: [], personas: [] }]));
  const usage: UsageRow[] = [];
  const facts: Facts = { state, now, skipsInfos, usage };
  const unseen = new Map(apps.flatMap((app) => app.unseen).map((chart) => [chart.namespace, chart]));

  const record = (app: App, given: Outcome): void => {
    const outcome = 'message' in given ? (inDoubt(given, unseen) ?? given) : given;
    const verdict = verdicts.get(app);
    if (!verdict) throw new Error(`a rule reported on ${app.name}, which it was not given`);
    if ('usage' in outcome) usage.push(outcome.usage);
    else if ('observed' in outcome) verdict.personas.push(outcome.observed);
    else if ('message' in outcome) verdict.findings.push(outcome);
    else verdict.notChecked.push(outcome);
  };

  for (const rule of [...rules, unseenCharts(rules)]) {
    if (rule.scope === 'all') {
      const outcomes = checkingAll(
        apps,
        (app) => atStake(rule, app, facts),
        () => rule.check(apps, facts),
      );
      for (const [app, outcome] of outcomes) record(app, outcome);
    } else for (const app of apps) for (const outcome of outcomesFor(rule, app, facts)) record(app, outcome);
  }
  return { verdicts, usage };
}
