import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatBrief } from '../../src/report/formats/brief.ts';
import { REPORT_FORMATS } from '../../src/report/formats/index.ts';
import { buildReport } from '../../src/report/report.ts';
import { forEachMutant, runsOr, timeoutFor } from './mutations.ts';

export const SECRET = 'zq7Xv9Kw3Jm5Yb8R';
export const ENCODED = Buffer.from(SECRET).toString('base64');

const SLIPS = [
  '',
  ' ',
  '  ',
  '\t',
  ':',
  ': ',
  '- ',
  '"',
  "'",
  '[',
  ']',
  '{',
  '}',
  ',',
  '|',
  '*',
  '!',
  '@',
  '\\',
  '(',
  'x',
];

/** A slip of the hand, which leaves whole the secret and the words that say it is one. */
const slip = fc.tuple(fc.nat(), fc.constantFrom(...SLIPS)).map(([at, typed]) => (text) => {
  const pieces = text.match(/[\w=]+|./gs);
  const index = at % pieces.length;
  const isWord = /\w/.test(pieces[index]);
  return pieces.with(index, isWord || typed ? typed + pieces[index] : '').join('');
});

async function everyFormat(check, files) {
  const report = await check(files).catch((error) => {
    if (!/^(?:Usage|Policy)Error$/.test(error.name)) throw error;
    return { refusal: error.message, findings: error.findings };
  });
  // The findings themselves hold the excerpts, which only some formats print.
  const raw = JSON.stringify([report.refusal, report.findings]);
  if (report.refusal) return raw;
  // What `check` of a test repository gives also holds the objects, which do have the secret.
  const fleet = { ...buildReport(report), apps: report.apps.filter((app) => app.status) };
  const brief = formatBrief({ summary: '', findings: report.findings, maxBytes: 30_000 });
  return [raw, brief, ...Object.values(REPORT_FORMATS).map((format) => format(fleet, { show: 'all' }))].join('\n');
}

/** Breaks the files that hold or use the secret, and searches all that is said of them. `check` gives a report. */
export function plant(name, original, check, usualRuns) {
  const runs = runsOr(usualRuns);
  test(
    `no report shows a secret in ${name}`,
    async () => {
      let failed = 0;
      await forEachMutant(original, { edit: slip, runs }, async (files) => {
        const said = await everyFormat(check, files);
        if (/"severity":"error"|^\["/.test(said)) failed++;
        const leak = [SECRET, ENCODED].map((form) => said.indexOf(form.slice(2, 12))).find((at) => at >= 0);
        if (leak !== undefined) throw new Error(said.slice(Math.max(0, leak - 50), leak + 100));
      });
      expect(failed).toBeGreaterThan(runs / 10);
    },
    timeoutFor(runs),
  );
}
