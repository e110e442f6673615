import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { run } from '../../src/pipeline.ts';
import { PolicyError } from '../../src/report/errors.ts';
import { projectRoot, repo } from '../support/repo.ts';

// FUZZ_RUNS and FUZZ_SEED make a longer search of it.
const options = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
const timeout = 60_000 + 200 * options.numRuns;

const SAMPLES = ['test/golden/every-field', 'test/golden/plain', 'test/core/fixtures/every-policy'];
const FRAGMENTS = [
  ': ',
  '- ',
  '\n',
  '  ',
  '\t',
  '"',
  "'",
  '[',
  ']',
  '{',
  '}',
  '{{',
  '}}',
  '${',
  '#',
  '&a ',
  '*a',
  '<<: ',
  '|',
  '!!',
  '---\n',
  '\0',
  'é',
];
const VALUES = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 31,
  1e30,
  '',
  ' ',
  '*',
  '0',
  '1e400',
  '200%',
  '__proto__',
  'constructor',
  '{{ . }}',
  '{{',
  '../x',
  [],
  [null],
  [[]],
  [{}],
  {},
  { name: {} },
  { toString: 1 },
];

function filesOf(sample) {
  const root = join(projectRoot, sample);
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) => statSync(join(root, path)).isFile() && path !== 'expected.yaml',
  );
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

const textEdit = fc
  .tuple(fc.nat(), fc.nat(12), fc.constantFrom('', ...FRAGMENTS))
  .map(([at, cut, fragment]) => (text) => {
    const start = at % (text.length + 1);
    return text.slice(0, start) + fragment + text.slice(start + cut);
  });

const documentsIn = (text) => parseAllDocuments(text, { merge: true }).map((document) => document.toJS());

function withValue(text, at, replacement) {
  const documents = documentsIn(text);
  const places = documents.flatMap(placesIn);
  const [parent, key] = places[at % places.length];
  parent[key] = structuredClone(replacement);
  return documents.map((document) => `---\n${stringify(document)}`).join('');
}

const valueEdit = fc.tuple(fc.nat(), fc.constantFrom(undefined, ...VALUES)).map(
  ([at, replacement]) =>
    (text) =>
      withValue(text, at, replacement),
);

/** Whatever the input, there is a verdict, and a pass has a whole stream that passes again as plain manifests. */
async function expectAllOrNothing(files) {
  const app = { root: files.root, paths: ['app'], namespace: 'shop', cluster: 'prod' };
  const { report, objects, yaml } = await run({ apps: [appFromCommandLine(app)] }).catch((error) => {
    // State that cannot be read is exit code 2.
    if (!(error instanceof PolicyError)) throw error;
    return { report: { ok: false, findings: error.findings }, objects: [], yaml: '' };
  });
  for (const { message, remedy } of report.findings)
    expect(`${message} ${remedy}`).not.toMatch(/\[object Object\]|\bundefined\b/);
  if (!report.ok) return expect([objects, yaml]).toEqual([[], '']);
  expect(objects.length).toBeGreaterThan(0);
  files.write({ '../again/all.yaml': yaml });
  const again = await run({
    apps: [appFromCommandLine({ root: files.path('../again'), paths: ['.'], namespace: 'shop' })],
  });
  // Without the policy that graded it, a waived or advisory finding may count again.
  if (again.report.ok) expect(again.objects).toHaveLength(objects.length);
  else expect(again.report.findings.filter(({ rule }) => rule.startsWith('input.'))).toEqual([]);
}

test.each(
  SAMPLES.flatMap((sample) => [
    [sample, 'text', textEdit],
    [sample, 'values', valueEdit],
  ]),
)(
  '%s with mutated %s',
  async (sample, _, edit) => {
    const original = filesOf(sample);
    const files = repo(original);
    expect((await files.check({ cluster: 'prod' })).errors).toEqual([]);
    const property = fc.asyncProperty(fc.constantFrom(...Object.keys(original)), edit, async (path, mutate) => {
      files.write({ ...original, [path]: mutate(original[path]) });
      await expectAllOrNothing(files);
    });
    await fc.assert(property, { ...options, unbiased: true });
  },
  timeout,
);

// JavaScript throws when it turns such a map into text, so any careless conversion shows.
test.each(['app/objects.yaml', 'app/workloads.yaml'])('a map with a toString key in each place of %s', async (path) => {
  const original = filesOf('test/core/fixtures/every-policy');
  const files = repo(original);
  for (const at of documentsIn(original[path]).flatMap(placesIn).keys()) {
    files.write({ [path]: withValue(original[path], at, { toString: 1 }) });
    await expectAllOrNothing(files);
  }
});
