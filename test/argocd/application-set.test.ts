import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { filesMatching } from '../../src/app/argocd/application-set/git-paths.ts';
import { expandApplicationSet } from '../../src/app/argocd/application-set/index.ts';
import { Budget } from '../../src/source/budget.ts';
import { folderTree, memoryTree } from '../../src/source/tree.ts';
import { parseYaml } from '../../src/source/yaml/parse.ts';
import { repo } from '../support/repo.ts';

const URL_HERE = 'https://git.example.com/fleet';
const list = (...elements) => ({ list: { elements } });
const git = (fields) => ({ git: { repoURL: URL_HERE, revision: 'HEAD', ...fields } });
const paths = (...all) => all.map((path) => (path.startsWith('!') ? { path: path.slice(1), exclude: true } : { path }));
const matrix = (...generators) => ({ matrix: { generators } });
const cluster = (name, labels, server = `https://${name}.example.com`) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels } },
  stringData: { name },
  data: { server: btoa(server) },
});

/** Each Application's `out` is what the template `out` gave. */
async function expand(generators, { name = 'app', out = '', files = {}, clusters = [], ...spec } = {}) {
  const template = { metadata: { name, annotations: { out } }, spec: { project: 'team', source: { path: 'apps' } } };
  const metadata = { name: 'set', namespace: 'argocd' };
  const text = stringify({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata,
    spec: { generators, template, ...spec },
  });
  const budget = new Budget();
  const tree = memoryTree(new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])));
  const elsewhere = { rule: 'input.unsupported', message: 'The repository is not at hand.', remedy: 'Pass --fetch.' };
  const repository = async (url) => (url === URL_HERE ? tree : elsewhere);
  const result = await expandApplicationSet(parseYaml(text, { file: 'set.yaml', budget }).documents[0], {
    repository,
    clusters,
    budget,
  });
  const apps = Object.fromEntries(
    result.documents.map(({ value }) => [value.metadata.name, value.metadata.annotations?.out]),
  );
  return { ...result, apps, lineAt: ({ line }) => text.split('\n')[line - 1].trim() };
}

// The table holds what Go 1.26 printed with Sprig 3.3.0 and Argo CD's own functions, or null where it failed.
test('Go templates print what they do in Argo CD', async () => {
  const table = readFileSync(new URL('fixtures/sprig-table.jsonl', import.meta.url), 'utf8');
  const [data, ...rows] = table
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const ours = [];
  for (const [out] of rows) {
    const { apps, findings } = await expand([list(data)], { goTemplate: true, out });
    ours.push([out, findings[0]?.rule === 'input.invalid' ? null : apps.app]);
  }
  expect(ours).toEqual(rows);
});

test('the plain syntax fills in known names, in keys too, and leaves the rest', async () => {
  const template = {
    metadata: { name: '{{ env }}', labels: { '{{env}}': '{{values.a}} {{ .Release.Name }}' } },
    spec: {},
  };
  const { documents } = await expand([list({ env: 'prod', values: { a: '{{env}}' } })], { template });
  expect(documents[0].value.metadata).toEqual({
    name: 'prod',
    namespace: 'argocd',
    labels: { prod: '{{env}} {{ .Release.Name }}' },
  });
});

describe('a Git generator', () => {
  const files = {
    'teams/Pay_EU/config.yaml': 'tier: {cpu: 2}\nzones: [a]',
    'teams/ship/config.yaml': '- {tier: {cpu: 1}, id: a}\n- {tier: {cpu: 3}, id: b}',
    'teams/ship/old/config.yaml': '',
    'teams/.hidden/a': '',
    'teams/notes.md': '',
  };

  test.each([
    [false, '{{path.basenameNormalized}}', '{{path}} {{path[0]}} {{values.v}}', '{{path.basename}}'],
    [
      true,
      '{{.path.basenameNormalized}}',
      '{{.path.path}} {{index .path.segments 0}} {{.values.v}}',
      '{{.path.basename}}',
    ],
  ])('finds folders (goTemplate: %s)', async (goTemplate, name, out, v) => {
    const generator = git({ directories: paths('!teams/ship', 'teams/**'), values: { v } });
    expect((await expand([generator], { files, goTemplate, name, out })).apps).toEqual({
      'pay-eu': 'teams/Pay_EU teams Pay_EU',
    });
  });

  test.each([
    [false, '{{id}}', '{{tier.cpu}} {{my.path.filename}}'],
    [true, '{{.id}}', '{{.tier.cpu}} {{.my.path.filename}}'],
  ])('reads files (goTemplate: %s)', async (goTemplate, name, out) => {
    const generator = git({ files: paths('teams/*/config.yaml', '!teams/P*', '!*/old/*'), pathParamPrefix: 'my' });
    expect((await expand([generator], { files, goTemplate, name, out })).apps).toEqual({
      a: '1 config.yaml',
      b: '3 config.yaml',
    });
  });

  test('matches files as git does', () => {
    const scratch = repo({ ...files, 'config.yaml': '', 'teams/config.yaml': '' });
    symlinkSync('teams', scratch.path('link'));
    scratch.git('init', '-q');
    scratch.git('add', '.');
    const patterns =
      'teams teams/ ./teams/*.md *.yaml **/config.yaml teams/**/config.yaml teams/[!s]* teams/?hip/* te link/* config.yaml .';
    for (const pattern of patterns.split(' ')) {
      const listed = scratch.git('ls-files', '--', pattern).split('\n').filter(Boolean);
      expect([pattern, ...filesMatching(folderTree(scratch.root), pattern, new Budget()).sort()]).toEqual([
        pattern,
        ...listed,
      ]);
    }
  });
});

