import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { eventually, startCluster } from '../support/cluster.ts';
import { config, object, persona } from '../support/objects.ts';
import { openCrd } from '../support/open-crd.ts';
import { projectRoot, repo } from '../support/repo.ts';

const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
let cluster;

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace('argocd', { 'pod-security.kubernetes.io/enforce': 'restricted' });
});
afterAll(() => cluster?.stop());

/** Builds the two kustomizations of docs/argocd.md, with a stand-in for the install that they download. */
function install() {
  const page = readFileSync(join(projectRoot, 'docs/argocd.md'), 'utf8');
  const documented = [...page.matchAll(/```yaml\n# (\S*kustomization\.yaml)\n(.*?)```/gs)];
  const files = repo({
    ...Object.fromEntries(
      documented.map(([, path, text]) => [path, text.replace(/https:\S+install\.yaml/, 'install.yaml')]),
    ),
    'base/install.yaml': readFileSync(join(import.meta.dirname, 'fixtures/argocd-install.yaml')),
    'policy/config.yaml': config({ application: { azure: false } }),
    'policy/personas.yaml': '',
  });
  cpSync(join(projectRoot, 'argocd'), files.path('base/presync'), { recursive: true });
  const stream = execFileSync('kustomize', ['build', files.root], { encoding: 'utf8' });
  const objects = parseAllDocuments(stream).map((document) => document.toJS());
  return { files, stream, named: (name) => objects.find(({ metadata }) => metadata.name === name) };
}

test('the component adds a sidecar that a restricted namespace admits, and the policy that it reads', async () => {
  const { files, stream, named } = install();
  const { template } = named('argocd-repo-server').spec;
  expect(template.spec.containers.map(({ image }) => image)).toEqual(['argocd', 'registry.example.com/presync:0.2.0']);
  expect(named('argocd-cm').data).toMatchObject({ 'admin.enabled': 'false' });
  expect(named('argocd-cmd-params-cm').data).toEqual({ 'reposerver.repo.cache.expiration': '1h' });

  files.write({ 'map.yaml': named('presync-policy') });
  const digestOf = (policy) =>
    JSON.parse(files.plugin(['policy', 'check', policy, '--format', 'json']).stdout).policy.digest;
  expect(digestOf('map.yaml')).toBe(digestOf('policy'));
  expect(files.plugin(['policy', 'check', 'base/presync/policy']).status).toBe(0);

  cluster.kubectl(['apply', '--validate=strict', '-f', '-'], stream);
  const pod = { metadata: { name: 'probe' }, spec: template.spec };
  expect((await cluster.api('POST', '/api/v1/namespaces/argocd/pods?dryRun=All', pod)).status).toBe(201);
});

test("the values for Argo CD's chart say what the component says", () => {
  const { configs, repoServer } = parse(read('argocd/helm-values.yaml'));
  const { containers, volumes } = parse(read('argocd/repo-server.yaml')).spec.template.spec;
  expect([repoServer.extraContainers, repoServer.volumes]).toEqual([containers.slice(1), volumes]);
  expect(configs).toEqual({
    cm: parse(read('argocd/argocd-cm.yaml')).data,
    params: parse(read('argocd/cmd-params-cm.yaml')).data,
  });
});

