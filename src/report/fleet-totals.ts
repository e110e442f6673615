import { compareText } from '../kube/json.ts';
import type { GradedFinding, Severity } from './finding.ts';
import { type AppStatus, type CheckedApp, type FleetReport, GAP_CAUSES, type GapCause } from './fleet-report.ts';

/** The apps that were not seen whole for one cause. */
export interface CoverageGap {
  readonly status: Exclude<AppStatus, 'checked'>;
  readonly cause: GapCause;
  /** The cause in words, and the option that would mend it. */
  readonly what: string;
  readonly mend: string;
  readonly apps: readonly CheckedApp[];
}

export type SeverityCounts = Readonly<Record<Severity, number>>;

export interface RuleTotal extends SeverityCounts {
  readonly rule: string;
  /** How many apps have such a finding. One in what apps share, such as their policy, counts for none. */
  readonly apps: number;
}

export interface NamespaceTotal extends SeverityCounts {
  /** Empty for findings that concern no namespace. */
  readonly namespace: string;
}

/** What every format of a fleet's report opens with. Each list has the worst first. */
export interface FleetTotals {
  readonly apps: Readonly<Record<AppStatus, number>>;
  readonly failed: readonly CheckedApp[];
  readonly objects: number;
  readonly workloads: number;
  readonly gaps: readonly CoverageGap[];
  readonly byRule: readonly RuleTotal[];
  readonly byNamespace: readonly NamespaceTotal[];
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

function gapsOf(apps: readonly CheckedApp[]): CoverageGap[] {
  const causes = Object.keys(GAP_CAUSES) as GapCause[];
  return (['not-followed', 'partial'] as const).flatMap((status) => {
    const byCause = groupBy(
      apps.filter((app) => app.status === status),
      ({ cause = 'definition' }) => cause,
    );
    return causes
      .map((cause) => ({ status, cause, ...GAP_CAUSES[cause], apps: byCause.get(cause) ?? [] }))
      .filter((gap) => gap.apps.length > 0)
      .sort((a, b) => b.apps.length - a.apps.length);
  });
}

function countsOf(findings: readonly GradedFinding[]): SeverityCounts {
  const counts = { error: 0, warning: 0, info: 0 };
  for (const { severity } of findings) counts[severity]++;
  return counts;
}

function worstFirst(a: SeverityCounts, b: SeverityCounts): number {
  return b.error - a.error || b.warning - a.warning || b.info - a.info;
}

export function fleetTotals({ apps, findings }: Pick<FleetReport, 'apps' | 'findings'>): FleetTotals {
  const count = (wanted: AppStatus): number => apps.filter(({ status }) => status === wanted).length;
  const destinations = new Map(apps.map(({ name, namespace }) => [name, namespace]));
  const namespaceOf = ({ object, app }: GradedFinding): string =>
    object?.namespace ?? (app === undefined ? undefined : destinations.get(app)) ?? '';
  const byRule = [...groupBy(findings, ({ rule }) => rule)].map(([rule, alike]) => ({
    rule,
    ...countsOf(alike),
    apps: new Set(alike.flatMap(({ app, cluster }) => (app === undefined ? [] : `${app} ${cluster}`))).size,
  }));
  const byNamespace = [...groupBy(findings, namespaceOf)].map(([namespace, own]) => ({ namespace, ...countsOf(own) }));
  return {
    apps: { checked: count('checked'), partial: count('partial'), 'not-followed': count('not-followed') },
    failed: apps.filter(({ ok }) => !ok),
    objects: apps.reduce((sum, { objects }) => sum + objects, 0),
    workloads: apps.reduce((sum, { workloads }) => sum + workloads, 0),
    gaps: gapsOf(apps),
    byRule: byRule.sort((a, b) => worstFirst(a, b) || compareText(a.rule, b.rule)),
    byNamespace: byNamespace.sort((a, b) => worstFirst(a, b) || compareText(a.namespace, b.namespace)),
  };
}