describe('a cluster generator', () => {
  const clusters = [cluster('eu', { env: 'prod' }), cluster('lab', { env: 'test' })];

  test('takes the Secrets and the cluster of Argo CD itself, which no selector takes', async () => {
    const options = { clusters, name: '{{name}}', out: '{{server}}' };
    expect(Object.keys((await expand([{ clusters: {} }], options)).apps)).toEqual(['eu', 'lab', 'in-cluster']);
    const selector = { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['test'] }] };
    expect((await expand([{ clusters: { selector } }], options)).apps).toEqual({ eu: 'https://eu.example.com' });
  });

  test('gives labels, and one flat list if asked', async () => {
    const out = '{{range .clusters}}{{.metadata.labels.env}}[{{index .metadata.labels "none"}}]{{end}}';
    const own = cluster('own', { env: 'ops' }, 'https://kubernetes.default.svc');
    const { apps } = await expand([{ clusters: { flatList: true } }], {
      clusters: [own, ...clusters],
      goTemplate: true,
      out,
    });
    expect(apps).toEqual({ app: 'prod[]test[]ops[]' });
  });

  test('says so when it knows only in-cluster', async () => {
    const { apps, findings, cause } = await expand([{ clusters: {} }], { name: '{{name}}' });
    expect([apps, findings.map(({ rule }) => rule), cause]).toEqual([
      { 'in-cluster': '' },
      ['input.skipped'],
      undefined,
    ]);
  });
});

test("a matrix's second generator uses the first's parameters, and its values its own too", async () => {
  const files = { 'prod/a.yaml': 'apps: [{app: web}, {app: db}]', 'test/a.yaml': 'apps: [{app: web}]' };
  const inner = git({ files: paths('{{.env}}/*.yaml'), values: { outer: '{{.env}}', own: '{{.path.filename}}' } });
  const generator = matrix(matrix(list({ env: 'prod' }, { env: 'test' }), inner), {
    list: { elementsYaml: '{{.apps | toJson}}' },
  });
  const selector = { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['db'] }] };
  const options = { files, goTemplate: true, name: '{{.app}}-{{.env}}', out: '{{.values.outer}} {{.values.own}}' };
  expect((await expand([{ ...generator, selector }], options)).apps).toEqual({
    'web-prod': 'prod a.yaml',
    'web-test': 'test a.yaml',
  });
});

test('a merge overrides the first generator where the keys match, and adds nothing', async () => {
  const base = list({ id: 'a', v: { x: 1, y: 1 } }, { id: 'b', v: { x: 1, y: 1 } });
  const merge = { mergeKeys: ['id'], generators: [base, list({ id: 'a', v: { y: 2 } }, { id: 'c' })] };
  const { apps } = await expand([{ merge }], { goTemplate: true, name: '{{.id}}', out: '{{.v.x}}{{.v.y}}' });
  expect(apps).toEqual({ a: '12', b: '11' });
});

