import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { renderSchema } from '../../src/api/render.ts';
import { eventually } from '../support/cluster.ts';
import { PROJECT, parseStream, readyOf, run, startFlux } from '../support/flux.ts';
import { deployment } from '../support/objects.ts';

const read = (path) => readFileSync(join(PROJECT, 'flux', path), 'utf8');
const find = (objects, kind) => objects.find((object) => object.kind === kind);
const dryRun = (object) =>
  flux.cluster.tryKubectl(['create', '--dry-run=server', '-o', 'json', '-f', '-'], JSON.stringify(object));

let flux;

beforeAll(async () => {
  const policyFiles = parseStream(read('example/policy.yaml'))[0].data;
  flux = await startFlux({ policyFiles, controllers: ['garbagecollector', 'clusterrole-aggregation'] });
});
afterAll(() => flux?.stop());

test('the CRD and the schema that reads Renders from files agree', () => {
  const sourceRef = { kind: 'Bucket', name: 'a.b' };
  const from = (entry) => ({ postBuild: { substituteFrom: [entry] } });
  const valid = [
    {},
    { path: '/a..b/', interval: '1h0.5m', targetNamespace: 'a', allowEmpty: true, suspend: true },
    { sourceRef: { ...sourceRef, apiVersion: 'source.toolkit.fluxcd.io/v1', namespace: 'a' } },
    { postBuild: { substitute: { a: '' }, substituteFrom: [{ kind: 'Secret', name: 'a' }] } },
  ];
  const invalid = [
    ...[undefined, { kind: 'HelmChart', name: 'a' }, { kind: 'Bucket', name: 'A' }].map((ref) => ({ sourceRef: ref })),
    ...['..', 'a/../b', '../a'].map((path) => ({ path })),
    ...['0s', '999ms', '10', '1d'].map((interval) => ({ interval })),
    { targetNamespace: 'a.b' },
    { prune: true },
    { postBuild: { substitute: { a: 1 } } },
    from({ kind: 'Pod', name: 'a' }),
    from({ kind: 'ConfigMap', name: 'a', namespace: 'other' }),
  ];
  for (const spec of [...valid, ...invalid]) {
    const metadata = { name: 'a', namespace: 'shop' };
    const render = { apiVersion: 'presync.dev/v1', kind: 'Render', metadata, spec: { sourceRef, ...spec } };
    const [server, parsed] = [dryRun(render), renderSchema().safeParse(render)];
    expect([spec, server.status === 0, parsed.success]).toEqual([spec, valid.includes(spec), valid.includes(spec)]);
    if (parsed.success) expect(parsed.data.spec).toMatchObject(JSON.parse(server.stdout).spec);
  }
});

test('the pod meets the restricted Pod Security Standard', async () => {
  await flux.cluster.createNamespace('strict', { 'pod-security.kubernetes.io/enforce': 'restricted' });
  const { spec } = find(flux.overlay({}), 'Deployment').spec.template;
  const metadata = { name: 'a', namespace: 'strict' };
  const result = dryRun({ apiVersion: 'v1', kind: 'Pod', metadata, spec: { ...spec, serviceAccountName: 'default' } });
  expect([result.status, result.stderr]).toEqual([0, '']);
});

test("the controller cannot read Secrets or edit Renders, and a namespace's editor cannot forge a status", async () => {
  const may = (user, ...what) =>
    flux.cluster.tryKubectl(['auth', 'can-i', `--as=${user}`, '-n=shop', ...what]).status === 0;
  const account = 'system:serviceaccount:flux-system:presync-controller';
  expect([may(account, 'get', 'secrets'), may(account, 'patch', 'renders')]).toEqual([false, false]);
  flux.cluster.kubectl(['create', 'rolebinding', 'editor', '-n=shop', '--clusterrole=edit', '--user=editor']);
  await eventually(() => may('editor', 'create', 'renders') && may('editor', 'list', 'renders'));
  expect(may('editor', 'patch', 'renders', '--subresource=status')).toBe(false);
});

test("the patches of kustomize-controller fit Flux's own manifests", () => {
  const target = { kind: 'Deployment', name: 'kustomize-controller' };
  const patched = flux.overlay(
    {
      resources: ['gotk.yaml'],
      patches: ['feature-gate', 'short-retries'].map((name) => ({ path: `flux/${name}.yaml`, target })),
    },
    { 'gotk.yaml': run('flux', 'install', '--export') },
  );
  const { spec } = patched.find(({ kind, metadata }) => kind === target.kind && metadata.name === target.name);
  expect(spec.template.spec.containers[0].args).toEqual(
    expect.arrayContaining(['--feature-gates=ExternalArtifact=true', '--http-retry=1']),
  );
});

