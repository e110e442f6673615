import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { judgeFleet } from '../../src/fleet/judge.ts';
import { selectAll } from '../../src/fleet/select.ts';
import { run } from '../../src/pipeline.ts';
import { PolicyError } from '../../src/report/errors.ts';
import { REPORT_FORMATS } from '../../src/report/formats/index.ts';
import { filesOf, forEachMutant, runsOr, textEdit, timeoutFor, valueEdit } from './mutations.ts';
import { repo } from './repo.ts';

function expectSentences({ findings, notChecked = [] }) {
  const texts = [...findings.map((it) => `${it.message} ${it.remedy}`), ...notChecked.map((it) => it.reason)];
  // Go's programs have a use for the word.
  for (const text of texts) expect(text).not.toMatch(/\[object Object\]|\bundefined\b(?! (?:variable|function|alias))/);
}

/** Whatever the input, there is a verdict, and a pass has a whole stream that passes again as plain manifests. */
export async function expectAllOrNothing(files) {
  const app = { root: files.root, paths: ['app'], namespace: 'shop', cluster: 'prod' };
  const { report, objects, yaml } = await run({ apps: [appFromCommandLine(app)] }).catch((error) => {
    // State that cannot be read is exit code 2.
    if (!(error instanceof PolicyError)) throw error;
    return { report: { ok: false, findings: error.findings }, objects: [], yaml: '' };
  });
  expectSentences(report);
  if (!report.ok) {
    expect([objects, yaml]).toEqual([[], '']);
    return report;
  }
  expect(objects.length).toBeGreaterThan(0);
  files.write({ '../again/all.yaml': yaml });
  const again = await run({
    apps: [appFromCommandLine({ root: files.path('../again'), paths: ['.'], namespace: 'shop' })],
  });
  // Without the policy that graded it, a waived or advisory finding may count again.
  if (again.report.ok) expect(again.objects).toHaveLength(objects.length);
  else expect(again.report.findings.filter(({ rule }) => rule.startsWith('input.'))).toEqual([]);
  return report;
}

/** As `check --fleet`, for a checkout of https://git.example.com/shop.git that has its charts in `charts`. */
export async function checkFleet({ root, path }) {
  const checkouts = [
    ['https://git.example.com/shop.git', root],
    ['https://charts.example.com', path('charts')],
  ];
  const run = { remotes: { checkouts: checkouts.filter(([, folder]) => existsSync(folder)) } };
  return (await judgeFleet(await selectAll('every', { root, paths: ['.'] }, { run })(root), run)).report;
}

/** Whatever the definitions, there is a report in every format, and an app that was not seen whole says why. */
export async function expectFleetReport(files) {
  const report = await checkFleet(files);
  expectSentences(report);
  for (const format of Object.values(REPORT_FORMATS)) expect(format(report, {})).not.toBe('');
  for (const { status, reason } of report.apps) expect(status === 'checked' || Boolean(reason)).toBe(true);
  expect(report.ok).toBe(report.findings.every(({ severity }) => severity !== 'error'));
  return report;
}

/** Two tests for a sample that passes as it is: one edits its text, and one its values. */
export function fuzz(sample, check, usualRuns) {
  const runs = runsOr(usualRuns);
  test.each([
    ['text', textEdit],
    ['values', valueEdit],
  ])(
    `${sample} with mutated %s`,
    async (_, edit) => {
      const { findings, apps = [] } = await check(repo(filesOf(sample)));
      expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(apps.filter(({ status }) => status === 'not-followed')).toEqual([]);
      await forEachMutant(filesOf(sample), { edit, runs }, check);
    },
    timeoutFor(runs),
  );
}
