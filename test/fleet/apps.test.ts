import { expect, test } from 'vitest';
import { repositoryKey } from '../../src/source/git/url.ts';
import { config, deployment, object, persona } from '../support/objects.ts';
import { argoApp, fluxRender, gitRepo, gitRepository, outline, settings, URL } from './support.ts';

const twoCpus = (name) =>
  deployment(name, { container: { resources: { requests: { cpu: '2' } } }, strategy: { type: 'Recreate' } });
const crowded = {
  '.presync/quota.yaml': object('presync.dev/v1', 'Quota', 'cpu', {
    spec: { scope: 'namespace', hard: { 'requests.cpu': '3' } },
  }),
  'apps/a/all.yaml': twoCpus('a'),
  'apps/b/all.yaml': twoCpus('b'),
};
const plain = { 'apps/a/all.yaml': settings('a'), 'apps/b/all.yaml': settings('b') };
const names = ({ apps }) => apps.map(({ name }) => name);
const waiver = (fields) => ({ rule: 'persona.*', expires: '2999-01-01', ...fields });

test('apps that fit a quota alone exceed it together, unless they go to different clusters', () => {
  const repo = gitRepo({ ...crowded, 'argocd/apps.yaml': [argoApp('a'), argoApp('b')] });
  const rules = (...args) => repo.report(args).findings.map(({ rule }) => rule);
  expect(rules('apps/a')).toEqual([]);
  expect(rules('--each', 'apps/a', 'apps/b')).toContain('quota.namespace');
  expect(rules('--all')).toContain('quota.namespace');

  const goingTo = (server) => [argoApp('a'), argoApp('b', { destination: { server, namespace: 'shop' } })];
  repo.write({ 'argocd/apps.yaml': goingTo('https://kubernetes.default.svc') });
  expect(rules('--all')).toContain('quota.namespace');
  repo.write({ 'argocd/apps.yaml': goingTo('https://other.example.com') });
  expect(rules('--all')).toEqual([]);
});

test('a broken app does not hide the others, and namesakes are named by path', () => {
  const repo = gitRepo({
    '.presync/persona.yaml': persona({ scaling: { minReplicas: 2 } }),
    'a/prod/all.yaml': 'kind: [',
    'b/prod/all.yaml': deployment('orders'),
    'c/all.yaml': settings('c'),
  });
  const report = repo.report(['--each', 'a/prod', 'b/prod', 'c', 'c/']);
  expect(report.status).toBe(1);
  expect(outline(report.findings)).toEqual(
    expect.arrayContaining(['input.syntax a/prod', 'persona.replicas-below-min b/prod']),
  );
  expect(report.apps.map(({ name, ok }) => [name, ok])).toEqual([
    ['a/prod', false],
    ['b/prod', false],
    ['c', true],
  ]);
});

test('--all lists what bypasses the plugin and what it cannot follow', () => {
  const elsewhere = 'https://bot:s3cr3t-token@git.example.com/other.git';
  const kustomization = (name, kind) =>
    object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: { sourceRef: { kind, name } } });
  const repo = gitRepo({
    ...plain,
    'apps/b/.argocd-source.yaml': 'plugin: {name: other}',
    'argocd/kustomization.yaml': 'resources: [apps.yaml]',
    'argocd/apps.yaml': [
      argoApp('a'),
      argoApp('b'),
      argoApp('raw', { source: { plugin: undefined } }),
      argoApp('chart', { source: { plugin: undefined, chart: 'redis', repoURL: 'https://charts.example.com' } }),
      argoApp('far', { source: { repoURL: elsewhere } }),
      object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', { spec: {} }),
      kustomization('direct', 'GitRepository'),
      kustomization('orphan', 'ExternalArtifact'),
      kustomization('templated', 'ExternalArtifact'),
      fluxRender('templated', { targetNamespace: '${team}' }),
    ],
    'charts/root/Chart.yaml': 'name: root',
    'charts/root/templates/app.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\n{{ include "x" . }}',
  });
  const report = repo.report(['--all']);
  expect([report.status, names(report)]).toEqual([0, ['a']]);
  const about = (rule) => report.findings.filter((it) => it.rule === rule).map((it) => it.app ?? it.source.file);
  expect(about('fleet.bypass')).toEqual(['b', 'raw', 'chart', 'direct', 'orphan']);
  expect(about('fleet.not-followed')).toEqual(['far', 'set', 'templated', 'charts/root/templates/app.yaml']);
  expect(report.findings[0].source.file).toBe('apps/b/.argocd-source.yaml');
  expect(report.stdout).not.toContain('s3cr3t');
});

test('policy can make a bypass an error, and waive it', () => {
  const rules = { 'fleet.bypass': 'error' };
  const repo = gitRepo({
    ...plain,
    '.presync/config.yaml': config({ rules }),
    'argocd/apps.yaml': [argoApp('a'), argoApp('b', { source: { plugin: undefined } })],
  });
  expect(repo.report(['--all']).status).toBe(1);
  repo.write({ '.presync/config.yaml': config({ rules, waivers: [waiver({ rule: 'fleet.bypass', app: 'b' })] }) });
  const report = repo.report(['--all']);
  expect([report.status, outline(report.findings)]).toEqual([0, []]);
});

