// What the controller makes of the cluster around a Render. The tests write the statuses of Flux's own kinds.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKEN, configWith, settings } from '../flux/fixtures.ts';
import { eventually } from '../support/cluster.ts';
import { readyOf, startFlux, writeFiles } from '../support/flux.ts';
import { CHARTS, chart, helmRelease, helmRepository, packedChart } from '../support/helm.ts';
import { configMap, object } from '../support/objects.ts';
import { chartRoutes, serve } from '../support/servers.ts';

const QUOTA = object('presync.dev/v1', 'Quota', 'pods', {
  spec: { scope: 'namespace', namespaces: ['shop'], hard: { pods: 10 } },
});
let flux;
let controller;

beforeAll(async () => {
  flux = await startFlux({ policyFiles: { 'config.yaml': configWith(), 'quota.json': JSON.stringify(QUOTA) } });
  controller = await (await flux.controller()).start();
});
afterAll(() => flux?.stop());

const filesOf = (...objects) => Object.fromEntries(objects.map((it, at) => [`${at}.json`, JSON.stringify(it)]));
const says = async (name, reason, text) =>
  (await flux.settled(name, reason, (status) => readyOf({ status }).message.includes(text))).status;

async function setReady(name, status, reason, more = {}) {
  const { metadata } = await flux.get('kustomizations', name);
  const conditions = [{ type: 'Ready', status, reason, message: '', lastTransitionTime: new Date().toISOString() }];
  await flux.patch('kustomizations', `shop/${name}/status`, {
    status: { observedGeneration: metadata.generation, conditions, ...more },
  });
}

async function apply(name) {
  const { artifact } = (await flux.get('renders', name)).status;
  await setReady(name, 'True', 'ReconciliationSucceeded', { lastAppliedRevision: artifact.revision });
}

