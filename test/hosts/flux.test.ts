// The controller between the real source-controller and kustomize-controller, under the shipped admission policy.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { configWith, POLICY } from '../flux/fixtures.ts';
import { eventually, freePort } from '../support/cluster.ts';
import { PROJECT, parseStream, readyOf, run, startFlux, writeFiles } from '../support/flux.ts';
import { chart, helmRelease } from '../support/helm.ts';
import { application, configMap, object, persona } from '../support/objects.ts';
import { plugin } from '../support/repo.ts';
import { chartRoutes } from '../support/servers.ts';
import { hostProgram, SERVICE_MONITORS, startSite } from './support.ts';

const read = (path) => readFileSync(join(PROJECT, 'flux', path), 'utf8');
const address = async () => `127.0.0.1:${await freePort()}`;
const valued = (name, value) => ({ ...configMap(name), data: { value } });
let flux;
let site;
let controller;

beforeAll(async () => {
  const programs = ['source-controller', 'kustomize-controller'].map(hostProgram);
  [flux, site] = await Promise.all([startFlux({ policyFiles: POLICY }), startSite()]);
  flux.cluster.apply(SERVICE_MONITORS);
  const storage = await address();
  const patches = ['feature-gate.yaml', 'short-retries.yaml'].flatMap((file) => parse(read(file)));
  const flags = [
    ['--storage-path=.', `--storage-addr=${storage}`, `--storage-adv-addr=${storage}`],
    patches.map(({ value }) => value),
  ];
  for (const [at, program] of programs.entries()) {
    const listening = [`--metrics-addr=${await address()}`, `--health-addr=${await address()}`];
    const env = { KUBECONFIG: flux.cluster.kubeconfig, RUNTIME_NAMESPACE: 'flux-system' };
    site.start(['source', 'kustomize'][at], [program, ...listening, ...flags[at]], env);
  }
  flux.cluster.apply(read('admission-policy.yaml'));
  flux.cluster.apply(parseStream(read('example/sync.yaml')).filter(({ metadata }) => metadata.name === 'flux'));
  flux.cluster.kubectl(['label', 'namespace', 'shop', 'presync.dev/enforce=true']);
  site.commit({ 'README.md': 'Shop' });
  const spec = { url: site.repository, ref: { branch: 'main' }, interval: '2s' };
  await flux.put('gitrepositories', 'shop', { kind: 'GitRepository', spec });
  controller = await (await flux.controller()).start();
});
afterAll(async () => {
  await site?.stop();
  await flux?.stop();
});

async function addApp(name, render = {}, kustomization = {}) {
  await flux.putRender(name, { sourceRef: { kind: 'GitRepository', name: 'shop' }, path: name, ...render });
  await flux.putKustomization(name, { serviceAccountName: 'flux', ...kustomization });
}

const at = (name, reason, commit) =>
  flux.settled(name, reason, (status) => status.lastAttemptedRevision?.endsWith(commit));
const deployed = async (name) =>
  (await flux.cluster.api('GET', `/apis/apps/v1/namespaces/shop/deployments/${name}`)).body;
const imageOf = async (name) => (await deployed(name)).spec.template.spec.containers[0].image;
const liveValue = async (name) => (await flux.get('configmaps', name))?.data.value;
const becomes = (probe, value) => eventually(async () => (await probe()) === value, { what: value });
const wake = (name) =>
  flux.patch('kustomizations', name, {
    metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': `${Date.now()}` } },
  });

