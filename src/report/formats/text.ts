import { matchesGlob } from '../../kube/glob.ts';
import { describeRef } from '../../kube/object.ts';
import type { GradedFinding, NotChecked, Severity, SourceLocation } from '../finding.ts';
import type { PersonaStatus } from '../persona-status.ts';
import { compareLocations, formatLocation, type Report, summarise } from '../report.ts';
import { formatUsage } from '../usage.ts';

export interface TextOptions {
  readonly colour?: boolean;
  /** A rule, a glob or `all`, of which nothing is folded. */
  readonly show?: string;
}

type Style = Severity | 'bold' | 'dim' | 'good';
type Paint = (style: Style, text: string) => string;

const CODES: Readonly<Record<Style, number>> = { error: 31, warning: 33, info: 36, good: 32, bold: 1, dim: 2 };
const EXCERPT_WIDTH = 120;
/** Infos and unchecked objects of one rule beyond this many are only counted. */
const MOST_ALIKE = 5;

export function withoutControls(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, ' ');
}

/**
 * Text from a repository must not be able to move the cursor, start a line of its own, or command the CI system that
 * reads the log: GitHub obeys `::` at the start of a line and `##[` anywhere, and Azure and TeamCity `##word[`.
 */
export function printable(text: string): string {
  return withoutControls(text).replace(/^(\s*)(?=::)|(##[a-z]{0,8})(?=\[)/gi, '$1$2\\');
}

export function isShown(rule: string, show: TextOptions['show']): boolean {
  return show !== undefined && (show === 'all' || matchesGlob(show, rule));
}

export function painter({ colour }: TextOptions): Paint {
  return (style, text) => (colour ? `\u001b[${CODES[style]}m${text}\u001b[0m` : text);
}

function excerptLines({ excerpt, line, column = 1 }: SourceLocation, paint: Paint): string[] {
  if (excerpt === undefined || line === undefined || column > EXCERPT_WIDTH) return [];
  const shown = excerpt.length > EXCERPT_WIDTH ? `${excerpt.slice(0, EXCERPT_WIDTH)}...` : excerpt;
  const gutter = ' '.repeat(String(line).length);
  return [`${paint('dim', `${line} |`)} ${printable(shown)}`, paint('dim', `${gutter} |${' '.repeat(column)}^`)];
}

/** Why a finding is milder than its rule. */
export function leniencyOf({ waiver, advisory, baseline }: GradedFinding): string | undefined {
  if (baseline) return 'accepted by the baseline, for as long as it gets no worse';
  if (!waiver) return advisory && 'an error once policy is enforced';
  const by = waiver.owner ? ` for ${waiver.owner}` : '';
  return `waived${by} until ${waiver.expires}${waiver.reason ? `: ${waiver.reason}` : ''}`;
}

/** `app orders, Deployment shop/orders`, or nothing. */
export function subjectOf({ app, cluster, object }: Pick<GradedFinding, 'app' | 'cluster' | 'object'>): string {
  const owner = app && `app ${app}${cluster ? ` in ${cluster}` : ''}`;
  return printable([owner, object && describeRef(object)].filter(Boolean).join(', '));
}

export function findingLines(finding: GradedFinding, paint: Paint): string[] {
  const { severity, source, related } = finding;
  const position = source?.line === undefined ? '' : `${[source.line, source.column].filter(Boolean).join(':')}  `;
  const leniency = leniencyOf(finding);
  const body = [
    printable(finding.message),
    ...(source ? excerptLines(source, paint) : []),
    ...(related ? [`${paint('dim', 'See:')} ${printable(formatLocation(related))}`] : []),
    ...(leniency ? [`${paint('dim', 'Note:')} ${printable(leniency)}`] : []),
    `${paint('good', 'Fix:')} ${printable(finding.remedy)}`,
  ];
  const heading = `  ${position}${paint(severity, severity)}  ${printable(finding.rule)}  ${paint('dim', subjectOf(finding))}`;
  return [heading.trimEnd(), ...body.map((line) => `      ${line}`)];
}

/** Splits off what comes after the first few of each rule, as a count per rule. */
function thinOut<T extends { rule: string }>(items: readonly T[], thin: (item: T) => boolean): [T[], string[]] {
  const counts = new Map<string, number>();
  const kept = items.filter((item) => {
    if (!thin(item)) return true;
    counts.set(item.rule, (counts.get(item.rule) ?? 0) + 1);
    return (counts.get(item.rule) ?? 0) <= MOST_ALIKE;
  });
  const over = [...counts].filter(([, count]) => count > MOST_ALIKE);
  return [
    kept,
    over.map(([rule, count]) => `  and ${count - MOST_ALIKE} more of ${printable(rule)}; --format json lists all`),
  ];
}

/** Findings grouped by file, each with the offending line and its remedy. */
export function formatFindings(findings: readonly GradedFinding[], options: TextOptions = {}): string {
  const paint = painter(options);
  const [shown, omitted] = thinOut(
    findings,
    ({ severity, rule }) => severity === 'info' && !isShown(rule, options.show),
  );
  const lines: string[] = [];
  let file: string | undefined;
  for (const finding of shown.sort((a, b) => compareLocations(a.source, b.source))) {
    if (finding.source?.file !== file) lines.push(paint('bold', printable(finding.source?.file ?? '')));
    file = finding.source?.file;
    lines.push(...findingLines(finding, paint), '');
  }
  return [...lines, ...omitted, ...(omitted.length > 0 ? [''] : [])].map((line) => `${line}\n`).join('');
}

function notCheckedLines(entries: readonly NotChecked[], { show }: TextOptions): string[] {
  const [shown, omitted] = thinOut(entries, ({ rule }) => !isShown(rule, show));
  const lines = shown.map(
    ({ rule, reason, object }) => `${rule}${object ? ` (${describeRef(object)})` : ''}: ${reason}`,
  );
  return [...new Set(lines), ...omitted.map((line) => line.trimStart())];
}

export function personaLine({ namespace, name, phase, health }: PersonaStatus): string {
  return `${namespace}/${name}: ${phase}${health === 'NotObserved' ? '' : `, health ${health}`}`;
}

/** Nothing, if it has no lines. */
export function section(title: string, lines: readonly string[], options: TextOptions): string {
  const body = lines.map((line) => (line === '' ? '\n' : `  ${printable(line)}\n`)).join('');
  return body && `${painter(options)('bold', title)}\n${body}\n`;
}

export function formatVerdict(report: Report, options: TextOptions = {}): string {
  const paint = painter(options);
  return `${report.ok ? paint('good', 'Passed') : paint('error', 'Failed')}: ${summarise(report)}.\n`;
}

export function formatText(report: Report, options: TextOptions = {}): string {
  const matched = report.personas.filter(({ phase }) => phase !== 'Pending');
  return [
    formatFindings(report.findings, options),
    section('Quota usage', report.usage.length === 0 ? [] : formatUsage(report.usage), options),
    section('Personas', matched.map(personaLine), options),
    section('Not checked', notCheckedLines(report.notChecked, options), options),
    formatVerdict(report, options),
  ].join('');
}
