import type { GradedFinding, NotChecked } from '../finding.ts';
import { appLabels, describeApps, type FleetReport } from '../fleet-report.ts';
import { fleetTotals, groupBy } from '../fleet-totals.ts';
import { foldFindings, fullestRows } from '../fold.ts';
import { formatLocation, type Report, summarise } from '../report.ts';
import { formatUsage, type UsageRow } from '../usage.ts';
import { counted } from '../wording.ts';
import {
  describeCoverage,
  describeGap,
  describeHidden,
  describeRepeats,
  needsSummary,
  type Table,
  totalsTables,
} from './fleet-summary.ts';
import { code, codeBlock, comment, folded, plain } from './markup.ts';
import { sentencesOf } from './sentences.ts';
import type { TextOptions } from './text.ts';

/** A third of a comment, so that findings have room too. */
const USAGE_LENGTH = 20_000;

/** A list item. Each line starts with words of ours, since a user's could start a heading or a list. */
export function findingItem(finding: GradedFinding): string {
  const { severity, rule, source } = finding;
  const [what, ...rest] = sentencesOf(finding).map(plain);
  const heading = `- **${severity}** ${code(rule)}${source ? ` at ${code(formatLocation(source))}` : ''}`;
  return [`${heading}<br>${what}`, ...rest].join('<br>');
}

function verdictHeading(report: Report): string {
  return `### presync ${report.ok ? 'passed' : 'failed'}: ${summarise(report)}`;
}

function markdownTable([headings = [], ...rows]: Table): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const rule = headings.map((_, column) => (column === 0 ? '---' : '--:'));
  const titles = headings.map((it) => it.replace(/^./, (initial) => initial.toUpperCase()));
  return [titles, rule, ...rows.map((cells) => cells.map(plain))].map(line).join('\n');
}

function summaryBlocks(report: FleetReport): string[] {
  const [totals, labelOf] = [fleetTotals(report), appLabels(report.apps)];
  const gaps = totals.gaps
    .map((gap) => describeGap(gap, labelOf).map(plain))
    .map(([cause, apps, fix]) => `- **${cause}**<br>${apps}<br>Fix: ${fix}`);
  return [
    describeCoverage(totals),
    ...(gaps.length > 0 ? [gaps.join('\n')] : []),
    ...totalsTables(totals, false).map(markdownTable),
  ];
}

/** As many of the fullest rows as fit. */
function usageBlock(usage: readonly UsageRow[]): string {
  const width = formatUsage(usage).reduce((most, { length }) => Math.max(most, length + 1), 0);
  const rows = fullestRows(usage, Math.floor(USAGE_LENGTH / width));
  const rest =
    rows.length < usage.length
      ? `\n\nAnd ${usage.length - rows.length} more, no nearer to a limit; \`--format json\` lists all.`
      : '';
  return folded('Quota usage', codeBlock('text', formatUsage(rows)) + rest);
}

function foldedItems({ findings }: FleetReport, show: string | undefined): string[] {
  return foldFindings(findings, show).flatMap((rule) => [
    ...rule.repeats.map((repeats) =>
      [findingItem(repeats.first), ...describeRepeats(repeats).map((it) => `Also: ${plain(it)}`)].join('<br>'),
    ),
    ...(rule.hidden > 0 ? [`- And ${plain(describeHidden(rule))}`] : []),
  ]);
}

function notCheckedBlock(entries: readonly NotChecked[]): string {
  const byRule = groupBy(entries, ({ rule }) => rule);
  const items = [...byRule].map(
    ([rule, [first, ...rest]]) =>
      `- ${code(rule)}: ${plain(first?.reason ?? '')}${rest.length > 0 ? ` (and ${rest.length} more)` : ''}`,
  );
  return folded(`${counted(byRule.size, 'rule')} not checked`, items.join('\n'));
}

/** For a pull request's comment or a job's summary. Only findings, which come last, are cut to fit. */
export function formatMarkdown(report: FleetReport, { show }: TextOptions = {}): string {
  const { findings, usage, notChecked } = report;
  const [apps, isLarge] = [describeApps(report), needsSummary(report)];
  return comment([
    verdictHeading(report),
    ...(apps ? [plain(apps)] : []),
    ...(isLarge ? summaryBlocks(report) : []),
    ...(usage.length > 0 ? [usageBlock(usage)] : []),
    ...(notChecked.length > 0 ? [notCheckedBlock(notChecked)] : []),
    ...(isLarge ? foldedItems(report, show) : findings.map(findingItem)),
  ]);
}
