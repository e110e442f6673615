import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { application, config, configMap, deployment, object, persona } from '../support/objects.ts';
import { argoApp, fluxRender, gitRepo, outline, settings } from './support.ts';

const base = ['--base', 'HEAD'];
const changes = ({ apps }) => apps.flatMap(({ objects }) => objects.map((it) => `${it.change} ${it.object.name}`));

function committed(files) {
  const repo = gitRepo(files);
  repo.commit();
  return repo;
}

test('--ref reads a revision, and leaves the work tree, the index and the temporary folder as they were', () => {
  const repo = gitRepo({
    '.gitattributes': '* export-ignore',
    'shared.yaml': settings('linked'),
    'app/a.yaml': settings('old'),
  });
  symlinkSync('../shared.yaml', repo.path('app/link.yaml'));
  repo.commit();
  rmSync(repo.path('app'), { recursive: true });
  repo.write({ 'staged.yaml': settings('staged') });
  repo.git('add', 'staged.yaml');
  mkdirSync(repo.path('../tmp'));

  const [status, index] = [repo.git('status', '--porcelain'), readFileSync(repo.path('.git/index'))];
  const result = repo.plugin(['render', 'app', '--ref', 'main'], { env: { TMPDIR: repo.path('../tmp') } });
  expect([result.stderr, result.stdout.match(/name: \w+/g)]).toEqual(['', ['name: linked', 'name: old']]);
  expect(readFileSync(repo.path('.git/index'))).toEqual(index);
  expect(repo.git('status', '--porcelain')).toBe(status);
  expect(readdirSync(repo.path('../tmp'))).toEqual([]);
});

test('a revision or a path that is not there is bad usage', () => {
  const repo = committed({ 'app/a.yaml': settings('a') });
  repo.write({ 'new/a.yaml': settings('a') });
  const refusal = (pattern) => ({ status: 2, stdout: '', stderr: expect.stringMatching(pattern) });
  expect(repo.plugin(['render', 'app', '--ref', 'typo'])).toMatchObject(refusal(/not a commit/));
  expect(repo.plugin(['render', 'app', '--ref=--all'])).toMatchObject(refusal(/not a commit/));
  expect(repo.plugin(['render', 'new', '--ref', 'HEAD'])).toMatchObject(refusal(/does not exist in HEAD/));
  expect(repo.plugin(['diff', 'typo', ...base])).toMatchObject(refusal(/does not exist/));
  rmSync(repo.path('.git'), { recursive: true });
  expect(repo.plugin(['diff', 'app', ...base])).toMatchObject(refusal(/not a git repository/));
});

test('a submodule is read at its pinned commit, and is an error if that is not at hand', () => {
  const library = committed({ 'lib.yaml': settings('pinned') });
  const repo = gitRepo({ 'app/a.yaml': settings('a') });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'app/lib');
  repo.commit();
  repo.write({ 'app/lib/lib.yaml': settings('edited') });
  expect(repo.render('app', '--ref', 'HEAD').map(({ metadata }) => metadata.name)).toEqual(['a', 'pinned']);
  repo.git('submodule', 'deinit', '-f', 'app/lib');
  expect(repo.plugin(['render', 'app', '--ref', 'HEAD'])).toMatchObject({ status: 1, stdout: '' });
});

test('objects are added, changed and pruned, with what follows from that', () => {
  const kept = object('v1', 'ConfigMap', 'kept', {
    metadata: { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } },
  });
  const repo = committed({
    'app/all.yaml': [deployment('scaled'), deployment('released'), deployment('moved'), settings('gone'), kept],
  });
  const before = repo.plugin(['render', 'app']).stdout;
  expect(repo.diff('app', ...base)).toMatchObject({ status: 0, apps: [] });

  const moved = deployment('moved', { selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } });
  const released = deployment('released', { container: { image: 'example.com/main:2.0' } });
  repo.write({ 'app/all.yaml': [deployment('scaled', { replicas: 3 }), released, moved, settings('new')] });
  const { objects } = repo.diff('app', ...base).apps[0];
  expect(objects.map(({ diff, object, ...rest }) => ({ name: object.name, ...rest }))).toEqual([
    { name: 'gone', change: 'pruned' },
    { name: 'kept', change: 'pruned', kept: true },
    { name: 'new', change: 'added' },
    { name: 'moved', change: 'changed', immutable: ['spec.selector'] },
    { name: 'released', change: 'changed', restarts: true },
    { name: 'scaled', change: 'changed' },
  ]);
  const documentIn = (stream) => stream.split('---\n').find((text) => text.includes('name: released'));
  expect(applyPatch(documentIn(before), objects[4].diff)).toBe(documentIn(repo.plugin(['render', 'app']).stdout));
});

