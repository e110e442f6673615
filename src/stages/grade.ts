import { matchesAnyGlob, matchesGlob } from '../kube/glob.ts';
import { type Config, isConfig } from '../policy/config-checks.ts';
import type { PolicyResolver } from '../policy/resolve.ts';
import { waiversOf } from '../policy/settings.ts';
import type { GradedFinding } from '../report/finding.ts';
import { type Grades, gradeByPolicy, grade as gradeFindings } from '../report/grade.ts';
import { type PersonaStatus, personaStatuses } from '../report/persona-status.ts';
import { type LocatedWaiver, unusedWaiver } from '../report/waiver.ts';
import type { Verdict } from '../rules/judge.ts';
import type { ExpandedApp } from './expand.ts';

export interface GradedApp extends Grades {
  readonly app: ExpandedApp;
  readonly personas: readonly PersonaStatus[];
}

/** Gives an app's findings their severities, by its own policy. */
export function grade(app: ExpandedApp, verdict: Verdict | undefined, now: number): GradedApp {
  const { findings, notChecked, stableWarnings, matchedWaivers } = gradeFindings(
    [...app.findings, ...(verdict?.findings ?? [])],
    verdict?.notChecked ?? [],
    { app: app.name, namespace: app.namespace, now, gradingFor: (namespace) => app.policy.grading(namespace) },
  );
  const personas = personaStatuses(verdict?.personas ?? [], findings);
  return { app, findings, notChecked, stableWarnings, matchedWaivers, personas };
}

/** With the missing facts, as in a host, the rule might have a finding for the waiver. */
function mayCoverUnchecked({ waiver }: LocatedWaiver, apps: readonly GradedApp[]): boolean {
  return apps.some(
    ({ app, notChecked }) =>
      matchesGlob(waiver.app ?? '*', app.name) && notChecked.some(({ rule }) => matchesGlob(waiver.rule, rule)),
  );
}

/** An app that could not be read may be the one that a waiver is for, so all must be whole. */
export function unusedWaivers(apps: readonly GradedApp[], policies: PolicyResolver): GradedFinding[] {
  const followed = apps.filter(({ app }) => !app.input.unfollowed);
  const [first] = followed;
  if (!first || !followed.every(({ app }) => app.whole)) return [];
  const matched = new Set(apps.flatMap(({ matchedWaivers }) => [...matchedWaivers]));
  const clusters = [...new Set(followed.flatMap(({ app }) => app.cluster ?? []))];
  const isForTheseClusters = ({ scope }: Config): boolean =>
    !scope.clusters || clusters.some((cluster) => matchesAnyGlob(scope.clusters ?? [], cluster));
  const waivers = policies.governingObjects.filter(isConfig).filter(isForTheseClusters).flatMap(waiversOf);
  const unused = waivers.filter((it) => !matched.has(it) && !mayCoverUnchecked(it, apps)).map(unusedWaiver);
  return gradeByPolicy(unused, first.app.policy.grading(first.app.namespace));
}
