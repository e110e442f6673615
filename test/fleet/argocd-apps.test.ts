import { symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quota } from '../quota/objects.ts';
import { config, deployment, object } from '../support/objects.ts';
import { argoApp, gitRepo, nativeApp, outline, settings, URL } from './support.ts';

const MARKED = `# +argocd:skip-file-rendering\n${JSON.stringify(settings('marked'))}`;
const folder = {
  'apps/web/a.yaml': settings('a'),
  'apps/web/.hidden.yml': settings('hidden'),
  'apps/web/draft-b.json': JSON.stringify(settings('b')),
  'apps/web/marked.yaml': MARKED,
  'apps/web/values.yaml': 'replicas: [',
  'apps/web/deeper/c.yaml': settings('c'),
};
const fleetOf = (definitions, files = {}) => gitRepo({ 'argocd/apps.yaml': definitions, ...files }).fleet();

test.each([
  [undefined, ['a', 'b', 'hidden']],
  [{ recurse: true }, ['a', 'b', 'c', 'hidden']],
  [{ recurse: true, include: '*.yaml' }, ['a', 'c']],
  [{ recurse: true, exclude: '{draft-*,deeper/*}' }, ['a', 'hidden']],
])('a directory with %j has %j', async (directory, names) => {
  const fleet = await fleetOf(nativeApp('web', { directory }), folder);
  expect([fleet.namesIn('web'), fleet.loud]).toEqual([names, []]);
  expect(fleet.apps.web).toMatchObject({ host: 'argocd', guarded: false, status: 'checked', objects: names.length });
});

test('under the plugin a marked file is emitted with a warning, until the directory parameter is given', async () => {
  const plugin = (parameters) => ({ source: { plugin: { name: 'presync', parameters } } });
  const files = { ...folder, 'apps/web/values.yaml': '' };
  const before = await fleetOf(argoApp('web', plugin([])), files);
  expect([before.namesIn('web'), before.loud]).toEqual([['a', 'b', 'c', 'marked'], ['input.skip-marker']]);
  const after = await fleetOf(argoApp('web', plugin([{ name: 'directory', string: 'exclude: draft-*' }])), files);
  expect([after.namesIn('web'), after.loud]).toEqual([['a', 'hidden'], []]);
});

test('what Argo CD takes is no error, and what only presync would mend is one', async () => {
  const fleet = await fleetOf([nativeApp('web'), nativeApp('empty'), nativeApp('number')], {
    'apps/web/a.yaml': [settings('a', { which: 'first' }), settings('a', { which: 'last' })],
    'apps/web/b.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\nmetadata: {name: b}\n',
    'apps/empty/README.md': '',
    'apps/number/a.yaml': settings('port', { port: 80 }),
  });
  expect(fleet.loud).toEqual(['output.schema number']);
  expect(fleet.objectsOf('web')).toMatchObject([{ data: { which: 'last' } }, { metadata: { name: 'b' } }]);
});

test('several sources are one app, which is partial if one of them is not at hand', async () => {
  const sources = (url) => [
    { repoURL: URL, path: 'apps/a' },
    { repoURL: url, path: 'apps/b' },
  ];
  const files = { 'apps/a/a.yaml': settings('a'), 'apps/b/b.yaml': settings('b') };
  const whole = await fleetOf(nativeApp('web', {}, { sources: sources(URL) }), files);
  expect(whole.apps.web).toMatchObject({ status: 'checked', objects: 2, paths: ['apps/a', 'apps/b'] });
  const half = await fleetOf(nativeApp('web', {}, { sources: sources('https://git.example.com/far.git') }), files);
  expect(half.apps.web).toMatchObject({ status: 'partial', cause: 'other-repository', objects: 1 });
});

test("sourceHydrator wins over sources, and the folder's .argocd-source files over both", async () => {
  const spec = {
    sources: [{ repoURL: URL, path: 'gone' }],
    sourceHydrator: { drySource: { repoURL: URL, path: 'apps/web' } },
  };
  const fleet = await fleetOf(nativeApp('web', {}, spec), {
    ...folder,
    'apps/web/.argocd-source.yaml': 'directory: {include: "*.json"}',
    'apps/web/.argocd-source-web.yaml': 'directory: {recurse: true, include: "deeper/*"}',
  });
  expect(fleet.namesIn('web')).toEqual(['c']);
});

test.each([
  [{ plugin: { name: 'vault' } }, 'plugin'],
  [{ chart: 'web', repoURL: 'https://charts.example.com' }, 'remote-chart'],
  [{ repoURL: 'https://git.example.com/far.git' }, 'other-repository'],
  [{ targetRevision: 'v0.1', path: 'since/moved' }, 'other-repository'],
  [{ path: 'apps/${team}' }, 'definition'],
])('%j is not followed, for its %s', async (source, cause) => {
  const fleet = await fleetOf([nativeApp('web'), nativeApp('other', source)], folder);
  expect(fleet.apps.other).toMatchObject({ status: 'not-followed', cause, reason: expect.any(String), ok: true });
  expect(fleet.loud).toEqual(['fleet.not-followed other']);
});