test('finding no app, a broken definition and a missing path are errors', () => {
  const repo = gitRepo(plain);
  expect(repo.report(['--all'])).toMatchObject({ status: 1, findings: [{ rule: 'fleet.empty' }] });

  repo.write({
    'argocd/apps.yaml': [argoApp('a'), argoApp('gone'), argoApp('up', { source: { path: '../elsewhere' } })],
    'argocd/broken.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: [',
    'flux/render.yaml': fluxRender('b', { allowEmpti: true }),
  });
  expect(outline(repo.report(['--all']).findings).sort()).toEqual([
    'input.invalid b',
    'input.invalid gone',
    'input.outside-root up',
    'input.syntax',
  ]);
});

test('--apps reads a dump from stdin, and --repo follows it into another checkout', () => {
  const other = 'git@git.example.com:pay.git';
  const owned = { ownerReferences: [{ kind: 'ApplicationSet', name: 'set' }] };
  const items = [
    argoApp('a', { metadata: { namespace: 'team', ...owned }, status: { controllerNamespace: 'argocd' } }),
    object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', { metadata: { namespace: 'team' } }),
    argoApp('pay', {
      sources: [{ repoURL: URL, ref: 'values' }, argoApp('pay', { source: { repoURL: other } }).spec.source],
    }),
  ];
  const repo = gitRepo({ ...plain, '../pay/apps/pay/all.yaml': 'kind: [' });
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const report = repo.report(['--apps', '-', '--repo', 'https://git.example.com/pay=../pay'], { input });
  expect(names(report)).toEqual(['team_a', 'pay']);
  expect(report.findings).toMatchObject([{ rule: 'input.syntax', source: { file: '../pay/apps/pay/all.yaml' } }]);
});

test("a Render's source and variables are found in the repository, nearest first", () => {
  const from = (...refs) => ({ postBuild: { substitute: { tag: '1' }, substituteFrom: refs } });
  const variables = { kind: 'ConfigMap', name: 'variables' };
  const repo = gitRepo({
    'apps/a/all.yaml': settings('a', { where: '${region}-${tag}' }),
    'apps/b/all.yaml': settings('b', { where: '${region}' }),
    'apps/script/all.yaml': settings('script', { run: 'echo ${HOME}' }),
    'clusters/east/all.yaml': settings('variables', { region: 'east' }),
    'clusters/west/all.yaml': [
      settings('variables', { region: 'west', tag: '0' }),
      gitRepository('ssh://git@git.example.com/shop'),
    ],
    'clusters/west/a.yaml': fluxRender('a', { targetNamespace: 'web', ...from(variables) }),
    'clusters/west/more.yaml': [fluxRender('b', from({ kind: 'Secret', name: 'absent' })), fluxRender('script')],
  });
  expect(repo.render('--app', 'clusters/west/a.yaml')).toMatchObject([
    { metadata: { namespace: 'web' }, data: { where: 'west-1' } },
  ]);
  expect(outline(repo.report(['--all']).findings)).toEqual(['fleet.not-followed b']);
  const supplied = repo.report(['--all', '--var', 'region=north']);
  expect([outline(supplied.findings), names(supplied)]).toEqual([[], ['a', 'b', 'script']]);
  expect(supplied.apps[0]).toMatchObject({ namespace: 'web', project: 'shop', paths: ['apps/a'] });
});

test('render --app prints the bytes that Argo CD gets, and options win over the definition', () => {
  const parameters = [{ name: 'vars', map: { tag: '1.10' } }];
  const repo = gitRepo({
    'apps/a/all.yaml': settings('a', { tag: '${tag}' }),
    '../apps.yaml': [argoApp('a', { source: { plugin: { name: 'presync', parameters } } }), argoApp('b')],
  });
  const env = {
    ARGOCD_APP_NAME: 'a',
    ARGOCD_APP_NAMESPACE: 'shop',
    ARGOCD_APP_SOURCE_PATH: 'apps/a',
    ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
  };
  const { stdout } = repo.plugin(['render', '--app', '../apps.yaml', '--name', 'a']);
  expect(stdout).toContain('tag: "1.10"');
  expect(stdout).toBe(repo.plugin(['argocd', 'generate'], { cwd: 'apps/a', env }).stdout);
  expect(repo.render('apps/a', '--app', '../apps.yaml', '-n', 'test', '--var', 'tag=2')).toMatchObject([
    { metadata: { namespace: 'test' }, data: { tag: '2' } },
  ]);
});

