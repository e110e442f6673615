import { once } from '../api/kind.ts';
import { matchesAnyGlob, matchesGlob } from '../kube/glob.ts';
import { identityOf, type KubeObject } from '../kube/object.ts';
import { isBaseline, locatedBaseline } from '../policy/baselines.ts';
import { isConfig } from '../policy/config-checks.ts';
import type { PolicyObject } from '../policy/object.ts';
import type { PolicyResolver } from '../policy/resolve.ts';
import { waiversOf } from '../policy/settings.ts';
import type { LocatedBaseline } from '../report/baseline.ts';
import type { Finding, GradedFinding } from '../report/finding.ts';
import { namespaceInKey } from '../report/fingerprint.ts';
import { type Grades, gradeByPolicy, grade as gradeFindings } from '../report/grade.ts';
import { type PersonaStatus, personaStatuses } from '../report/persona-status.ts';
import { type LocatedWaiver, unusedWaiver } from '../report/waiver.ts';
import { cached } from '../rules/collections.ts';
import type { Verdict } from '../rules/judge.ts';
import type { App } from '../rules/rule.ts';
import { variableMask } from '../source/substitution/secrets.ts';
import type { ExpandedApp } from './expand.ts';

export interface GradedApp extends Grades {
  readonly app: ExpandedApp;
  readonly personas: readonly PersonaStatus[];
}

export function objectsOf({ resources }: App): Map<string, KubeObject> {
  const objects = [...resources.map(({ manifest }) => manifest.value), ...resources.map(({ object }) => object)];
  return new Map(objects.map((object) => [identityOf(object), object]));
}

/** Gives an app's findings their severities, by its own policy. */
export function grade(app: ExpandedApp, verdict: Verdict | undefined, now: number, fingerprints = false): GradedApp {
  const { findings, notChecked, stableWarnings, matchedWaivers, matchedEntries } = gradeFindings(
    [...app.findings, ...(verdict?.findings ?? [])],
    verdict?.notChecked ?? [],
    {
      app: app.name,
      namespace: app.namespace,
      now,
      gradingFor: (namespace) => app.policy.grading(namespace),
      baselinesFor: (namespace) => app.policy.baselines(namespace),
      objects: once(() => objectsOf(app)),
      mask: fingerprints ? variableMask([app.input]) : undefined,
    },
  );
  const personas = personaStatuses(verdict?.personas ?? [], findings);
  return { app, findings, notChecked, stableWarnings, matchedWaivers, matchedEntries, personas };
}

/** With the missing facts, as in a host, the rule might have a finding for the waiver. */
function uncheckedTest(apps: readonly GradedApp[]): (waiver: LocatedWaiver) => boolean {
  const appsByRule = new Map<string, Set<string>>();
  for (const { app, notChecked } of apps)
    for (const { rule } of notChecked) cached(appsByRule, rule, () => new Set<string>()).add(app.name);
  const holds = (names: ReadonlySet<string>, glob: string): boolean =>
    /[*?[]/.test(glob) ? glob === '*' || [...names].some((name) => matchesGlob(glob, name)) : names.has(glob);
  return ({ waiver }) =>
    [...appsByRule].some(([rule, names]) => matchesGlob(waiver.rule, rule) && holds(names, waiver.app ?? '*'));
}

function unusedEntries(baselines: readonly LocatedBaseline[], apps: readonly GradedApp[]): Finding[] {
  if (baselines.length === 0) return [];
  const matched = new Set(apps.flatMap(({ matchedEntries }) => [...matchedEntries]));
  // As for a waiver, a rule that lacks its facts might have the finding. Most are listed for the app, not for an object.
  const unchecked = new Set(
    apps.flatMap(({ app, notChecked }) => {
      const namespaces = new Set([
        app.namespace,
        ...app.resources.map(({ object }) => object.metadata.namespace ?? ''),
      ]);
      return notChecked.flatMap(({ rule }) => [...namespaces].map((namespace) => `${rule} ${namespace}`));
    }),
  );
  const unseen = new Set(apps.flatMap(({ app }) => app.unseen.map(({ namespace }) => namespace)));
  return baselines.flatMap((baseline) =>
    baseline.objects.flatMap((object) => {
      const mayMatch = (rule: string): boolean =>
        unseen.has(namespaceInKey(object)) || unchecked.has(`${rule} ${namespaceInKey(object)}`);
      const unused = baseline.entriesOf(object).filter((entry) => !matched.has(entry) && !mayMatch(entry.rule));
      return unused.length > 0 ? baseline.unusedFinding(object, unused) : [];
    }),
  );
}

/** An app that could not be read may be the one that a waiver is for, so all must be whole. */
export function unusedWaivers(apps: readonly GradedApp[], policies: PolicyResolver): GradedFinding[] {
  const followed = apps.filter(({ app }) => !app.input.unfollowed);
  const [first] = followed;
  if (!first || !followed.every(({ app }) => app.whole)) return [];
  const matched = new Set(apps.flatMap(({ matchedWaivers }) => [...matchedWaivers]));
  const clusters = [...new Set(followed.flatMap(({ app }) => app.cluster ?? []))];
  const isForTheseClusters = ({ scope }: PolicyObject): boolean =>
    !scope.clusters || clusters.some((cluster) => matchesAnyGlob(scope.clusters ?? [], cluster));
  const governing = policies.governingObjects.filter(isForTheseClusters);
  const waivers = governing.filter(isConfig).flatMap((config) => waiversOf(config).all);
  const mayCoverUnchecked = uncheckedTest(apps);
  const unused = waivers.filter((it) => !matched.has(it) && !mayCoverUnchecked(it)).map(unusedWaiver);
  const entries = unusedEntries(governing.filter(isBaseline).map(locatedBaseline), apps);
  return gradeByPolicy([...unused, ...entries], first.app.policy.grading(first.app.namespace));
}