test("an app of another repository faces this one's policy", async () => {
  const far = 'https://git.example.com/far.git';
  const repo = gitRepo({
    '.presync/quota.yaml': quota('app', { hard: { pods: '1' } }),
    'argocd/apps.yaml': nativeApp('web', { repoURL: far }),
    '../far/apps/web/all.yaml': deployment('web', { replicas: 2 }),
  });
  expect((await repo.fleet(['.'], { checkouts: [[far, repo.path('../far')]] })).loud).toEqual(['quota.app']);
});

test('apps of apps are followed once, through a set too, however they loop', async () => {
  const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'teams', {
    spec: {
      generators: [{ git: { repoURL: URL, directories: [{ path: 'teams/*' }] } }],
      template: { ...nativeApp('{{path.basename}}', { path: '{{path}}' }), apiVersion: undefined, kind: undefined },
    },
  });
  const { names, loud } = await gitRepo({
    'apps/a/next.yaml': nativeApp('b'),
    'apps/b/next.yaml': [nativeApp('a'), set],
    'teams/pay/all.yaml': settings('pay'),
  }).fleet();
  expect([names, loud]).toEqual([['a', 'b', 'pay'], []]);
});

test('a set that needs a service is one entry', async () => {
  const spec = {
    generators: [{ pullRequest: {} }],
    template: { metadata: { name: 'pr' }, spec: nativeApp('web').spec },
  };
  const { apps } = await fleetOf(
    [nativeApp('web'), object('argoproj.io/v1alpha1', 'ApplicationSet', 'previews', { spec })],
    folder,
  );
  expect(apps.previews).toMatchObject({ status: 'not-followed', cause: 'generator' });
});

test('namesakes in two folders are the apps of two clusters', async () => {
  const { names, loud } = await gitRepo({
    '.presync/quota.yaml': quota('namespace', { hard: { pods: '1' } }),
    'clusters/test/web.yaml': nativeApp('web', { path: 'apps/test' }),
    'clusters/prod/web.yaml': nativeApp('web', { path: 'apps/prod' }),
    'apps/test/all.yaml': deployment('test', { strategy: { type: 'Recreate' } }),
    'apps/prod/all.yaml': deployment('prod', { strategy: { type: 'Recreate' } }),
  }).fleet();
  expect([names, loud]).toEqual([['web@clusters/prod', 'web@clusters/test'], []]);
});

test('a bypass is an info under --fleet, unless policy names it', async () => {
  const severityUnder = async (rules) =>
    (await fleetOf(nativeApp('web'), { ...folder, '.presync/c.yaml': config({ rules }) })).findings.map(
      (it) => it.severity,
    );
  expect([await severityUnder({}), await severityUnder({ 'fleet.bypass': 'error' })]).toEqual([['info'], ['error']]);
});

test('--all: a null plugin removes nothing, a nameless one is a bypass that is checked, and two types are refused', () => {
  const repo = gitRepo({
    '.presync/c.yaml': config({}),
    ...Object.fromEntries(['kept', 'nameless', 'both', 'zero'].map((name) => [`apps/${name}/a.yaml`, settings(name)])),
    'apps/kept/.argocd-source.yaml': 'plugin: null',
    'argocd/apps.yaml': [
      argoApp('kept'),
      argoApp('nameless', { source: { plugin: {} } }),
      argoApp('both', { source: { directory: { recurse: true } } }),
      argoApp('zero', { source: { directory: { recurse: false } } }),
    ],
  });
  const { apps, findings } = repo.report(['--all']);
  expect(apps.map(({ name, guarded }) => `${name} ${guarded}`)).toEqual([
    'kept true',
    'nameless false',
    'both true',
    'zero true',
  ]);
  expect(outline(findings)).toEqual(['input.invalid both', 'fleet.bypass nameless']);
});

test('a file that cannot be read may be a definition', async () => {
  const repo = gitRepo({
    'argocd/apps.yaml': argoApp('web'),
    'apps/web/a.yaml': settings('a'),
    'argocd/huge.yaml': '',
  });
  truncateSync(repo.path('argocd/huge.yaml'), 33 * 2 ** 20);
  symlinkSync('gone.yaml', repo.path('argocd/link.yaml'));
  expect(outline(repo.report(['--all']).findings).sort()).toEqual(['input.invalid', 'input.limit']);
  expect((await repo.fleet()).loud.sort()).toEqual(['input.invalid', 'input.limit']);
});

test("definitions that lie in their own app's folder are all taken", async () => {
  const toCluster = (name) =>
    nativeApp(name, { path: 'apps/web', directory: { include: 'a.yaml' } }, { destination: { name } });
  const { names } = await gitRepo({
    'apps/web/kustomization.yaml': 'resources: [a.yaml]',
    'apps/web/a.yaml': settings('a'),
    'apps/web/prod.yaml': toCluster('prod'),
    'apps/web/test.yaml': toCluster('test'),
  }).fleet();
  expect(names).toEqual(['prod@prod', 'test@test']);
});