test('a waiver is unused only if the apps are the whole fleet', () => {
  const repo = gitRepo({ ...plain, '.presync/config.yaml': config({ waivers: [waiver({ app: 'gone' })] }) });
  const isReported = (...args) => repo.report(args).findings.some(({ rule }) => rule === 'policy.waiver-unused');
  expect(isReported('--each', 'apps/a', 'apps/b')).toBe(true);
  expect(isReported('--each', 'apps/a')).toBe(false);
  expect(isReported('apps/a')).toBe(false);

  repo.write({ 'argocd/apps.yaml': [argoApp('a'), argoApp('b')] });
  expect(isReported('--all')).toBe(true);
  expect(isReported('--all', 'argocd')).toBe(false);
  repo.write({ 'argocd/far.yaml': argoApp('far', { source: { repoURL: 'https://git.example.com/far.git' } }) });
  expect(isReported('--all')).toBe(false);
});

test('a waiver for another cluster, or for a rule that was not checked, is not called unused', () => {
  const forProd = { name: 'prod', annotations: { 'presync.dev/for-clusters': 'prod' } };
  const repo = gitRepo({
    '.presync/quota.yaml': crowded['.presync/quota.yaml'],
    '.presync/config.yaml': [
      config({ waivers: [waiver({ rule: 'quota.*' })] }),
      config({ waivers: [waiver()] }, forProd),
    ],
    'apps/a/all.yaml': twoCpus('a'),
  });
  const findingsIn = (cluster) => outline(repo.report(['--each', 'apps/a', '--cluster', cluster]).findings);
  expect([findingsIn('test'), findingsIn('prod')]).toEqual([[], ['policy.waiver-unused']]);
});

test.each([
  [['check', '--each'], /needs the paths/],
  [['check', '--each', '-'], /stdin/],
  [['check', '--each', 'apps/typo'], /does not exist/],
  [['check', '--all', '-n', 'shop'], /cannot be used with/],
  [['check', '--apps', 'absent.yaml'], /does not exist/],
  [['check', '--all', '--repo', `${URL}=absent`], /not a folder/],
  [['render', '--repo', `${URL}=absent`], /not a folder/],
  [['render', '--app', 'apps/a/all.yaml'], /holds no Argo CD Application/],
  [['render', '--app', 'apps.yaml'], /a \(apps\/a\) and b \(apps\/b\)/],
  [['render', '--app', 'apps.yaml', '--name', 'c'], /Choose one app/],
  [['diff'], /--base/],
])('%j is bad usage', (args, message) => {
  const result = gitRepo({ ...plain, 'apps.yaml': [argoApp('a'), argoApp('b')] }).plugin(args);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('the addresses of one repository have one key', () => {
  const spellings = [
    'https://user:token@Git.Example.com/team/shop.git/',
    'git@git.example.com:team/shop.git',
    'ssh://git@git.example.com:2222/team/shop',
  ];
  expect(new Set(spellings.map(repositoryKey))).toEqual(new Set(['git.example.com/team/shop']));
  expect(repositoryKey('git@ssh.dev.azure.com:v3/org/team/shop')).toBe(
    repositoryKey('https://org@dev.azure.com/org/team/_git/shop'),
  );
});

test('a kustomization that patches definitions is no broken definition', () => {
  const patch = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: all}';
  const repo = gitRepo({
    ...plain,
    'cluster/render.yaml': fluxRender('a'),
    'cluster/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      patches: [{ patch }],
    },
  });
  expect(repo.report(['--all'])).toMatchObject({ status: 0, findings: [], apps: [{ name: 'a' }] });
  repo.write({ 'cluster/nameless.yaml': { ...fluxRender('b'), metadata: undefined } });
  expect(outline(repo.report(['--all']).findings)).toEqual(['input.invalid']);
});

test.each(['latin1', 'utf16le'])('definitions saved as %s are an error, and other such files are not', (encoding) => {
  const saved = (value) => Buffer.from(`# caf\u00e9\n${JSON.stringify(value)}`, encoding);
  const repo = gitRepo({
    ...plain,
    'argocd/a.yaml': argoApp('a'),
    'argocd/b.yaml': saved(argoApp('b')),
    'data.json': saved({}),
  });
  expect(repo.report(['--all']).findings).toMatchObject([{ rule: 'input.syntax', source: { file: 'argocd/b.yaml' } }]);
});

test('a repository that git refuses to read is not taken for one without remotes', () => {
  const repo = gitRepo({ ...plain, 'argocd/a.yaml': argoApp('a') });
  repo.write({ '.git/config': '[broken' });
  expect(repo.plugin(['check', '--all'])).toMatchObject({ status: 3, stderr: expect.stringContaining('bad config') });
});

test('the text report does not quote a token in a repoURL', () => {
  const far = argoApp('b', { source: { repoURL: 'https://ci:gl-a1b2c3@git.example.com/far.git' } });
  const { stdout } = gitRepo({ ...plain, 'argocd/apps.yaml': [argoApp('a'), far] }).plugin(['check', '--all']);
  expect(stdout).toContain('git.example.com/far.git');
  expect(stdout).not.toContain('a1b2c3');
});
