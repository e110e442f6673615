import { appLabels, describeApps, type FleetReport } from '../fleet-report.ts';
import { type FleetTotals, fleetTotals } from '../fleet-totals.ts';
import { type FoldedRule, foldFindings, foldNotChecked, fullestRows } from '../fold.ts';
import type { PersonaStatus } from '../persona-status.ts';
import { alignColumns } from '../table.ts';
import { formatUsage } from '../usage.ts';
import {
  describeCoverage,
  describeGap,
  describeHidden,
  describeOtherRows,
  describeRepeats,
  describeUnchecked,
  needsSummary,
  totalsTables,
} from './fleet-summary.ts';
import { describeNotChecked } from './sentences.ts';
import {
  findingLines,
  formatText,
  formatVerdict,
  isShown,
  painter,
  personaLine,
  printable,
  section,
  type TextOptions,
} from './text.ts';

const MOST_ROWS = 20;
const MOST_PERSONAS = 10;

function coverageLines({ apps: all }: FleetReport, totals: FleetTotals, isWhole: boolean): string[] {
  const labelOf = appLabels(all);
  const gaps = totals.gaps.flatMap((gap) => {
    const [cause, names, fix] = describeGap(gap, labelOf);
    const apps = isWhole ? gap.apps.map((app) => `${labelOf(app)}: ${app.reason}`) : [names];
    return [cause, ...[...apps, `Fix: ${fix}`].map((line) => `    ${line}`)];
  });
  return [describeCoverage(totals), ...gaps];
}

function totalsLines(totals: FleetTotals, isWhole: boolean): string[] {
  return totalsTables(totals, isWhole).flatMap(([headings = [], ...rows], index) => [
    ...(index > 0 ? [''] : []),
    ...alignColumns([headings.map((it) => it.toUpperCase()), ...rows], (column) => column > 0),
  ]);
}

function ruleLines(folded: FoldedRule, options: TextOptions): string[] {
  const paint = painter(options);
  let file: string | undefined;
  const blocks = folded.repeats.flatMap((repeats, index) => {
    const { source } = repeats.first;
    const heading = index === 0 || source?.file !== file ? [paint('bold', printable(source?.file ?? '(no file)'))] : [];
    file = source?.file;
    const also = describeRepeats(repeats).map(
      (line, at) => `      ${at === 0 ? paint('dim', 'Also:') : '     '} ${printable(line)}`,
    );
    return [...heading, ...findingLines(repeats.first, paint), ...also, ''];
  });
  return [...blocks, ...(folded.hidden > 0 ? [`  and ${printable(describeHidden(folded))}`, ''] : [])];
}

function usageLines({ usage }: FleetReport, isWhole: boolean): string[] {
  const rows = fullestRows(usage, isWhole ? Infinity : MOST_ROWS);
  const rest = usage.length - rows.length;
  return rows.length === 0 ? [] : [...formatUsage(rows), ...(rest > 0 ? [`and ${describeOtherRows(rest)}`] : [])];
}

function personaLines(personas: readonly PersonaStatus[], isWhole: boolean): string[] {
  const matched = personas.filter(({ phase }) => phase !== 'Pending');
  const troubled = matched.filter(({ phase }) => phase !== 'Active');
  if (isWhole || matched.length <= MOST_PERSONAS) return matched.map(personaLine);
  const counts = `${matched.length - troubled.length} active, ${troubled.length} not; --show all lists them`;
  return [...troubled.slice(0, MOST_PERSONAS).map(personaLine), counts];
}

function notCheckedLines({ notChecked }: FleetReport, show: string | undefined): string[] {
  const inFull = notChecked.filter(({ rule }) => isShown(rule, show));
  const folded = foldNotChecked(notChecked.filter(({ rule }) => !isShown(rule, show)));
  const isFolded = notChecked.length > inFull.length + folded.length;
  return [
    ...inFull.map((entry) => `${entry.rule}: ${describeNotChecked(entry)}`),
    ...folded.map(describeUnchecked).flatMap(([rules, reason]) => [rules, `    ${reason}`]),
    ...(isFolded ? ["Each has one example here; --show RULE lists all of a rule's."] : []),
  ];
}

/** What `check` prints for a terminal. Its length grows with the number of rules that fire, and not of apps. */
export function formatFleetText(report: FleetReport, options: TextOptions): string {
  const apps = describeApps(report);
  const ending = apps ? `${apps}\n` : '';
  // A persona that covers a namespace has a status in each of its apps.
  const personas = [
    ...new Map(report.personas.map((it) => [[it.namespace, it.name, it.phase, it.health].join(), it])).values(),
  ];
  if (!needsSummary(report)) return formatText({ ...report, personas }, options) + ending;
  const [totals, isWhole] = [fleetTotals(report), options.show === 'all'];
  const findings = foldFindings(report.findings, options.show).flatMap((folded) => ruleLines(folded, options));
  return [
    section('Coverage', coverageLines(report, totals, isWhole), options),
    section('Findings', totalsLines(totals, isWhole), options),
    findings.map((line) => `${line}\n`).join(''),
    section('Quota usage', usageLines(report, isWhole), options),
    section('Personas', personaLines(personas, isWhole), options),
    section('Not checked', notCheckedLines(report, options.show), options),
    formatVerdict(report, options),
    ending,
  ].join('');
}