test('findings are new, changed or fixed, whatever line they are on', () => {
  const workloads = (counts) => Object.entries(counts).map(([name, replicas]) => deployment(name, { replicas }));
  const repo = committed({
    '.presync/persona.yaml': persona({ name: '*', scaling: { minReplicas: 3 } }),
    'app/all.yaml': workloads({ same: 1, better: 1, mended: 1, broken: 3 }),
  });
  repo.write({ 'app/all.yaml': workloads({ broken: 1, mended: 3, better: 2, same: 1 }) });
  const { status, findings } = repo.diff('app', ...base);
  const errors = (fate) =>
    findings[fate].filter(({ severity }) => severity === 'error').map(({ object }) => object.name);
  expect([status, ...['new', 'changed', 'fixed', 'unchanged'].map(errors)]).toEqual([
    1,
    ['broken'],
    ['better'],
    ['mended'],
    ['same'],
  ]);
});

test('an app that does not render seems neither pruned nor fixed', () => {
  const repo = committed({
    '.presync/persona.yaml': persona({ scaling: { minReplicas: 3 } }),
    'app/all.yaml': deployment('orders'),
  });
  repo.write({ 'app/all.yaml': 'kind: [' });
  const comparison = repo.diff('app', ...base);
  expect(comparison).toMatchObject({ status: 1, apps: [{ change: 'unknown', objects: [] }], findings: { fixed: [] } });
  expect(outline(comparison.findings.new)).toEqual(['input.syntax']);
});

test('apps come and go, by path and by definition', () => {
  const folders = Object.fromEntries(['same', 'gone', 'raw'].map((name) => [`apps/${name}/all.yaml`, settings(name)]));
  const repo = committed({ ...folders, 'argocd/apps.yaml': ['same', 'gone', 'raw'].map((name) => argoApp(name)) });
  rmSync(repo.path('apps/gone'), { recursive: true });
  repo.write({
    'apps/new/all.yaml': settings('new'),
    'argocd/apps.yaml': [argoApp('same'), argoApp('new'), argoApp('raw', { source: { plugin: undefined } })],
  });
  expect(changes(repo.diff('--each', 'apps/same', 'apps/gone', 'apps/new', ...base))).toEqual([
    'added new',
    'pruned gone',
  ]);
  for (const selection of [['--all'], ['--apps', 'argocd/apps.yaml']]) {
    const { apps, findings } = repo.diff(...selection, ...base);
    expect(apps.map(({ name, change }) => `${name} ${change}`)).toEqual(['new added', 'gone removed', 'raw unknown']);
    expect(outline(findings.new)).toEqual(['fleet.bypass raw']);
  }
});

test("a policy's blast radius shows against --base-policy, and against its own earlier revision", () => {
  const policy = (cpu) => config({ application: { azure: false, defaults: { resources: { requests: { cpu } } } } });
  const repo = committed({
    'policy/config.yaml': policy('50m'),
    '../old/config.yaml': policy('50m'),
    'apps/follows/app.yaml': application({}, { name: 'follows' }),
    'apps/own/app.yaml': application({ resources: { requests: { cpu: '10m' } } }, { name: 'own' }),
  });
  repo.write({ 'policy/config.yaml': policy('75m') });
  const fleet = ['--each', 'apps/follows', 'apps/own', '--policy', 'policy'];
  for (const against of [base, ['--base-policy', '../old']]) {
    expect(repo.diff(...fleet, ...against).apps).toMatchObject([{ name: 'follows', objects: [{ restarts: true }] }]);
  }
  expect(repo.diff(...fleet, ...base, '--base-policy', 'policy').apps).toEqual([]);
});

test.each(['text', 'json', 'markdown'])('%s shows which secret values change, and none of them', (format) => {
  const secret = (name, stringData) =>
    object('v1', 'Secret', name, {
      metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(stringData) } },
      stringData,
    });
  const repo = committed({
    '../variables.yaml': secret('variables', { token: 'hidden-variable' }),
    'app/all.yaml': [
      secret('db', { user: 'hidden-user', password: 'hidden-old' }),
      secret('gone', { key: 'hidden-gone' }),
    ],
  });
  repo.write({
    'app/all.yaml': [
      secret('db', { user: 'hidden-user', password: 'hidden-new' }),
      settings('url', { url: 'https://${token}@db' }),
    ],
  });
  const { stdout, status } = repo.plugin([
    'diff',
    'app',
    ...base,
    '--var-file',
    '../variables.yaml',
    '--format',
    format,
  ]);
  expect(status).toBe(0);
  expect(stdout).not.toContain('hidden-');
  expect(stdout).toMatch(/- {2}password: .{1,2}\*\*\* \(before\)/);
  expect(stdout).not.toMatch(/[-+] {2}user:/);
});

