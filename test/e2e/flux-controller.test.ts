import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKEN, configWith, POLICY, settings } from '../flux/fixtures.ts';
import { eventually } from '../support/cluster.ts';
import { CLI, PROJECT, readyOf, run, startFlux, writeFiles } from '../support/flux.ts';

let flux;
let controller;

beforeAll(async () => {
  flux = await startFlux({ policyFiles: POLICY });
  controller = await (await flux.controller()).start();
});
afterAll(() => flux?.stop());

const tried = (source) => (status) => status.lastAttemptedRevision === source.revision;
const publishedValue = async (name) => (await flux.build(name))[0].data.value;
const valueBecomes = (name, value) => eventually(async () => (await publishedValue(name)) === value, { what: value });
const notificationsOf = (name) => flux.peers.notifications.filter((event) => event.involvedObject.name === name);
const eventsOf = async (name) => (await flux.get('events', '')).items.filter((e) => e.involvedObject.name === name);

/** Asks for a reconciliation and waits for it, so that whatever came before has been handled too. */
async function reconcile(name, reason) {
  const token = String(Math.random());
  await flux.patch('renders', name, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': token } } });
  return flux.settled(name, reason, (status) => status.lastHandledReconcileAt === token);
}

async function publish(name, files = settings('one'), spec = {}) {
  await flux.commit(name, files);
  await flux.putRender(name, spec);
  return (await flux.settled(name)).status.artifact;
}

describe("an app's life", () => {
  const application = readFileSync(join(PROJECT, 'flux/example/app/orders.yaml'), 'utf8');
  const awkward = ['yes', '0755', '2024-01-01', '1e3', '$${kept}', 'two\nlines\n'];
  const filesWith = (text) => ({
    'apps/orders/orders.yaml': text,
    'apps/orders/awkward.json': JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'awkward' },
      data: Object.fromEntries(awkward.map((value, index) => [`key${index}`, value])),
    }),
  });
  const putVariables = (tag) => flux.put('configmaps', 'versions', { kind: 'ConfigMap', data: { tag } });
  const image = async () =>
    (await flux.build('orders')).find(({ kind }) => kind === 'Deployment').spec.template.spec.containers[0].image;
  let good;

  test('a good commit is published, and Flux reads the objects that `plugin render` gives', async () => {
    await putVariables('1');
    const source = await flux.commit('orders', filesWith(application));
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'versions' }] };
    await flux.putRender('orders', { path: './apps/orders/', postBuild });
    good = (await flux.settled('orders')).status.artifact;

    const external = await flux.get('externalartifacts', 'orders');
    expect(external.status.artifact).toEqual(good);
    expect(readyOf(external)).toMatchObject({ status: 'True', reason: 'Succeeded' });
    expect(good.revision).toBe(`main@${good.digest}`);
    expect(good.metadata).toEqual({ 'org.opencontainers.image.revision': source.revision });
    const options = [
      '--root',
      source.root,
      '-n',
      'shop',
      '--policy',
      flux.policy,
      '--var',
      'tag=1',
      '--output',
      'json',
    ];
    const { items } = JSON.parse(run(process.execPath, CLI, 'render', join(source.root, 'apps/orders'), ...options));
    const built = await flux.build('orders');
    expect(built).toEqual(expect.arrayContaining(items));
    expect(built).toHaveLength(items.length);
    expect(await image()).toBe('registry.example.com/orders:1');
    expect(flux.cluster.kubectl(['get', 'renders', '-n', 'shop'])).toMatch(/orders +orders +false +True +Succeeded/);
  });

  test('a commit that leaves the output alone keeps the revision', async () => {
    const source = await flux.commit('orders', { ...filesWith(application), 'README.md': 'Orders' });
    const { artifact } = (await flux.settled('orders', 'Succeeded', tried(source))).status;
    expect([artifact.revision, ...Object.values(artifact.metadata)]).toEqual([good.revision, source.revision]);
    good = artifact;
  });

  test('a bad commit is reported everywhere, once, and the old artifact is still served', async () => {
    flux.peers.statuses.push(503);
    const source = await flux.commit('orders', filesWith(application.replace('8080', '8081')));
    const render = await flux.settled('orders', 'Rejected');
    const { message } = readyOf(render);
    expect(message).toContain(`${source.revision} was not published`);
    expect(message).toContain('application.reserved-port at apps/orders/orders.yaml:8');
    expect(render.status.conditions[1]).toMatchObject({ type: 'Stalled', status: 'True' });
    const external = await flux.get('externalartifacts', 'orders');
    expect(readyOf(external)).toMatchObject({ status: 'False', reason: 'Rejected', message });
    expect([external.status.artifact, render.status.artifact]).toEqual([good, good]);
    expect(await image()).toBe('registry.example.com/orders:1');

    await reconcile('orders', 'Rejected');
    await eventually(() => notificationsOf('orders').length > 1);
    expect(notificationsOf('orders')).toMatchObject([
      { severity: 'info' },
      {
        involvedObject: { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'ExternalArtifact', namespace: 'shop' },
        metadata: { 'source.toolkit.fluxcd.io/revision': source.revision },
        severity: 'error',
        message,
      },
    ]);
    const warnings = (await eventsOf('orders')).filter(({ type }) => type === 'Warning');
    expect(warnings).toMatchObject([{ reason: 'Rejected', message, involvedObject: { uid: render.metadata.uid } }]);
    expect(await controller.metrics()).toContain(
      'presync_render_ready{exported_namespace="shop",name="orders",reason="Rejected",suspended="false"} 0',
    );
  });

  test('an ExternalArtifact that is deleted or repointed meanwhile is restored', async () => {
    const restored = async () => (await flux.get('externalartifacts', 'orders')).status.artifact.url === good.url;
    await flux.remove('externalartifacts', 'orders');
    await eventually(restored);
    const status = { artifact: { url: `${flux.peers.url}/other.tar.gz`, digest: 'sha256:00' } };
    await flux.patch('externalartifacts', 'shop/orders/status', { status });
    await eventually(restored);
    expect((await flux.get('externalartifacts', 'orders')).status.artifact).toEqual(good);
  });

  test('a fix is published, and the previous file stays for a download under way', async () => {
    await flux.commit('orders', filesWith(application.replace('8080', '9000')));
    const { status } = await flux.settled('orders');
    expect(status.artifact.revision).not.toBe(good.revision);
    expect(status.conditions).toHaveLength(1);
    expect((await fetch(good.url)).status).toBe(200);
    good = status.artifact;
  });

  test('a changed variable gives a new revision of the same commit', async () => {
    await putVariables('2');
    const { status } = await flux.settled('orders', 'Succeeded', ({ artifact }) => artifact.revision !== good.revision);
    expect(await image()).toBe('registry.example.com/orders:2');
    good = status.artifact;
  });

  test('a source with a wrong digest is not rendered', async () => {
    await flux.commit('orders', filesWith(application), { digest: `sha256:${'0'.repeat(64)}` });
    const { status } = await flux.settled('orders', 'VerificationFailed');
    expect([status.artifact, status.conditions[1].type]).toEqual([good, 'Reconciling']);
  });

  test('deleting the Render removes its ExternalArtifact, files and metric', async () => {
    await flux.remove('renders', 'orders');
    await eventually(() => !existsSync(join(controller.storage, 'externalartifact/shop/orders')));
    expect(await flux.get('externalartifacts', 'orders')).toBeUndefined();
    expect((await fetch(good.url)).status).toBe(404);
    expect(await controller.metrics()).not.toContain('name="orders"');
  });
});

