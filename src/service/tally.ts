import type { Severity } from '../report/finding.ts';
import type { Report } from '../report/report.ts';

/** What the metrics keep of a report. */
export interface ReportTally {
  readonly findings: readonly { readonly rule: string; readonly severity: Severity; readonly count: number }[];
  readonly notChecked: readonly string[];
}

export function tallyOf({ findings, notChecked }: Report): ReportTally {
  const counts = new Map<string, ReportTally['findings'][number]>();
  for (const { rule, severity } of findings) {
    const key = `${rule} ${severity}`;
    counts.set(key, { rule, severity, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return { findings: [...counts.values()], notChecked: [...new Set(notChecked.map(({ rule }) => rule))].sort() };
}