test("a dump's Application stands for the one that its parent makes", () => {
  const live = (app) => ({ ...app, metadata: { ...app.metadata, uid: app.metadata.name } });
  const repo = gitRepo({
    'apps/root/web.yaml': nativeApp('web'),
    'apps/web/a.yaml': settings('a'),
    '../dump.yaml': [nativeApp('root'), nativeApp('web', { targetRevision: 'HEAD' })].map(live),
  });
  expect(repo.report(['--fleet', '--apps', '../dump.yaml']).apps.map(({ name }) => name)).toEqual(['root', 'web']);
});

test('a definition that its app excludes, or that has the skip marker, is switched off unless it is named', async () => {
  const scratch = gitRepo({
    'root.yaml': nativeApp('root', { path: 'defs', directory: { recurse: true, exclude: '[!w]*' } }),
    'defs/web.yaml': nativeApp('web'),
    'defs/off/old.yaml': nativeApp('old'),
    'defs/wiki.yaml': `# +argocd:skip-file-rendering\n${JSON.stringify(nativeApp('wiki'))}`,
    'apps/web/a.yaml': settings('web'),
  });
  const { names, loud, findings } = await scratch.fleet();
  expect([names, loud]).toEqual([['root', 'web'], []]);
  const skipped = findings.filter(({ rule }) => rule === 'input.skipped').map(({ source }) => source.file);
  expect(skipped).toEqual(['defs/off/old.yaml', 'defs/wiki.yaml']);
  expect((await scratch.fleet(['root.yaml', 'defs/off/old.yaml'])).names).toEqual(['old', 'root', 'web']);
});

test('definitions are found in the dot-folders that are named for them', async () => {
  const { names } = await gitRepo({
    '.argocd/web.yaml': nativeApp('web'),
    '.terraform/sample.yaml': nativeApp('sample'),
    'apps/web/a.yaml': settings('web'),
  }).fleet();
  expect(names).toEqual(['web']);
});

const withSources = (...sources) => ({ source: undefined, sources: sources.map((it) => ({ repoURL: URL, ...it })) });
const misspelt = { path: 'apps/web', helm: { valueFiles: ['$value/a.yaml'], ignoreMissingValueFiles: true } };

test.each([
  ['a path that is a file', nativeApp('web', { path: 'apps/web/a.yaml' }), 'input.invalid', /is a file/],
  ['an absolute path', nativeApp('web', { path: '/apps/web' }), 'input.outside-root', /leads outside its repository/],
  ['an unknown ref', nativeApp('web', {}, withSources(misspelt, { ref: 'values' })), 'input.invalid', /no source has/],
  [
    'a ref to a chart',
    nativeApp('web', {}, withSources(misspelt, { ref: 'value', chart: 'web' })),
    'input.invalid',
    /that ref is a chart/,
  ],
  ['sources that only lend', nativeApp('web', {}, withSources({ ref: 'values' })), 'fleet.not-followed', /only lend/],
  [
    'values that are no YAML',
    nativeApp('web', { helm: { values: 'a: [' } }),
    'input.syntax',
    /^This field's text is not valid YAML/,
  ],
  [
    'values for a Helm plugin',
    nativeApp('web', { path: 'chart', helm: { valueFiles: ['secrets://s.yaml'] } }),
    'fleet.not-followed',
    /needs a Helm plugin/,
  ],
])('%s is reported at the Application', async (_, app, rule, message) => {
  const { findings } = await gitRepo({
    'defs/web.yaml': app,
    'apps/web/a.yaml': settings('web'),
    'chart/Chart.yaml': '{apiVersion: v2, name: web, version: 1.0.0}',
  }).fleet();
  expect(findings.find((it) => message.test(it.message))).toMatchObject({ rule, source: { file: 'defs/web.yaml' } });
});

test('a kind in the wrong case does not hide an app, or a release', async () => {
  const { findings } = await gitRepo({
    'defs/a.yaml': nativeApp('a'),
    'defs/b.yaml': { ...nativeApp('b'), kind: 'application' },
    'apps/a/release.yaml': object('helm.toolkit.fluxcd.io/v2', 'Helmrelease', 'web', { spec: {} }),
  }).fleet();
  const remedies = findings.filter(({ severity }) => severity === 'error').map(({ remedy }) => remedy);
  expect(remedies.sort()).toEqual(['Write it as Application.', 'Write it as HelmRelease.']);
});

test("a stray namesake does not split a destination's quota", async () => {
  const { findings } = await gitRepo({
    '.presync/quota.yaml': quota('namespace', { hard: { pods: '1' } }),
    'argocd/shop/apps.yaml': [nativeApp('a'), nativeApp('empty')],
    'argocd/pay/apps.yaml': nativeApp('b'),
    'docs/example.yaml': nativeApp('empty', { targetRevision: 'main' }),
    'apps/empty/README.md': '',
    ...Object.fromEntries(['a', 'b'].map((name) => [`apps/${name}/all.yaml`, deployment(name)])),
  }).fleet();
  expect(findings.map(({ rule }) => rule)).toContain('quota.namespace');
});