test('a good commit is applied, a bad one changes and prunes nothing, and its fix is applied', async () => {
  site.commit({ 'orders/app.yaml': application(), 'orders/more.yaml': valued('more', 'kept') });
  await addApp('orders');
  await becomes(() => imageOf('orders'), 'example.com/orders:1.0');

  const bad = site.commit({
    'orders/app.yaml': application({ image: 'example.com/orders:2.0', port: 8081 }),
    'orders/more.yaml': '',
  });
  await at('orders', 'Rejected', bad);
  const token = (await wake('orders')).metadata.annotations['reconcile.fluxcd.io/requestedAt'];
  await becomes(async () => (await flux.get('kustomizations', 'orders')).status.lastHandledReconcileAt, token);
  expect([await imageOf('orders'), await liveValue('more')]).toEqual(['example.com/orders:1.0', 'kept']);
  const events = () =>
    run('flux', 'events', '--kubeconfig', flux.cluster.kubeconfig, '-n', 'shop', '--for', 'Kustomization/orders');
  await eventually(() => events().includes('application.reserved-port'));

  site.commit({ 'orders/app.yaml': application({ image: 'example.com/orders:2.0' }) });
  await becomes(() => imageOf('orders'), 'example.com/orders:2.0');
  await becomes(() => liveValue('more'), undefined);
});

test('a change of policy arrives by itself', async () => {
  writeFiles(flux.policy, { 'persona.json': JSON.stringify(persona({ scaling: { minReplicas: 3 } })) });
  expect(readyOf(await flux.settled('orders', 'Rejected')).message).toContain('persona.replicas-below-min');
  writeFiles(flux.policy, { 'persona.json': JSON.stringify(persona()) });
  await flux.settled('orders');
});

test('a chart is rendered and applied', async () => {
  site.commit(chart('web'));
  await addApp('web', { helm: { values: { image: 'example.com/web:7' } } });
  await becomes(() => imageOf('web'), 'example.com/web:7');
});

test("a HelmRelease is judged by source-controller's artifact of its chart", async () => {
  const folder = writeFiles(join(site.folder, 'charts'), chart('web'));
  const { version } = parse(readFileSync(join(folder, 'web/Chart.yaml'), 'utf8'));
  Object.assign(
    site.files,
    chartRoutes({ [version]: create({ cwd: folder, gzip: true, sync: true }, ['web']).read() }),
  );
  site.files['/index.yaml'] = site.files['/index.yaml'].replace('"version"', '"name":"web","version"');
  const spec = { ...helmRelease().spec.chart.spec, version };
  await flux.put('helmrepositories', 'charts', { kind: 'HelmRepository', spec: { url: site.url, interval: '1h' } });
  const quota = object('presync.dev/v1', 'Quota', 'pods', { spec: { scope: 'app', hard: { pods: 10 } } });
  writeFiles(flux.policy, { 'quota.json': JSON.stringify(quota), 'config.yaml': configWith({ require: ['quota.*'] }) });
  site.commit({ 'release/web.yaml': helmRelease({ chart: { spec }, values: { replicas: 50 } }) });
  await addApp('release');
  const says = (text) => flux.settled('release', 'Rejected', (status) => readyOf({ status }).message.includes(text));
  await says('policy.unchecked');
  // helm-controller's part.
  await flux.put('helmcharts', 'shop-web', { kind: 'HelmChart', spec: { ...spec, interval: '1h' } });
  await says('requested 50');
  site.commit({ 'release/web.yaml': helmRelease({ chart: { spec }, values: { replicas: 2 } }) });
  await eventually(() => flux.cluster.kubectl(['get', 'helmrelease', 'web', '-n=shop']));
  writeFiles(flux.policy, POLICY);
});

