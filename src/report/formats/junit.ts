import type { GradedFinding, NotChecked } from '../finding.ts';
import type { FleetReport } from '../fleet-report.ts';
import { formatLocation } from '../report.ts';
import { describeNotChecked, sentencesOf } from './sentences.ts';
import { printable } from './text.ts';

/** The suite of what concerns no single app, such as a fault in policy. */
const SHARED = 'presync';
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export interface TestCase {
  readonly name: string;
  readonly outcome: 'passed' | 'failed' | 'skipped';
  readonly file?: string;
  readonly body?: string;
}

/** XML 1.0 has no way to write control characters, half a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function attributes(values: Readonly<Record<string, string | number | undefined>>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escaped(String(value))}"`))
    .join('');
}

/** The first line is the message, unless one is given. */
export function failedCase(
  test: Pick<TestCase, 'name' | 'file'>,
  type: string,
  lines: readonly string[],
  message = lines[0],
): TestCase {
  const body = `<failure${attributes({ type, message })}>${lines.map(escaped).join('\n')}</failure>`;
  return { ...test, outcome: 'failed', body };
}

export function findingCase(finding: GradedFinding): TestCase {
  const { rule, severity, source, message } = finding;
  const name = source ? `${rule} at ${formatLocation(source)}` : rule;
  const test = { name, file: source?.file };
  if (severity === 'error') return failedCase(test, rule, sentencesOf(finding), message);
  const text = sentencesOf(finding).map(escaped).join('\n');
  return { ...test, outcome: 'passed', body: `<system-out>${severity}: ${text}</system-out>` };
}

function skippedCase(entry: NotChecked): TestCase {
  const body = `<skipped${attributes({ message: describeNotChecked(entry) })}/>`;
  return { name: entry.rule, outcome: 'skipped', body };
}

function countsOf(cases: readonly TestCase[]): Record<string, number> {
  const count = (wanted: TestCase['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return { tests: cases.length, failures: count('failed'), errors: 0, skipped: count('skipped') };
}

function suiteLines(suite: string, cases: readonly TestCase[]): string[] {
  const seen = new Map<string, number>();
  const lines = cases.map(({ name, file, body }) => {
    // GitLab shows only one of the cases that share a name.
    const number = (seen.get(name) ?? 0) + 1;
    seen.set(name, number);
    const opening = `<testcase${attributes({ classname: suite, name: number > 1 ? `${name} (${number})` : name, file })}`;
    return `    ${opening}${body ? `>${body}</testcase>` : '/>'}`;
  });
  return [`  <testsuite${attributes({ name: suite, ...countsOf(cases) })}>`, ...lines, '  </testsuite>'];
}

/** A suite for each app. Errors are failures, rules that were not checked are skipped, and warnings pass. */
export function formatJunit({ apps, findings, notChecked }: FleetReport): string {
  const suites = new Map<string, TestCase[]>();
  const add = (testCase: TestCase, app = (apps.length === 1 && apps[0]?.name) || SHARED): void => {
    const cases = suites.get(app) ?? [];
    cases.push(testCase);
    suites.set(app, cases);
  };
  for (const { name, ok } of apps) if (ok) add({ name: 'no errors', outcome: 'passed' }, name);
  for (const finding of findings) add(findingCase(finding), finding.app);
  for (const entry of notChecked) add(skippedCase(entry), entry.app);
  return junitDocument(suites);
}

export function junitDocument(suites: ReadonlyMap<string, readonly TestCase[]>): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'presync', ...countsOf([...suites.values()].flat()) })}>`,
    ...[...suites].flatMap(([name, cases]) => suiteLines(name, cases)),
    '</testsuites>\n',
  ].join('\n');
}