test('Markdown keeps a value inside its fence, and fits a comment', () => {
  const repo = committed({ 'app/all.yaml': settings('a') });
  const many = Array.from({ length: 400 }, (_, index) => settings(`n${index}`, { key: 'x'.repeat(200) }));
  repo.write({ 'app/all.yaml': [settings('a', { key: '```\n# heading\n' }), ...many] });
  const { stdout } = repo.plugin(['diff', 'app', ...base, '--format', 'markdown']);
  expect(stdout).toMatch(/````diff\n[^`]*```\n\+ +# heading\n````\n/);
  expect(stdout.length).toBeLessThan(65_536);
  expect(stdout).toMatch(/\d+ more entries did not fit/);
});

const withSources = (...sources) =>
  argoApp('a', { sources: sources.map((source) => ({ ...argoApp('a').spec.source, ...source })) });
const twoFolders = { 'apps/a/x.yaml': settings('x'), 'apps/a/y.yaml': settings('y'), 'apps/b/z.yaml': settings('z') };

test("an Application's sources are compared as one, so a new source or a move between them prunes nothing", () => {
  const repo = committed({ ...twoFolders, 'argocd/a.yaml': argoApp('a') });
  repo.write({ 'argocd/a.yaml': withSources({ path: 'apps/b' }, { path: 'apps/a' }) });
  repo.git('mv', 'apps/a/y.yaml', 'apps/b');
  expect(changes(repo.diff('--all', ...base))).toEqual(['added z']);
});

test('a source that leaves presync is not called pruned, and one that was never in it hides nothing', () => {
  const chart = { chart: 'redis', plugin: undefined };
  const repo = committed({ ...twoFolders, 'argocd/a.yaml': withSources(chart, {}, { path: 'apps/b' }) });
  repo.git('rm', '-q', 'apps/a/y.yaml');
  expect(changes(repo.diff('--all', ...base))).toEqual(['pruned y']);
  repo.write({ 'argocd/a.yaml': withSources(chart, {}, { path: 'apps/b', plugin: undefined }) });
  expect(repo.diff('--all', ...base).apps).toMatchObject([{ change: 'unknown', objects: [] }]);
});

test("a Render's namesake for another cluster is an app of its own, and a moved definition is the same app", () => {
  const render = (tag) => fluxRender('a', { postBuild: { substitute: { tag } } });
  const repo = committed({ 'apps/a/x.yaml': settings('x', { tag: '${tag}' }), 'prod/a.yaml': render('1') });
  repo.write({ 'dev/a.yaml': render('2') });
  expect(changes(repo.diff('--all', ...base))).toEqual(['added x']);
  repo.commit();
  repo.git('mv', 'prod', 'areas');
  expect(repo.diff('--all', ...base).apps).toEqual([]);
});

test('an app that only a revision has is named after its own folder', () => {
  const repo = committed({ 'apps/a/x.yaml': settings('x'), 'apps/b/z.yaml': settings('z') });
  repo.git('rm', '-qr', 'apps/b');
  expect(repo.report(['apps/b', '--ref', 'HEAD']).apps).toMatchObject([{ name: 'b' }]);
  expect(repo.diff('--each', 'apps/a', 'apps/b', ...base).apps).toMatchObject([{ name: 'b', change: 'removed' }]);
});

test('the values of a misspelt or an embedded Secret are masked too', () => {
  const secret = (name, fields) => object('v1', 'Secret', name, fields);
  const holding = (value) => [
    secret('field', { stringdata: { key: value }, password: value }),
    { ...secret('group', { stringData: { key: value } }), apiVersion: 'core/v1' },
    object('example.com/v1', 'Wrapper', 'w', { spec: { objects: [secret('inner', { stringData: { key: value } })] } }),
  ];
  const repo = committed({ 'app/all.yaml': holding('hunter-1') });
  repo.write({ 'app/all.yaml': holding('hunter-2') });
  const diff = repo.plugin(['diff', 'app', ...base]).stdout;
  expect(diff.match(/^\+.*\(after\)/gm)).toHaveLength(4);
  const explained = repo.plugin(['explain', 'Wrapper/w', 'app']).stdout;
  expect(explained).toContain('key: "***"');
  expect(diff + explained).not.toContain('hunter');
});

test.each([[['a']], [['a', 'c']]])(
  'an app that joins %j in the file of --app is added, and they stay out of it',
  (names) => {
    const repo = committed({ ...twoFolders, 'apps.yaml': names.map((name) => argoApp(name)) });
    repo.write({ 'apps.yaml': [...names, 'b'].map((name) => argoApp(name)) });
    expect(changes(repo.diff('--app', 'apps.yaml', '--name', 'b', ...base))).toEqual(['added z']);
    expect(repo.diff('--app', 'apps.yaml', '--name', 'a', ...base).apps).toEqual([]);
  },
);

test.each([
  [{ 'argocd.argoproj.io/sync-options': 'Prune=false' }, undefined, undefined],
  [{ 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }, undefined, true],
  [{}, { 'config.kubernetes.io/local-config': 'true' }, undefined],
])('Flux prunes by its own annotations: from %j to %j', (was, is, kept) => {
  const objects = (annotations) => [configMap('a'), ...(annotations ? [configMap('b', { annotations })] : [])];
  const files = gitRepo({ 'render.yaml': fluxRender('app'), 'apps/app/all.yaml': objects(was) });
  files.commit();
  files.write({ 'apps/app/all.yaml': objects(is) });
  const [app] = files.diff('--app', 'render.yaml', ...base).apps;
  expect(app.objects.map((it) => [it.change, it.kept])).toEqual([['pruned', kept]]);
});
