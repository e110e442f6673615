// The resident sidecar, as the parent of the real argocd-cmp-server, behind Argo CD's repo-server and controller.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { eventually, freePort, startCluster } from '../support/cluster.ts';
import { writeFiles } from '../support/flux.ts';
import { chart } from '../support/helm.ts';
import { application, config, configMap, object, persona } from '../support/objects.ts';
import { openCrd } from '../support/open-crd.ts';
import { cli, plugin, projectRoot } from '../support/repo.ts';
import { client } from '../support/sidecar.ts';
import { hostProgram, SERVICE_MONITORS, startSite } from './support.ts';

const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
const inArgo = (apiVersion, kind, name, fields) =>
  object(apiVersion, kind, name, {
    ...fields,
    metadata: { namespace: 'argocd', labels: { 'app.kubernetes.io/part-of': 'argocd' } },
  });
let cluster;
let site;
let policy;
let sidecar;
let metrics;
let plugins;

async function install() {
  for (const namespace of ['argocd', 'shop']) await cluster.createNamespace(namespace);
  cluster.apply(SERVICE_MONITORS);
  const kinds = ['Application', 'AppProject', 'ApplicationSet'];
  cluster.apply(kinds.map((kind) => openCrd('argoproj.io', 'v1alpha1', kind, `${kind.toLowerCase()}s`)));
  cluster.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  const spec = { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] };
  cluster.apply([
    inArgo('v1', 'ConfigMap', 'argocd-cm', { data: parse(read('argocd/argocd-cm.yaml')).data }),
    inArgo('v1', 'Secret', 'argocd-secret', { stringData: { 'server.secretkey': 'test' } }),
    inArgo('argoproj.io/v1alpha1', 'AppProject', 'shop', { spec }),
  ]);
  cluster.apply(read('argocd/admission-policy.yaml'));
}

beforeAll(async () => {
  const argocd = hostProgram('argocd');
  // Argo CD prunes in the foreground, which the garbage collector completes.
  [cluster, site] = await Promise.all([startCluster({ controllers: ['garbagecollector'] }), startSite()]);
  await install();
  const ports = [];
  while (ports.length < 6) ports.push(await freePort());
  const [redis, repoServer, ours, unused, ...monitoring] = ports;
  const bin = join(site.folder, 'bin');
  plugins = join(site.folder, 'plugins');
  for (const folder of [bin, plugins]) mkdirSync(folder);
  symlinkSync(cli, join(bin, 'plugin'));
  symlinkSync(client, join(bin, 'plugin-generate'));
  // The repo-server needs this script of Argo CD's image, which prints nothing for a commit without a signature.
  writeFileSync(join(bin, 'git-verify-wrapper.sh'), '#!/bin/sh\n', { mode: 0o755 });
  policy = writeFiles(join(site.folder, 'policy'), {
    'config.json': JSON.stringify(config({ application: { azure: false } })),
  });
  metrics = async () => (await fetch(`http://127.0.0.1:${ours}/metrics`)).text();
  const as = (name, more) => ({
    ARGOCD_BINARY_NAME: `argocd-${name}`,
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_PLUGINSOCKFILEPATH: plugins,
    ARGOCD_ASK_PASS_SOCK: join(site.folder, 'ask-pass.sock'),
    ARGOCD_RECONCILIATION_TIMEOUT: '3s',
    PATH: bin + delimiter + process.env.PATH,
    KUBECONFIG: cluster.kubeconfig,
    ...more,
  });

  site.start('redis', ['redis-server', '--bind', '127.0.0.1', '--port', redis, '--save', '']);
  sidecar = site.start(
    'sidecar',
    [cli, 'argocd', 'serve', `--metrics-addr=127.0.0.1:${ours}`, '--', argocd, `--config-dir-path=${projectRoot}`],
    as('cmp-server', {
      PRESYNC_POLICY: policy,
      PRESYNC_SOCKET: join(site.folder, 'presync.sock'),
    }),
  );
  await eventually(() => existsSync(join(plugins, 'presync.sock')));
  const listening = [
    '--address=127.0.0.1',
    `--port=${repoServer}`,
    '--metrics-address=127.0.0.1',
    `--metrics-port=${monitoring[0]}`,
  ];
  site.start(
    'repo-server',
    [argocd, ...listening, `--redis=127.0.0.1:${redis}`, '--disable-tls', '--client-ca-path='],
    // The variable that argocd/cmd-params-cm.yaml sets to an hour.
    as('repo-server', { ARGOCD_REPO_CACHE_EXPIRATION: '20s' }),
  );
  await eventually(async () => (await fetch(`http://127.0.0.1:${monitoring[0]}/healthz`)).ok);
  const peers = [
    `--redis=127.0.0.1:${redis}`,
    `--repo-server=127.0.0.1:${repoServer}`,
    `--commit-server=127.0.0.1:${unused}`,
  ];
  const timing = ['--app-resync=3', '--app-resync-jitter=0', '--repo-error-grace-period-seconds=0'];
  site.start(
    'controller',
    [argocd, '--namespace=argocd', '--repo-server-plaintext', `--metrics-port=${monitoring[1]}`, ...peers, ...timing],
    as('application-controller'),
  );
});
afterAll(async () => {
  await site?.stop();
  await cluster?.stop();
});