test('an app waits for its dependency to be published, applied and healthy', async () => {
  site.commit({ 'db/a.yaml': valued('db', 'v1'), 'front/a.yaml': valued('front', 'v1') });
  await addApp('db', {}, { wait: true });
  await addApp('front', { dependsOn: [{ name: 'db' }] });
  await becomes(() => liveValue('front'), 'v1');

  const rejected = site.commit({ 'db/a.yaml': 'kind: [', 'front/a.yaml': valued('front', 'v2') });
  await at('db', 'Rejected', rejected);
  await at('front', 'DependencyNotReady', rejected);
  const claim = object('v1', 'PersistentVolumeClaim', 'db', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
  const unhealthy = site.commit({ 'db/a.yaml': valued('db', 'v2'), 'db/claim.yaml': claim });
  await becomes(() => liveValue('db'), 'v2');
  await at('front', 'DependencyNotReady', unhealthy);
  expect(await liveValue('front')).toBe('v1');
  flux.cluster.kubectl([
    'patch',
    'pvc',
    'db',
    '-n=shop',
    '--subresource=status',
    '--type=merge',
    '-p={"status":{"phase":"Bound"}}',
  ]);
  await becomes(() => liveValue('front'), 'v2');
});

test('Flux fills the variables of an encrypted Secret, and of nothing else', async () => {
  const key = run('age-keygen');
  await flux.put('secrets', 'sops', { kind: 'Secret', stringData: { 'age.agekey': key } });
  const plain = writeFiles(join(site.folder, 'plain'), {
    'db.yaml': stringify(object('v1', 'Secret', 'db', { stringData: { url: 'db.${domain}' } })),
  });
  const encrypt = [
    '--encrypt',
    '--age',
    /age1\w+/.exec(key)[0],
    '--encrypted-regex',
    '^stringData$',
    join(plain, 'db.yaml'),
  ];
  site.commit({
    'secret/db.yaml': execFileSync('sops', encrypt, { encoding: 'utf8' }),
    'secret/a.yaml': valued('script', 'echo ${domain}'),
  });
  const decryption = { provider: 'sops', secretRef: { name: 'sops' } };
  await addApp('secret', {}, { decryption, path: './sealed', postBuild: { substitute: { domain: 'example.com' } } });
  await becomes(async () => atob((await flux.get('secrets', 'db')).data.url), 'db.example.com');
  await becomes(() => liveValue('script'), 'echo ${domain}');
});

test('in an outage a Kustomization gives up soon, and afterwards it is woken', async () => {
  const reason = async () => readyOf(await flux.get('kustomizations', 'web')).reason;
  await controller.stop();
  await wake('web');
  // Flux's default would take 215 seconds, and its next try is ten minutes away.
  await becomes(reason, 'ArtifactFailed');
  await controller.start();
  await becomes(reason, 'ReconciliationSucceeded');
});

test('migrate moves a running Kustomization, and a revert moves it back, with the same objects throughout', async () => {
  flux.cluster.kubectl(['label', 'namespace', 'shop', 'presync.dev/enforce-']);
  site.commit({
    'old/value.yaml': { ...valued('value', '${region}'), metadata: { name: 'value', namespace: 'other' } },
  });
  const build = {
    path: './old',
    targetNamespace: 'shop',
    namePrefix: 'old-',
    postBuild: { substitute: { region: 'north' } },
  };
  const spec = {
    interval: '10m',
    prune: true,
    serviceAccountName: 'flux',
    sourceRef: { kind: 'GitRepository', name: 'shop' },
    ...build,
  };
  const before = stringify(object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'old', { spec }));
  const file = join(writeFiles(join(site.folder, 'definitions'), { 'old.yaml': before }), 'old.yaml');
  const after = plugin(['migrate', '--app', file], { cwd: join(site.folder, 'shop.git') });
  expect(after.status, after.stderr).toBe(0);

  const seen = [];
  for (const definitions of [before, after.stdout, before]) {
    // The admission policy lets go of the namespace a moment after its label does.
    await eventually(() => [flux.cluster.apply(definitions)]);
    await eventually(async () => {
      const live = await flux.get('kustomizations', 'old');
      return live.status.observedGeneration === live.metadata.generation && readyOf(live).status === 'True';
    });
    const { metadata, data } = await flux.get('configmaps', 'old-value');
    seen.push([metadata.uid, data.value, (await flux.get('kustomizations', 'old')).spec.sourceRef.kind]);
  }
  expect(seen).toEqual(
    ['GitRepository', 'ExternalArtifact', 'GitRepository'].map((kind) => [seen[0][0], 'north', kind]),
  );
});