test.each([
  ['OCIRepository', '1.2.0@sha256:abc', '1.2.0', { 'org.opencontainers.image.revision': 'main@sha1:def' }],
  ['Bucket', 'sha256:abc', 'latest', undefined],
])('a Render waits for its %s without an alert', async (kind, revision, label, metadata) => {
  const name = kind.toLowerCase();
  await flux.putRender(name, { sourceRef: { kind, name }, targetNamespace: 'staging' });
  expect(readyOf(await flux.settled(name, 'SourceNotReady')).message).toBe(`${kind} shop/${name} does not exist`);
  await flux.commit(name, settings('one'), { kind, revision, metadata });
  const { artifact } = (await flux.settled(name)).status;
  expect(artifact.revision).toBe(`${label}@${artifact.digest}`);
  expect(Object.values(artifact.metadata)).toEqual([metadata ? 'main@sha1:def' : revision]);
  expect((await flux.build(name))[0].metadata.namespace).toBe('staging');
  expect(notificationsOf(name).map(({ severity }) => severity)).not.toContain('error');
});

test("a Render follows another producer's ExternalArtifact", async () => {
  const kind = 'ExternalArtifact';
  await flux.commit('generated', settings('one'), { kind });
  await flux.putRender('downstream', { sourceRef: { kind, name: 'generated' } });
  await flux.settled('downstream');
  await flux.commit('generated', settings('two'), { kind });
  await valueBecomes('downstream', 'two');
});

test('variables: later objects win, inline ones win over all, and only optional ones may be missing', async () => {
  await flux.put('configmaps', 'first', { kind: 'ConfigMap', data: { a: 'first', b: 'first', c: 'fir\nst\n' } });
  const from = (name, optional) => ({ kind: 'ConfigMap', name, optional });
  const postBuild = { substitute: { a: 'inline' }, substituteFrom: [from('first'), from('second', true)] };
  await publish('layered', settings('${a} ${b} ${c}'), { postBuild });
  expect(await publishedValue('layered')).toBe('inline first first');
  await flux.put('configmaps', 'second', { kind: 'ConfigMap', data: { a: 'second', b: 'second' } });
  await valueBecomes('layered', 'inline second first');
  await flux.remove('configmaps', 'first');
  expect(readyOf(await flux.settled('layered', 'VariablesFailed')).message).toContain('shop/first does not exist');
});