test.each([
  ['argocd', { resources: ['install.yaml'], components: ['argocd', 'argocd/large-policy'] }],
  ['flux-system', { resources: ['flux'], components: ['flux/large-policy'] }],
])('in %s, a policy too large for one ConfigMap is mounted whole from two', async (namespace, base) => {
  const half = (from) =>
    Array.from({ length: 600 }, (_, at) =>
      persona({ name: `app-${from + at}` }, { name: `app-${from + at}`, annotations: { note: 'x'.repeat(900) } }),
    );
  const generated = (name, files, behavior) => ({ name, files, behavior, options: { disableNameSuffixHash: true } });
  const files = repo({
    'policy/a.yaml': [config({}), ...half(0)],
    'policy/b.yaml': half(600),
    'base/install.yaml': read('test/e2e/fixtures/argocd-install.yaml'),
    'base/kustomization.yaml': base,
    'kustomization.yaml': {
      namespace,
      resources: ['base'],
      configMapGenerator: [
        generated('presync-policy', ['policy/a.yaml'], namespace === 'argocd' ? 'replace' : 'create'),
        generated('presync-policy-2', ['policy/b.yaml']),
      ],
    },
  });
  for (const shipped of ['argocd', 'flux'])
    cpSync(join(projectRoot, shipped), files.path(`base/${shipped}`), { recursive: true });
  const check = (folder) => JSON.parse(files.plugin(['policy', 'check', folder, '--format', 'json']).stdout);
  const whole = check('policy');
  expect(whole.findings).toMatchObject([{ rule: 'policy.size', severity: 'warning' }]);
  await cluster.createNamespace(namespace);
  const asOne = ['create', 'configmap', 'whole', '-n', namespace, `--from-file=${files.path('policy')}`];
  expect(cluster.tryKubectl(asOne).stderr).toContain('1048576');

  cluster.kubectl(['apply', '--server-side', '--force-conflicts', '-k', files.root]);
  const get = (...what) => JSON.parse(cluster.kubectl(['get', ...what, '-n', namespace, '-o=json']));
  const { volumes, containers } = get('deployments').items[0].spec.template.spec;
  const mount = containers.at(-1).volumeMounts.find(({ mountPath }) => mountPath === '/etc/presync/policy');
  for (const { configMap } of volumes.find(({ name }) => name === mount.name).projected.sources) {
    for (const [name, text] of Object.entries(get('configmap', configMap.name).data))
      files.write({ [`mounted/${name}`]: text });
  }
  expect(check('mounted').policy.digest).toBe(whole.policy.digest);
  expect(check('policy/a.yaml').findings).toEqual([]);
});

test('the admission policy requires the plugin of every source that renders', async () => {
  const plain = { repoURL: 'https://git.example.com/shop', path: 'app' };
  const guarded = { ...plain, plugin: { name: 'presync' } };
  const lender = { repoURL: plain.repoURL, ref: 'values' };
  const app = (fields, name = 'a') =>
    object('argoproj.io/v1alpha1', 'Application', name, { metadata: { namespace: 'argocd' }, ...fields });
  const path = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications';
  const admits = async (fields) => (await cluster.api('POST', `${path}?dryRun=All`, app(fields))).status === 201;
  cluster.apply(openCrd('argoproj.io', 'v1alpha1', 'Application', 'applications'));
  await eventually(() => cluster.apply(app({ spec: { source: plain } }, 'older')));
  cluster.apply(read('argocd/admission-policy.yaml'));
  await eventually(async () => !(await admits({ spec: { source: plain } })));

  const syncing = (sync) => ({ spec: { source: guarded }, operation: { sync } });
  const cases = [
    [true, parse(read('argocd/examples/application.yaml'))],
    [true, { spec: { sources: [guarded, lender] } }],
    [true, syncing({ revision: 'main', source: guarded })],
    [false, { spec: { source: { ...plain, plugin: { name: 'other' } } } }],
    [false, { spec: { source: lender } }],
    [false, { spec: { sources: [guarded, { ...lender, path: '.' }] } }],
    [false, { spec: { sources: [guarded, { ...lender, chart: 'web' }] } }],
    [false, { spec: { sourceHydrator: { drySource: plain } } }],
    [false, syncing({ source: plain })],
    [false, syncing({ sources: [plain] })],
    [false, syncing({ manifests: ['{}'] })],
  ];
  for (const [expected, fields] of cases) expect([fields, await admits(fields)]).toEqual([fields, expected]);
  const edit = async (patch) =>
    (await cluster.api('PATCH', `${path}/older`, patch, 'application/merge-patch+json')).status;
  expect([await edit({ status: { sync: {} } }), await edit({ spec: { source: { path: 'other' } } })]).toEqual([
    200, 422,
  ]);
});

test.each([
  ['no status', 'nil', 'Progressing'],
  ['ready', '{conditions = {{type = "Ready", status = "True", observedGeneration = 2}}}', 'Healthy'],
  [
    'ready for an older spec',
    '{conditions = {{type = "Ready", status = "True", observedGeneration = 1}}}',
    'Progressing',
  ],
  ['retrying', '{conditions = {{type = "Ready", status = "False", severity = "Warning"}}}', 'Progressing'],
  ['given up', '{conditions = {{type = "Ready", status = "False", severity = "Error"}}}', 'Degraded'],
])('the health of an Azure object that is %s', (_, status, expected) => {
  const scripts = Object.entries(install().named('argocd-cm').data).filter(([key]) => key.includes('.health.'));
  const healths = scripts.map(([, script]) => {
    const input = `obj = {metadata = {generation = 2}, status = ${status}}\nio.write((function()\n${script}\nend)().status)`;
    return execFileSync('lua5.1', ['-'], { input, encoding: 'utf8' });
  });
  expect(healths).toEqual([expected, expected]);
});
