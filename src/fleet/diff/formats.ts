import { describeRef } from '../../kube/object.ts';
import type { GradedFinding } from '../../report/finding.ts';
import { findingItem } from '../../report/formats/markdown.ts';
import { code, codeBlock, comment, folded, plain } from '../../report/formats/markup.ts';
import { formatFindings, printable, subjectOf, type TextOptions } from '../../report/formats/text.ts';
import type { Comparison, ObjectChange } from './comparison.ts';
import { countsOf, noticesOf, openFindingsOf, totalsOf } from './summary.ts';

const LINE_COLOURS: Readonly<Record<string, number>> = { '-': 31, '+': 32, '@': 36 };
/** In a comment, one large object must not crowd out the others. */
const MOST_LINES = 200;

function linesOf({ diff }: ObjectChange): string[] {
  return diff.split('\n').slice(0, -1);
}

function fixedRemark(finding: GradedFinding): string {
  return [subjectOf(finding), finding.message].filter(Boolean).join(': ');
}

function formatText(comparison: Comparison, options: TextOptions): string {
  const paint = (colour: number | undefined, text: string): string =>
    options.colour && colour ? `\u001b[${colour}m${text}\u001b[0m` : text;
  const list = (title: string, lines: readonly string[]): string =>
    lines.length === 0 ? '' : `${paint(1, title)}\n${lines.map((line) => `  ${printable(line)}\n`).join('')}\n`;
  const diff = comparison.apps
    .flatMap(({ objects }) => objects.flatMap(linesOf))
    .map((line) => `${paint(LINE_COLOURS[line.charAt(0)], printable(line))}\n`);
  const { ok, findings } = comparison;
  return [
    ...diff,
    diff.length > 0 ? '\n' : '',
    ...noticesOf(comparison).map(({ title, items }) =>
      list(
        title,
        items.map(({ subject, remark }) => subject + remark),
      ),
    ),
    ...openFindingsOf(comparison).map(({ title, items }) => `${paint(1, title)}\n${formatFindings(items, options)}`),
    list(
      'Fixed findings',
      findings.fixed.map((finding) => `${finding.rule}  ${fixedRemark(finding)}`),
    ),
    `${totalsOf(comparison)}\n`,
    `${ok ? paint(32, 'Passed') : paint(31, 'Failed')}: ${countsOf(comparison)}.\n`,
  ].join('');
}

function foldedDiff(app: string, change: ObjectChange): string {
  const lines = linesOf(change).slice(2);
  const cut = lines.length > MOST_LINES ? [`... and ${lines.length - MOST_LINES} more lines`] : [];
  const title = `${app}: ${describeRef(change.object)} ${change.change}`;
  return folded(title, codeBlock('diff', [...lines.slice(0, MOST_LINES), ...cut]));
}

function formatMarkdown(comparison: Comparison): string {
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`#### ${title}`, ...items] : [];
  const { ok, apps, findings } = comparison;
  return comment([
    `### presync ${ok ? 'passed' : 'failed'}: ${countsOf(comparison)}`,
    totalsOf(comparison),
    ...noticesOf(comparison).flatMap(({ title, items }) =>
      list(
        title,
        items.map(({ subject, remark }) => `- ${code(subject)}${plain(remark)}`),
      ),
    ),
    ...openFindingsOf(comparison).flatMap(({ title, items }) => list(title, items.map(findingItem))),
    ...list(
      'Fixed findings',
      findings.fixed.map((finding) => `- ${code(finding.rule)} ${plain(fixedRemark(finding))}`),
    ),
    ...list(
      'Objects',
      apps.flatMap(({ name, objects }) => objects.map((change) => foldedDiff(name, change))),
    ),
  ]);
}

/** As in a report, no line of a source file is quoted. */
function formatJson(comparison: Comparison): string {
  return `${JSON.stringify(comparison, (key, value: unknown) => (key === 'excerpt' || key === 'fingerprint' ? undefined : value), 2)}\n`;
}

export const DIFF_FORMATS = {
  text: formatText,
  json: formatJson,
  markdown: formatMarkdown,
} satisfies Record<string, (comparison: Comparison, options: TextOptions) => string>;

export type DiffFormat = keyof typeof DIFF_FORMATS;
