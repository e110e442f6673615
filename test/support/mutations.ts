import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { projectRoot, repo } from './repo.ts';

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

export function filesOf(sample) {
  const root = join(projectRoot, sample);
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) => statSync(join(root, path)).isFile() && path !== 'expected.yaml',
  );
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

export function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

export const textEdit = fc
  .tuple(fc.nat(), fc.nat(12), fc.constantFrom('', ...FRAGMENTS))
  .map(([at, cut, fragment]) => (text) => {
    const start = at % (text.length + 1);
    return text.slice(0, start) + fragment + text.slice(start + cut);
  });

export const documentsIn = (text) => parseAllDocuments(text, { merge: true }).map((document) => document.toJS());

export function withValue(text, at, replacement) {
  const documents = documentsIn(text);
  const places = documents.flatMap(placesIn);
  const [parent, key] = places[at % places.length];
  parent[key] = structuredClone(replacement);
  return documents.map((document) => `---\n${stringify(document)}`).join('');
}

export const valueEdit = fc.tuple(fc.nat(), fc.constantFrom(undefined, ...VALUES)).map(
  ([at, replacement]) =>
    (text) =>
      withValue(text, at, replacement),
);

/** FUZZ_RUNS and FUZZ_SEED make a longer search of it. */
export const runsOr = (usual) => Number(process.env.FUZZ_RUNS ?? usual);
export const timeoutFor = (runs) => 120_000 + 5000 * runs;

const isData = (path) => /\.(?:ya?ml|json)$/.test(path) && !path.includes('/templates/');

/** Holds `original` to `check`, with one of its files edited each time. It goes on after a failure, to show each kind. */
export async function forEachMutant(original, { edit, runs, paths = Object.keys(original) }, check) {
  const files = repo(original);
  const editable = fc.constantFrom(...paths.filter((path) => edit !== valueEdit || isData(path)));
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  const failures = new Map();
  for (const [path, mutate] of fc.sample(fc.tuple(editable, edit), { seed, numRuns: runs, unbiased: true })) {
    const text = mutate(original[path]);
    files.write({ [path]: text });
    await check(files).catch((error) => {
      const kind = error.message.slice(0, 60);
      if (!failures.has(kind) && failures.size < 8)
        failures.set(kind, `${error.stack.slice(0, 700)}\n--- ${path}\n${text}`);
    });
    files.write({ [path]: original[path] });
  }
  expect([...failures.values()].join('\n\n')).toBe('');
}