describe('dependsOn', () => {
  const under = (folder, files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const commit = (apps) => flux.commit('all', Object.fromEntries(Object.entries(apps).flatMap((app) => under(...app))));
  const put = (name, ...names) =>
    flux.putRender(name, {
      sourceRef: { kind: 'GitRepository', name: 'all' },
      path: name,
      dependsOn: names.map((it) => ({ name: it })),
    });
  const published = async (name) => (await flux.build(name))[0].data.value;
  const waits = (name, text) => says(name, 'DependencyNotReady', text);

  test('a first revision waits for each step of its dependency', async () => {
    await commit({ db: settings('v1'), api: settings('v1'), web: settings('v1') });
    await put('api', 'db');
    await waits('api', 'no Render or Kustomization shop/db exists');
    await put('db');
    await waits('api', 'no Kustomization applies the ExternalArtifact shop/db');
    await flux.putKustomization('db');
    await waits('api', 'Kustomization shop/db has not applied its new output');
    await setReady('db', 'False', 'HealthCheckFailed');
    expect((await waits('api', 'is not Ready (HealthCheckFailed)')).artifact).toBeUndefined();
    await apply('db');
    await flux.settled('api');
    await Promise.all([flux.putKustomization('api'), put('web', 'api')]);
    await apply('api');
    await flux.settled('web');
    expect(flux.peers.notifications.map(({ severity }) => severity)).not.toContain('error');
  });

  test('a rejection holds the whole chain, even past an app that the commit leaves alone', async () => {
    await commit({ db: BROKEN, api: settings('v1'), web: settings('v2') });
    await waits('api', 'Render shop/db is not Ready (Rejected)');
    await waits('web', 'Render shop/api is not Ready (DependencyNotReady)');
    expect(await published('web')).toBe('v1');
    const about = ['get', 'events', '-n=shop', '--field-selector=involvedObject.kind=Kustomization,reason=Rejected'];
    await eventually(() => flux.cluster.kubectl(about).includes('kustomization/db'));

    await commit({ db: settings('v3'), api: settings('v1'), web: settings('v3') });
    await waits('api', 'Kustomization shop/db has not applied its new output');
    expect(await published('web')).toBe('v1');
    await apply('db');
    await flux.settled('web');
    expect(await published('web')).toBe('v3');
  });

  test('a Kustomization that has not moved to a Render is waited for as Flux would', async () => {
    const { revision } = (await flux.get('gitrepositories', 'all')).status.artifact;
    await flux.putKustomization('crds', { sourceRef: { kind: 'GitRepository', name: 'all' } });
    await setReady('crds', 'True', 'ReconciliationSucceeded', { lastAppliedRevision: 'main@sha1:older' });
    await flux.putRender('late', {
      sourceRef: { kind: 'GitRepository', name: 'all' },
      path: 'web',
      dependsOn: [{ name: 'crds' }],
    });
    await waits('late', 'Kustomization shop/crds has not applied this revision');
    await setReady('crds', 'True', 'ReconciliationSucceeded', { lastAppliedRevision: revision });
    await flux.settled('late');
  });

  test('a cycle is named on each of its Renders, until a link goes', async () => {
    await put('db', 'web');
    await says('db', 'DependencyCycle', 'shop/db -> shop/web -> shop/api -> shop/db');
    await says('api', 'DependencyCycle', 'shop/api -> shop/db -> shop/web -> shop/api');
    await put('db');
    for (const name of ['db', 'api', 'web']) await flux.settled(name);
  });
});

describe('its Kustomization', () => {
  test('shows on the Render for as long as it would change what was checked', async () => {
    await flux.commit('moved', settings('one'));
    await flux.putRender('moved');
    await flux.putKustomization('moved', { targetNamespace: 'prod', images: [{ name: 'a', newTag: '2' }] });
    await says('moved', 'Succeeded', 'changes the objects after they were checked, with targetNamespace and images');
    expect(await controller.metrics()).toContain(
      'presync_findings{app="moved",project="shop",rule="fleet.bypass",severity="warning"} 1',
    );
    await flux.putKustomization('moved', { dependsOn: [{ name: 'db' }] });
    const { conditions } = await says('moved', 'Succeeded', 'does not order commits');
    expect(conditions[0].message).not.toContain('fleet.bypass');
  });

  test('can substitute in an encrypted Secret, and in nothing else', async () => {
    const stringData = { url: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]' };
    const secret = object('v1', 'Secret', 'db', { stringData, sops: { mac: stringData.url, version: '3.9.0' } });
    await flux.commit('secret', filesOf(secret, { ...configMap('script'), data: { run: 'echo ${domain}' } }));
    await flux.putRender('secret');
    const postBuild = { substitute: { domain: 'example.com' } };
    await flux.putKustomization('secret', { postBuild });
    await says('secret', 'Succeeded', "set the Kustomization's path to ./sealed");
    const scriptIn = async (path) =>
      (await flux.build('secret', { path, postBuild })).find(({ kind }) => kind === 'ConfigMap').data.run;
    expect([await scriptIn('.'), await scriptIn('sealed')]).toEqual(['echo example.com', 'echo ${domain}']);

    await flux.remove('kustomizations', 'secret');
    await flux.putRender('secret', { postBuild });
    await says('secret', 'Succeeded', 'Variables inside encrypted Secrets, such as db, are not filled in');
    await flux.putKustomization('secret', { postBuild, path: './sealed' });
    await flux.settled('secret', 'Succeeded', (status) => !readyOf({ status }).message.includes('sealed'));
  });

  test('is woken after an outage if it could not download, and only then', async () => {
    await controller.stop();
    await setReady('db', 'False', 'HealthCheckFailed');
    await setReady('api', 'False', 'ArtifactFailed');
    await controller.start();
    const requested = async (name) =>
      (await flux.get('kustomizations', name)).metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];
    await eventually(() => requested('api'));
    expect(await requested('db')).toBeUndefined();
  });
});