test('the example shard shares no object and no pod with the first controller', () => {
  const [first, shard] = [flux.overlay({}), flux.overlay({ components: ['flux/example/shard'] })];
  flux.cluster.apply(shard);
  expect(shard.filter(({ metadata }) => !metadata.name.endsWith('-shard1'))).toEqual([]);
  const { metadata, spec } = find(shard, 'Deployment').spec.template;
  expect(metadata.labels).toMatchObject(find(shard, 'Service').spec.selector);
  expect(metadata.labels).not.toMatchObject(find(first, 'Service').spec.selector);
  expect(metadata.labels).toMatchObject(find(first, 'NetworkPolicy').spec.podSelector.matchLabels);
  expect(spec.volumes[0].persistentVolumeClaim.claimName).toBe(find(shard, 'PersistentVolumeClaim').metadata.name);
});

test('the example works under the admission policy, which closes the ways around it', async () => {
  await flux.putKustomization('older', { sourceRef: { kind: 'GitRepository', name: 'shop' } });
  flux.cluster.apply(read('admission-policy.yaml'));
  flux.cluster.kubectl(['label', 'namespace', 'shop', 'presync.dev/enforce=true']);
  const sync = find(parseStream(read('example/sync.yaml')), 'Kustomization');
  const refusal = (spec) => dryRun({ ...sync, spec: { ...sync.spec, ...spec } }).stderr;
  await eventually(() => refusal({ sourceRef: { kind: 'GitRepository', name: 'shop' } }).includes('must apply the'));
  expect(refusal({ sourceRef: { ...sync.spec.sourceRef, namespace: 'other' } })).toContain('must apply the');
  expect(refusal({ images: [{ name: 'a', newTag: '2' }] })).toContain('must not change objects');
  expect(refusal({ serviceAccountName: undefined })).toContain('must name a serviceAccountName');
  const sealed = (postBuild) => refusal({ path: './sealed', postBuild });
  expect(refusal({ postBuild: { substitute: { a: 'b' } } })).toContain('with the path ./sealed');
  expect(sealed({ substitute: { a: 'b' } })).toBe('');
  expect(sealed({ substitute: { a: 'b\r\n' } })).toContain('line break');
  const substituteFrom = [{ kind: 'ConfigMap', name: 'settings' }];
  expect(sealed({ substituteFrom })).toContain('presync.dev/trust-variables');
  flux.cluster.kubectl(['label', 'namespace', 'shop', 'presync.dev/trust-variables=true']);
  await eventually(() => sealed({ substituteFrom }) === '');

  const edit = (spec) => flux.patch('kustomizations', 'older', { spec });
  await edit({ suspend: true, prune: false, deletionPolicy: 'Orphan' });
  for (const spec of [{ suspend: false }, { suspend: null }, { prune: true }, { path: './other' }]) {
    await expect(edit(spec)).rejects.toThrow('must apply the');
  }

  for (const file of ['policy', 'sync', 'alert']) flux.cluster.apply(read(`example/${file}.yaml`));
  await flux.commit('shop', { 'apps/orders/orders.yaml': read('example/app/orders.yaml') });
  const controller = await (await flux.controller()).start();
  await flux.settled('orders');
  flux.cluster.apply(await flux.build('orders'));
  expect(flux.cluster.kubectl(['get', 'deployment', 'orders', '-n=shop', '-o=wide'])).toContain('orders:1.4.2');
  const repoint = { status: { artifact: { url: `${flux.peers.url}/other.tar.gz` } } };
  await expect(flux.patch('externalartifacts', 'shop/orders/status', repoint)).rejects.toThrow('only presync');
  await controller.stop();
});

test('with the live component, a Render waits for what it refers to in the cluster', async () => {
  const manifests = flux.overlay({ components: ['flux/live'] });
  flux.cluster.apply(manifests);
  const added = find(manifests, 'Deployment').spec.template.spec.containers[0].args.at(-1);
  const controller = await (await flux.controller([added])).start();
  const container = { envFrom: [{ configMapRef: { name: 'shared' } }] };
  await flux.commit('needy', { 'app.json': JSON.stringify(deployment('needy', { container })) });
  await flux.putRender('needy', { interval: '1s' });
  expect(readyOf(await flux.settled('needy', 'Rejected')).message).toContain('reference.missing');
  await flux.put('configmaps', 'shared', { kind: 'ConfigMap' });
  await flux.settled('needy');
  await controller.stop();
});

test('with no controller running, deleting a Render still ends, and takes its ExternalArtifact', async () => {
  expect(await flux.get('externalartifacts', 'orders')).toBeDefined();
  flux.cluster.kubectl(['delete', 'render', 'orders', '-n=shop']);
  await eventually(async () => (await flux.get('externalartifacts', 'orders')) === undefined);
});