function addApp(name, parameters) {
  const source = {
    repoURL: site.repository,
    targetRevision: 'main',
    path: name,
    plugin: { name: 'presync', parameters },
  };
  const { spec } = parse(read('argocd/examples/application.yaml'));
  cluster.apply(inArgo('argoproj.io/v1alpha1', 'Application', name, { spec: { ...spec, source } }));
}

const get = async (path) => (await cluster.api('GET', path)).body;
const imageOf = async (name) =>
  (await get(`/apis/apps/v1/namespaces/shop/deployments/${name}`)).spec.template.spec.containers[0].image;
const hasMore = async () => (await get('/api/v1/namespaces/shop/configmaps/more')).kind === 'ConfigMap';

function until(name, holds) {
  const probe = async () => {
    const { status } = await get(`/apis/argoproj.io/v1alpha1/namespaces/argocd/applications/${name}`);
    if (holds(status)) return status;
    throw new Error(JSON.stringify(status));
  };
  return eventually(probe, { what: name, timeout: 240_000 });
}

const synced = (name, commit) => until(name, ({ sync }) => sync.status === 'Synced' && sync.revision === commit);
const refused = (name, text) =>
  until(name, ({ conditions }) =>
    conditions.some(({ type, message }) => type === 'ComparisonError' && message.includes(text)),
  );

test('a good commit is synced, a bad one changes and prunes nothing, and its fix is synced', async () => {
  const good = site.commit({ 'orders/app.yaml': application(), 'orders/more.yaml': configMap('more') });
  addApp('orders');
  await synced('orders', good);

  site.commit({
    'orders/app.yaml': application({ image: 'example.com/orders:2.0', port: 8081 }),
    'orders/more.yaml': '',
  });
  const { conditions } = await refused('orders', 'application.reserved-port at orders/app.yaml');
  expect(conditions[0].message).toMatch(/plugin render orders -n shop .* --api-versions \S*apps\/v1/);
  expect([await imageOf('orders'), await hasMore()]).toEqual(['example.com/orders:1.0', true]);
  expect(await metrics()).toContain('presync_app_passed{app="orders",project="shop"} 0');

  await synced('orders', site.commit({ 'orders/app.yaml': application({ image: 'example.com/orders:2.0' }) }));
  expect([await imageOf('orders'), await hasMore()]).toEqual(['example.com/orders:2.0', false]);
});

test('a chart is synced with its parameters', async () => {
  const commit = site.commit(chart('web'));
  addApp('web', [{ name: 'helm-parameters', map: { image: 'example.com/web:7' } }]);
  await synced('web', commit);
  expect(await imageOf('web')).toBe('example.com/web:7');
});

test('a change of policy arrives with no commit and no refresh', async () => {
  await until('orders', ({ sync }) => sync.status === 'Synced');
  writeFiles(policy, { 'persona.json': JSON.stringify(persona({ scaling: { minReplicas: 3 } })) });
  await refused('orders', 'persona.replicas-below-min');
});

test('migrate moves a running chart behind the plugin, and its Deployment does not change', async () => {
  cluster.kubectl(['delete', 'validatingadmissionpolicybinding', 'presync-applications']);
  const commit = site.commit(chart('old'));
  const helm = { releaseName: 'blue', valuesObject: { image: 'example.com/web:8' } };
  const source = { repoURL: site.repository, targetRevision: 'main', path: 'old', helm };
  const { spec } = parse(read('argocd/examples/application.yaml'));
  const before = JSON.stringify(inArgo('argoproj.io/v1alpha1', 'Application', 'old', { spec: { ...spec, source } }));
  const file = join(writeFiles(join(site.folder, 'definitions'), { 'old.yaml': before }), 'old.yaml');
  const cwd = join(site.folder, 'shop.git');
  const after = plugin(['migrate', '--app', file, '--repo', `${site.repository}=.`], { cwd });
  expect(after.status, after.stderr).toBe(0);

  const seen = [];
  for (const [definition, type] of [
    [before, 'Helm'],
    [after.stdout, 'Plugin'],
  ]) {
    await eventually(() => [cluster.apply(definition)]);
    await until(
      'old',
      ({ sourceType, sync }) => sourceType === type && sync.status === 'Synced' && sync.revision === commit,
    );
    const { metadata } = await get('/apis/apps/v1/namespaces/shop/deployments/blue');
    seen.push([metadata.uid, metadata.generation, await imageOf('blue')]);
  }
  expect(seen).toEqual(Array(2).fill([seen[0][0], 1, 'example.com/web:8']));
});

test('the sidecar stops cleanly, and then no app is synced unchecked', async () => {
  expect([await sidecar.stop(), existsSync(join(plugins, 'presync.sock'))]).toEqual([0, false]);
  site.commit({ 'web/templates/more.yaml': configMap('more') });
  await refused('web', 'plugin');
  expect(await hasMore()).toBe(false);
});
