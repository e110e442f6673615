import { BASELINE } from '../api/baseline.ts';
import { compareText, type JsonObject } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import type { Fingerprint, GradedFinding } from '../report/finding.ts';
import { append } from '../rules/collections.ts';
import { variableMask } from '../source/substitution/secrets.ts';
import type { EmittedApp } from '../stages/emit.ts';
import { groupedBy, policyObject } from './policy-object.ts';

/** What would fail a sync under enforced policy, if there were no baseline. */
function isError({ severity, advisory, baseline }: GradedFinding): boolean {
  return severity === 'error' || advisory === true || baseline === true;
}

/** A secret in a name would be a secret in the baseline. */
function acceptable({ app, findings }: EmittedApp): Fingerprint[] {
  const mask = variableMask([app.input]);
  return findings
    .filter((finding) => isError(finding) && !ruleRecord(finding.rule).fixed)
    .flatMap(({ fingerprint }) => fingerprint ?? [])
    .filter(({ object, field }) => mask(object) === object && mask(field) === field);
}

/** Each app is matched on its own, so a finding that several have is listed as often as one of them has it. */
function withoutRepeats(apps: readonly Fingerprint[][]): Fingerprint[] {
  const most = new Map<string, Fingerprint[]>();
  for (const prints of apps) {
    const alike = new Map<string, Fingerprint[]>();
    for (const it of prints) append(alike, JSON.stringify([it.object, it.rule, it.field, it.value]), it);
    for (const [key, same] of alike) if (same.length > (most.get(key)?.length ?? 0)) most.set(key, same);
  }
  return [...most.values()].flat();
}

function nested(prints: readonly Fingerprint[], [key, ...rest]: readonly ('object' | 'rule' | 'field')[]): JsonObject {
  const groups = groupedBy(prints, (print) => (key ? print[key] : ''));
  return Object.fromEntries(
    groups.map(([name, members]) => {
      if (rest.length > 0) return [name, nested(members, rest)];
      const values = members.map(({ value }) => value).sort(compareText);
      return [name, values.length > 1 ? values : values[0]];
    }),
  );
}

export interface TakenBaseline {
  /** One for each cluster that policy knows by name. */
  readonly objects: readonly KubeObject[];
  readonly accepted: number;
}

/** The apps must have been judged with `fingerprints`. */
export function takeBaseline(apps: readonly EmittedApp[]): TakenBaseline {
  const clusters = groupedBy(apps, ({ app }) => app.cluster ?? '').map(
    ([cluster, members]) => [cluster, withoutRepeats(members.map(acceptable))] as const,
  );
  return {
    objects: clusters.map(([cluster, prints]) =>
      policyObject(BASELINE, { name: 'baseline', cluster }, { accepted: nested(prints, ['object', 'rule', 'field']) }),
    ),
    accepted: clusters.reduce((sum, [, prints]) => sum + prints.length, 0),
  };
}
