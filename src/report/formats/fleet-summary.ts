import type { GradedFinding } from '../finding.ts';
import type { CheckedApp, FleetReport } from '../fleet-report.ts';
import type { CoverageGap, FleetTotals, NamespaceTotal, SeverityCounts } from '../fleet-totals.ts';
import { FEW_FINDINGS, type FoldedNotChecked, type FoldedRule, type Repeats } from '../fold.ts';
import { compareLocations, formatLocation } from '../report.ts';
import { counted, listed } from '../wording.ts';
import { describeNotChecked } from './sentences.ts';
import { subjectOf } from './text.ts';

// The words of a fleet's report, which text and Markdown lay out each in its own way.

const MOST_APPS = 6;
const MOST_NAMESPACES = 10;
const MOST_RULES = 40;

/** A few guarded apps with a few findings need no summary. */
export function needsSummary({ apps, findings }: FleetReport): boolean {
  if (apps.some(({ status }) => status !== 'checked')) return true;
  return apps.length > 1 && (findings.length > FEW_FINDINGS || apps.some(({ host, guarded }) => host && !guarded));
}

/** `78 apps: 40 checked, 36 partial, 2 not followed. Seen: 912 objects, 130 workloads.` */
export function describeCoverage({ apps, objects, workloads }: FleetTotals): string {
  const parts = Object.entries(apps).filter(([status, count]) => count > 0 || status === 'checked');
  const all = parts.reduce((sum, [, count]) => sum + count, 0);
  const shares = parts.map(([status, count]) => `${count} ${status.replace('-', ' ')}`).join(', ');
  return `${counted(all, 'app')}: ${shares}. Seen: ${counted(objects, 'object')}, ${counted(workloads, 'workload')}.`;
}

export function describeGap(
  { status, what, mend, apps }: CoverageGap,
  labelOf: (app: CheckedApp) => string,
): [cause: string, apps: string, fix: string] {
  const names = apps.map(labelOf);
  const shown =
    names.length <= MOST_APPS + 1 ? names : [...names.slice(0, MOST_APPS), `${names.length - MOST_APPS} more`];
  return [
    `${apps.length} ${status.replace('-', ' ')}: ${what}`,
    listed(shown),
    `${mend.replace(/^./, (it) => it.toUpperCase())}.`,
  ];
}

/** A row of headings, then rows of a name and numbers. */
export type Table = readonly (readonly string[])[];

function tableOf<Row extends SeverityCounts>(
  rows: readonly Row[],
  most: number,
  noun: string,
  nameOf: (row: Row) => string,
): string[][] {
  const cells = (name: string, summed: readonly Row[]): string[] => [
    name,
    ...(['error', 'warning', 'info'] as const).map((it) =>
      String(summed.reduce((sum, row) => sum + row[it], 0) || '-'),
    ),
  ];
  const rest = rows.length > most + 1 ? rows.slice(most) : [];
  return [
    [noun, 'errors', 'warnings', 'infos'],
    ...rows.slice(0, rows.length - rest.length).map((row) => cells(nameOf(row), [row])),
    ...(rest.length > 0 ? [cells(`(${rest.length} more)`, rest)] : []),
  ];
}

/** By rule and by namespace. None if there are no findings. */
export function totalsTables({ byRule, byNamespace }: FleetTotals, isWhole: boolean): Table[] {
  if (byRule.length === 0) return [];
  const rules = tableOf(byRule, isWhole ? Infinity : MOST_RULES, 'rule', ({ rule }) => rule);
  const appsIn = (index: number): string =>
    (rules[index]?.[0] === byRule[index - 1]?.rule && String(byRule[index - 1]?.apps || '-')) || '';
  const withApps = rules.map((row, index) => [...row, index === 0 ? 'apps' : appsIn(index)]);
  // A namespace that has only infos needs no one's attention.
  const troubled = byNamespace.filter(({ error, warning }) => isWhole || error + warning > 0);
  const nameOf = ({ namespace }: NamespaceTotal): string => namespace || '(none)';
  if (troubled.length === 0) return [withApps];
  return [withApps, tableOf(troubled, isWhole ? Infinity : MOST_NAMESPACES, 'namespace', nameOf)];
}

function placeOf(finding: GradedFinding, first: GradedFinding): string {
  const subject = subjectOf(finding);
  if (!finding.source) return subject || finding.message;
  if (subject && compareLocations(finding.source, first.source) === 0) return `the same line, for ${subject}`;
  return formatLocation(finding.source) + (subject && ` (${subject})`);
}

export function describeRepeats({ first, others, unnamed }: Repeats): string[] {
  const more = `${others.length > 0 ? 'and ' : ''}${unnamed} more ${first.severity === 'info' ? 'of this rule' : 'like this'}; --show ${first.rule} lists them`;
  return [...others.map((it) => placeOf(it, first)), ...(unnamed > 0 ? [more] : [])];
}

export function describeHidden({ rule, hidden }: FoldedRule): string {
  return `${counted(hidden, 'other finding')} of ${rule}; --show ${rule} lists them`;
}

export function describeUnchecked({ rules, example, apps }: FoldedNotChecked): [rules: string, reason: string] {
  return [`${rules.join(', ')}${apps > 1 ? ` (${apps} apps)` : ''}`, describeNotChecked(example)];
}

export function describeOtherRows(count: number): string {
  return `${counted(count, 'more row')}, no nearer to a limit; --show all lists them`;
}
