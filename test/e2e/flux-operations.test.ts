import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROKEN, configWith, POLICY, settings } from '../flux/fixtures.ts';
import { eventually } from '../support/cluster.ts';
import { readyOf, run, startFlux, writeFiles } from '../support/flux.ts';

let flux;
let controller;
let env;
let hold;

/** A kustomize that waits while the file `hold` exists, so that a test can act in the middle of a render. */
function stallingKustomize(folder) {
  const real = run('sh', '-c', 'command -v kustomize').trim();
  const script = `#!/bin/sh\nwhile [ -e ${hold} ]; do echo held > ${hold}.seen; /bin/sleep 0.1; done\nexec ${real} "$@"\n`;
  chmodSync(join(writeFiles(folder, { kustomize: script }), 'kustomize'), 0o755);
  return `${folder}${delimiter}${process.env.PATH}`;
}

beforeAll(async () => {
  flux = await startFlux({ policyFiles: POLICY });
  hold = join(flux.folder, 'hold');
  env = { PATH: stallingKustomize(join(flux.folder, 'bin')) };
  controller = await (await flux.controller([], env)).start();
});
afterAll(() => flux?.stop());

/** With a prefix, since a bare list of resources is built without the program. */
const kustomized = (value) => ({
  ...settings(value),
  'kustomization.yaml': 'resources: [settings.yaml]\nnamePrefix: eu-\n',
});
const publishedValue = async (name) => (await flux.build(name))[0].data.value;
const valueBecomes = (name, value) => eventually(async () => (await publishedValue(name)) === value, { what: value });
const hasFiles = (owner, name) => existsSync(join(owner.storage, 'externalartifact/shop', name));
const inShard = (key) => ({ labels: { 'sharding.fluxcd.io/key': key } });

async function publish(name, value = 'one', metadata = {}) {
  await flux.commit(name, settings(value));
  await flux.putRender(name, {}, metadata);
  return (await flux.settled(name)).status.artifact;
}

async function stallOn(name, value) {
  rmSync(`${hold}.seen`, { force: true });
  writeFileSync(hold, '');
  await flux.commit(name, kustomized(value));
  await eventually(() => existsSync(`${hold}.seen`), { what: 'the render to start' });
}

test('a SIGKILL in the middle of a render loses nothing, and the restart catches up', async () => {
  const before = await publish('killed');
  const lastGood = await publish('rejected');
  await publish('deleted');
  const damaged = await publish('damaged');
  await flux.commit('rejected', BROKEN);
  await flux.settled('rejected', 'Rejected');

  await stallOn('killed', 'two');
  expect((await controller.monitor('/healthz')).status).toBe(200);
  expect(await publishedValue('killed')).toBe('one');
  await controller.stop('SIGKILL');
  rmSync(hold);
  expect((await flux.get('externalartifacts', 'killed')).status.artifact).toEqual(before);
  await flux.remove('renders', 'deleted');
  writeFileSync(join(controller.storage, damaged.path), 'half');

  await controller.start();
  await valueBecomes('killed', 'two');
  await valueBecomes('damaged', 'one');
  await eventually(() => !hasFiles(controller, 'deleted'));
  expect(await flux.get('externalartifacts', 'deleted')).toBeUndefined();
  expect((await flux.settled('rejected', 'Rejected')).status.artifact).toEqual(lastGood);
  expect(await publishedValue('rejected')).toBe('one');
});

test('after an API server restart the watches resume', async () => {
  await flux.put('configmaps', 'late', { kind: 'ConfigMap', data: { value: 'one' } });
  await flux.commit('variable', settings('${value}'));
  await flux.putRender('variable', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'late' }] } });
  const { artifact } = (await flux.settled('variable')).status;

  const restarted = flux.cluster.restartApiServer();
  await eventually(async () => /presync_watch_errors_total\{kind="Render"\}/.test(await controller.metrics()));
  expect([(await fetch(artifact.url)).status, (await controller.monitor('/readyz')).status]).toEqual([200, 200]);
  await restarted;

  await eventually(() => flux.commit('killed', settings('three')));
  await flux.put('configmaps', 'late', { kind: 'ConfigMap', data: { value: 'two' } });
  await publish('new');
  await valueBecomes('killed', 'three');
  await valueBecomes('variable', 'two');
  expect(await publishedValue('rejected')).toBe('one');
});