test('an empty render is published only if the Render allows it', async () => {
  const artifact = await publish('emptied');
  await flux.commit('emptied', { 'README.md': 'Gone' });
  const rejected = await flux.settled('emptied', 'Rejected');
  expect([readyOf(rejected).message, rejected.status.artifact]).toEqual([
    expect.stringMatching(/output.empty/),
    artifact,
  ]);
  await flux.putRender('emptied', { allowEmpty: true, path: 'mistyped' });
  expect(readyOf(await flux.settled('emptied', 'Rejected')).message).toContain('mistyped');
  await flux.putRender('emptied', { allowEmpty: true });
  await flux.settled('emptied');
  expect(await flux.build('emptied')).toEqual([]);
});

test('a Render that never succeeded offers no artifact', async () => {
  await flux.commit('never', BROKEN);
  await flux.putRender('never');
  await flux.settled('never', 'Rejected');
  expect((await flux.get('externalartifacts', 'never')).status).toEqual({ conditions: [expect.anything()] });
});

test('a suspended Render keeps its artifact until it is resumed', async () => {
  await publish('paused');
  await flux.putRender('paused', { suspend: true });
  await eventually(async () => (await controller.metrics()).includes('"paused",reason="Succeeded",suspended="true"'));
  const source = await flux.commit('paused', settings('two'));
  await publish('later');
  expect([await publishedValue('paused'), flux.peers.downloads.includes(source.path)]).toEqual(['one', false]);
  await flux.putRender('paused', { suspend: false });
  await valueBecomes('paused', 'two');
});

test('other namespaces and Secrets are out of reach by default', async () => {
  await flux.commit('flux-system/platform', settings('one'));
  await flux.putRender('far', { sourceRef: { kind: 'GitRepository', name: 'platform', namespace: 'flux-system' } });
  expect(readyOf(await flux.settled('far', 'AccessDenied')).message).toContain('--allow-cross-namespace-refs');
  await flux.commit('secretive', settings('one'));
  await flux.putRender('secretive', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'a', optional: true }] } });
  expect(readyOf(await flux.settled('secretive', 'AccessDenied')).message).toContain('--allow-secret-variables');
});

test("another producer's ExternalArtifact is neither changed nor deleted", async () => {
  const spec = { sourceRef: { kind: 'ArtifactGenerator', name: 'taken' } };
  const theirs = await flux.put('externalartifacts', 'taken', { kind: 'ExternalArtifact', spec });
  await flux.commit('taken', settings('one'));
  await flux.putRender('taken');
  expect(readyOf(await flux.settled('taken', 'PublishFailed')).message).toContain('belongs to something else');
  await flux.remove('renders', 'taken');
  await eventually(() => !existsSync(join(controller.storage, 'externalartifact/shop/taken')));
  expect(await flux.get('externalartifacts', 'taken')).toEqual(theirs);
});

test('a verdict that depends on the clock is revisited at the interval', async () => {
  const soon = new Date(Date.now() + 5000).toISOString();
  const job = `{apiVersion: v1, kind: Pod, metadata: {name: job, annotations: {presync.dev/not-before: "${soon}"}}, spec: {containers: [{name: job, image: "job:1"}]}}`;
  await publish('timed', { 'job.yaml': job }, { interval: '1s' });
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(soon));
  await flux.remove('renders', 'timed');
});

test('a changed policy is applied at once, and a broken one publishes nothing', async () => {
  const artifact = await publish('roaming', settings('one', ', namespace: elsewhere'));
  writeFiles(flux.policy, { 'config.yaml': configWith({ rules: { 'output.foreign-namespace': 'error' } }) });
  expect(readyOf(await flux.settled('roaming', 'Rejected')).message).toContain('output.foreign-namespace');
  writeFiles(flux.policy, { 'config.yaml': configWith({ mode: 'lenient' }) });
  const invalid = await flux.settled('roaming', 'InvalidPolicy');
  expect([readyOf(invalid).message, invalid.status.artifact]).toEqual([expect.stringContaining('lenient'), artifact]);
  writeFiles(flux.policy, { 'config.yaml': configWith({ rules: { 'output.foreign-namespace': 'warning' } }) });
  expect(readyOf(await flux.settled('roaming')).message).toContain('warning output.foreign-namespace');
});

test('every log line is JSON, and the shipped rights were enough', () => {
  const entries = controller.logs.map((line) => JSON.parse(line));
  expect(entries.filter(({ level }) => level === 'error')).toEqual([]);
  expect(entries).toContainEqual(expect.objectContaining({ level: 'warn', name: 'orders', reason: 'Rejected' }));
});