test("a generator's template and templatePatch change the Application, and each field is placed where it was written", async () => {
  const template = { metadata: {}, spec: { project: '', source: { targetRevision: '{{.rev}}' } } };
  const templatePatch =
    'metadata: {annotations: null}\nspec:\n  project: admin\n  {{- if .sync}}\n  syncPolicy: {automated: {}}\n  {{- end}}\n';
  const generator = { list: { elements: [{ rev: 'v1', sync: true }], template } };
  const { documents, lineAt } = await expand([generator], { goTemplate: true, templatePatch });
  const [{ value, locate }] = documents;
  expect(value).toEqual({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'app', namespace: 'argocd' },
    spec: { project: 'team', source: { path: 'apps', targetRevision: 'v1' }, syncPolicy: { automated: {} } },
  });
  const lines = ['source.path', 'source.targetRevision', 'syncPolicy', 'project'].map((path) =>
    lineAt(locate(['spec', ...path.split('.')]).source),
  );
  expect(lines).toEqual(['path: apps', 'targetRevision: "{{.rev}}"', 'templatePatch: |', 'project: team']);
  expect(lineAt(locate(['spec', 'source', 'targetRevision']).related)).toBe('- rev: v1');
});

const [a, go] = [list({ id: 'a' }), { goTemplate: true }];
const many = list(...Array.from({ length: 150 }, (_, index) => ({ id: index })));

test.each([
  ['a service', [matrix(a, { pullRequest: { github: {} } })], {}, 'generator', /pullRequest generator needs a service/],
  ['unknown clusters', [{ clusters: { selector: { matchLabels: { a: 'b' } } } }], {}, 'generator', /no cluster Secret/],
  [
    "an unknown cluster's labels",
    [{ clusters: {} }],
    { out: '{{metadata.labels.env}}' },
    'generator',
    /no cluster Secret/,
  ],
  [
    'an encrypted Secret',
    [{ clusters: {} }],
    { clusters: [{ ...cluster('a'), stringData: { name: 'ENC[x]' } }] },
    'generator',
    /cannot be read/,
  ],
  ['the clock', [a], { ...go, out: '{{ now }}' }, 'generator', /the function now/],
  [
    'another repository',
    [git({ repoURL: 'elsewhere', files: paths('a') })],
    {},
    'other-repository',
    /not followed: the repository is not/,
  ],
])('a set that needs %s is not followed', async (_, generators, options, ...[cause, message]) => {
  const finding = { rule: 'fleet.not-followed', message: expect.stringMatching(message) };
  expect(await expand(generators, options)).toMatchObject({ documents: [], cause, findings: [finding] });
});

test('other generators still give their Applications', async () => {
  expect(await expand([{ scmProvider: {} }, a], { name: '{{id}}' })).toMatchObject({
    apps: { a: '' },
    cause: 'generator',
  });
});

test.each([
  ['a misspelt generator', [{ cluster: {} }], {}, /no generator here.*Write clusters/],
  ['a number without goTemplate', [list({ id: 1 })], {}, /id is not text/],
  ['a dot without goTemplate', [a], { name: '{{ .id }}' }, /Kubernetes refuses.*Set spec.goTemplate/],
  ['no dot with goTemplate', [a], { ...go, name: '{{ id }}' }, /no function id; \.id may be meant/],
  [
    'a missing key',
    [list({ id: 'a' }, { id: 'b' })],
    { ...go, goTemplateOptions: ['missingkey=error'], out: '{{.x}}' },
    /\.x is not set/,
  ],
  ['one name twice', [list({ id: 'a' }, { id: 'b' })], {}, /two Applications the name app/],
  ['a matrix of three', [matrix(a, a, a)], {}, /takes two generators, and this has 3/],
  ['a matrix with a clash', [matrix(a, list({ id: 'b' }))], {}, /Both generators .* id/],
  ['nesting too deep', [matrix(a, matrix(a, matrix(a, a)))], {}, /only one deep/],
  [
    'merge keys that repeat',
    [{ merge: { mergeKeys: ['x'], generators: [list({ id: 'a' }, { id: 'b' }), a] } }],
    {},
    /the same x/,
  ],
  ['a file that is no map', [git({ files: paths('*') })], { files: { 'a.md': 'text' } }, /a\.md, which is neither/],
  ['a patch that is no YAML', [a], { templatePatch: 'a: [' }, /templatePatch is not a map/],
  ['generators that are no list', {}, {}, /must be a list/],
  ['too many Applications', [matrix(many, many)], go, /more than 20,000/],
  [
    'a loop that doubles text',
    [a],
    { ...go, out: '{{$a := "ab"}}{{range until 99}}{{$a = cat $a $a}}{{end}}' },
    /longer than 4 MiB/,
  ],
])('%s is one error', async (_, generators, options, expected) => {
  const { findings, cause } = await expand(generators, options);
  expect(findings.map(({ message, remedy }) => `${message} ${remedy}`)).toEqual([expect.stringMatching(expected)]);
  expect([findings[0].rule.split('.')[0], cause]).toEqual(['input', 'definition']);
});