test("a chart and the rules see the cluster's version and APIs", async () => {
  const facts = `{apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {value: "{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "presync.dev/v1/Render" }}"}}`;
  const files = { 'Chart.yaml': '{apiVersion: v2, name: facts, version: 1.0.0}', 'templates/facts.yaml': facts };
  await flux.commit('facts', files);
  await flux.putRender('facts');
  await flux.settled('facts');
  const { minor } = (await flux.cluster.api('GET', '/version')).body;
  expect((await flux.build('facts'))[0].data.value).toBe(`${Number.parseInt(minor, 10)} true`);
  await flux.commit('facts', filesOf(object('example.com/v1', 'Gear', 'a')));
  await says('facts', 'Succeeded', 'The destination does not serve Gear in example.com/v1');
});

describe('a HelmRelease', () => {
  const valuesFrom = [{ kind: 'ConfigMap', name: 'web-values' }];
  const putValues = (replicas) =>
    flux.put('configmaps', 'web-values', { kind: 'ConfigMap', data: { 'values.yaml': `replicas: ${replicas}` } });
  const release = (spec, metadata) => flux.commit('release', filesOf(helmRelease(spec, metadata)));
  const chartSpec = (more) => ({ chart: { spec: { ...helmRelease().spec.chart.spec, ...more } } });
  const unseen = async (text) =>
    expect(readyOf({ status: await says('release', 'Succeeded', text) }).message).toMatch(/Not checked: .*quota/);

  test("is not checked until source-controller has its chart, and then follows the cluster's values", async () => {
    await putValues(50);
    await flux.put('helmrepositories', 'charts', { kind: 'HelmRepository', spec: { url: CHARTS } });
    await release({ valuesFrom });
    await flux.putRender('release');
    await unseen(CHARTS);
    expect(await controller.metrics()).toMatch(/presync_rules_not_checked{app="release",project="shop",rule="quota/);

    await flux.commit('shop-web', chart('web'), {
      kind: 'HelmChart',
      spec: helmRelease().spec.chart.spec,
      revision: '1.0.0',
    });
    await says('release', 'Rejected', 'quota.namespace');
    await putValues(3);
    await flux.settled('release');
    expect(await flux.build('release')).toMatchObject([{ kind: 'HelmRelease' }]);
  });

  test('does not pass on the artifact of another version or address', async () => {
    await release(chartSpec({ version: '2.0.0' }));
    await unseen('2.0.0');
    const moved = object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', {
      spec: { url: 'https://moved.example.com' },
    });
    await flux.commit('release', filesOf(helmRelease(), moved));
    await unseen('moved.example.com');
  });

  test('is checked before source-controller has its chart, once policy lists the repository', async () => {
    const { url } = await serve(chartRoutes({ '2.0.0': packedChart('2.0.0') }));
    const listed = { ...helmRepository, spec: { url } };
    await flux.commit(
      'release',
      filesOf(helmRelease({ ...chartSpec({ version: '2.0.0' }), values: { replicas: 50 } }), listed),
    );
    await unseen(url);
    writeFiles(flux.policy, { 'config.yaml': configWith({ remotes: [url] }) });
    await says('release', 'Rejected', 'quota.namespace');
  });

  test('reads no Secret and no other namespace by default, even an optional one', async () => {
    await release({ valuesFrom: [{ kind: 'Secret', name: 'web', optional: true }] });
    await unseen('--allow-secret-variables');
    await release(chartSpec({ sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: 'flux-system' } }));
    await unseen('--allow-cross-namespace-refs');
  });

  test.each(['own', 'other'])('finds a chart at a path of its %s Git source', async (name) => {
    const spec = {
      ...chartSpec({ chart: './charts/web', sourceRef: { kind: 'GitRepository', name } }),
      values: { replicas: 50 },
    };
    await flux.commit('other', chart('charts/web'));
    await flux.commit('own', {
      ...(name === 'own' && chart('charts/web')),
      'app/release.json': JSON.stringify(helmRelease(spec)),
    });
    await flux.putRender(name, { sourceRef: { kind: 'GitRepository', name: 'own' }, path: 'app' });
    await says(name, 'Rejected', 'quota.namespace');
  });
});

test('the shipped rights were enough', () => {
  expect(controller.logs.filter((line) => /"level":"error"|cannot wake/.test(line))).toEqual([]);
});