test('SIGTERM ends it cleanly, without blaming the commit that it was rendering', async () => {
  await stallOn('killed', 'four');
  expect(await controller.stop('SIGTERM')).toBe(0);
  rmSync(hold);
  expect(readyOf(await flux.get('renders', 'killed')).status).toBe('True');
  expect(readdirSync(controller.home)).toEqual(['data']);
});

test('a broken policy stops a new controller, but not one that has artifacts to serve', async () => {
  writeFiles(flux.policy, { 'config.yaml': configWith({ mode: 'lenient' }) });
  const fresh = await flux.controller();
  fresh.launch();
  expect([(await fresh.exited)[0], fresh.logs.join('\n')]).toEqual([2, expect.stringContaining('lenient')]);
  await controller.start();
  await flux.settled('killed', 'InvalidPolicy');
  expect(await publishedValue('killed')).toBe('three');
  writeFiles(flux.policy, POLICY);
  await valueBecomes('killed', 'four');
});

test('after the loss of the volume, an artifact that cannot be made again is withdrawn', async () => {
  await controller.stop();
  rmSync(controller.storage, { recursive: true });
  await controller.start();
  await valueBecomes('killed', 'four');
  await flux.settled('rejected', 'Rejected', (status) => status.artifact === undefined);
  expect((await flux.get('externalartifacts', 'rejected')).status.artifact).toBeUndefined();
});

describe('a shard with every option on', () => {
  let shard;

  test('is not ready until it has the rights that its options need', async () => {
    const options = ['--shard=one', '--allow-secret-variables', '--allow-cross-namespace-refs', '--timeout=8s'];
    shard = await flux.controller(options, env);
    shard.launch();
    await eventually(async () => (await (await shard.monitor('/readyz')).text()) === 'not yet listed: secrets\n');
    flux.cluster.apply(flux.overlay({ components: ['flux/secret-variables'] }));
    await eventually(async () => (await shard.monitor('/readyz')).ok);
  });

  test('takes over a Render, whose last good artifact stays served until it has its own', async () => {
    const first = await publish('moving');
    await flux.commit('moving', BROKEN);
    await flux.settled('moving', 'Rejected');
    await flux.putRender('moving', {}, inShard('one'));
    await eventually(async () => (await shard.metrics()).includes('name="moving"'));
    await eventually(async () => !(await controller.metrics()).includes('name="moving"'));
    expect((await flux.get('externalartifacts', 'moving')).status.artifact).toEqual(first);
    expect(await publishedValue('moving')).toBe('one');

    await flux.commit('moving', settings('two'));
    expect((await flux.settled('moving')).status.artifact.url).toContain(shard.url);
    expect(await shard.metrics()).not.toContain('name="killed"');
  });

  test('reads a source in another namespace', async () => {
    await flux.commit('flux-system/platform', settings('one'));
    const sourceRef = { kind: 'GitRepository', name: 'platform', namespace: 'flux-system' };
    await flux.putRender('far', { sourceRef }, inShard('one'));
    await flux.settled('far');
    await flux.commit('flux-system/platform', settings('two'));
    await valueBecomes('far', 'two');
  });

  test("follows a Secret's variables, and shows their values nowhere", async () => {
    const putSecret = (word) => flux.put('secrets', 'words', { kind: 'Secret', data: { word: btoa(word) } });
    await putSecret('Open_Sesame');
    await flux.commit('secretive', settings('${word}'));
    const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'words' }] };
    await flux.putRender('secretive', { postBuild }, inShard('one'));
    await valueBecomes('secretive', 'Open_Sesame');
    await putSecret('Shut_Sesame');
    await valueBecomes('secretive', 'Shut_Sesame');

    const application =
      'apiVersion: gap.io/v1\nkind: Application\nmetadata: {name: a}\nspec:\n  image: a:1\n  port: ${word}\n';
    await flux.commit('secretive', { 'app.yaml': application });
    const render = await flux.settled('secretive', 'Rejected');
    expect(readyOf(render).message).toContain('spec.port');
    await eventually(() => flux.peers.notifications.some(({ message }) => message === readyOf(render).message));
    const shown = [render, await flux.get('events', ''), flux.peers.notifications, shard.logs];
    expect(JSON.stringify(shown)).not.toMatch(/Sesame/i);
  });

  test('gives up on a render at its deadline, and tries again', async () => {
    await stallOn('moving', 'three');
    expect(readyOf(await flux.settled('moving', 'DeadlineExceeded')).message).toContain('over 8 s');
    expect(await publishedValue('moving')).toBe('two');
    rmSync(hold);
    await valueBecomes('moving', 'three');
  });
});
