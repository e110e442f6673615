import { formatJson } from '../../report/formats/json.ts';
import { failedCase, findingCase, junitDocument, type TestCase } from '../../report/formats/junit.ts';
import { formatFindings, printable, type TextOptions } from '../../report/formats/text.ts';
import { formatLocation } from '../../report/report.ts';
import { counted, listed } from '../../report/wording.ts';
import { append } from '../../rules/collections.ts';
import type { TestReport, TestResult } from './run.ts';

/** Expected against actual, and what explains the difference. */
function detailsOf({ mismatches, unexpected, notes }: TestResult): string[] {
  const shown = (items: readonly string[]): string => items.join(', ') || 'none';
  return [
    ...mismatches.flatMap(({ what, expected, actual }) => [
      `Expected ${what}: ${shown(expected)}`,
      `  Actual ${what}: ${shown(actual)}`,
    ]),
    ...unexpected.map(
      ({ severity, rule, source, message }) =>
        `${[severity, rule, source && `at ${formatLocation(source)}`].filter(Boolean).join(' ')}: ${message}`,
    ),
    ...notes,
  ];
}

function formatText({ ok, tests, findings, untested }: TestReport, options: TextOptions): string {
  const failed = tests.filter((test) => !test.ok).length;
  const invalid = findings.length > 0 ? `; ${counted(findings.length, 'fault')} in the files` : '';
  const lines = [
    ...tests.flatMap((test) => [
      `${test.ok ? 'ok  ' : 'FAIL'}  ${test.name}  ${formatLocation(test.source)}`,
      ...detailsOf(test).map((line) => `      ${line}`),
    ]),
    '',
    ...(untested.length > 0 ? [`No test makes these custom rules fire: ${listed(untested)}.`] : []),
    `${ok ? 'Passed' : 'Failed'}: ${tests.length - failed} of ${counted(tests.length, 'test')} passed${invalid}.`,
  ];
  return formatFindings(findings, options) + lines.map((line) => `${printable(line)}\n`).join('');
}

/** A suite for each file. A custom rule without a test is a skipped case. */
function formatJunit({ tests, findings, untested }: TestReport): string {
  const suites = new Map<string, TestCase[]>();
  for (const finding of findings) append(suites, finding.source?.file ?? 'presync', findingCase(finding));
  for (const test of tests) {
    const {
      name,
      source: { file },
    } = test;
    append(
      suites,
      file,
      test.ok ? { name, file, outcome: 'passed' } : failedCase({ name, file }, 'expectation', detailsOf(test)),
    );
  }
  for (const name of untested)
    append(suites, 'untested custom rules', { name, outcome: 'skipped', body: '<skipped/>' });
  return junitDocument(suites);
}

export const TEST_FORMATS = { text: formatText, json: formatJson, junit: formatJunit } satisfies Record<
  string,
  (report: TestReport, options: TextOptions) => string
>;
