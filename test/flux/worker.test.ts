import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { renderSchema } from '../../src/api/render.ts';
import { shorten } from '../../src/flux/conditions.ts';
import { runJob } from '../../src/flux/worker.ts';
import { config, configMap, deployment } from '../support/objects.ts';
import { cli, repo } from '../support/repo.ts';

const FOLDER = "team's app";

function jobFor(root, path, more) {
  const spec = { sourceRef: { kind: 'GitRepository', name: 'apps' }, path };
  const metadata = { name: 'orders', namespace: 'shop' };
  const render = renderSchema().parse({ apiVersion: 'presync.dev/v1', kind: 'Render', metadata, spec });
  return { root, render, app: {}, ...more };
}

async function render(objects) {
  const policy = config({ rules: { 'output.foreign-namespace': 'error' } });
  const { root, path } = repo({ [`${FOLDER}/all.yaml`]: objects, '../policy/config.yaml': policy });
  return { root, policy: path('../policy'), result: await runJob(jobFor(root, FOLDER, { policy: path('../policy') })) };
}

test('a long rejection is cut short, and the command at its end reproduces it', async () => {
  const strays = Array.from({ length: 100 }, (_, index) => configMap(`stray-${index}`, { namespace: 'other' }));
  const { root, policy, result } = await render(strays);
  expect(result).toMatchObject({ reason: 'Rejected', provisional: false, message: expect.stringMatching(/\d+ more/) });
  expect(result.message.length).toBeLessThanOrEqual(4096);

  const script = `plugin() { "$NODE" "$CLI" "$@"; }; ${/plugin render .*$/.exec(result.message)[0]}`;
  const env = { PATH: process.env.PATH, NODE: process.execPath, CLI: cli, PRESYNC_POLICY: policy };
  const again = spawnSync('sh', ['-c', script], { cwd: root, env, encoding: 'utf8' });
  expect([again.status, again.stderr]).toEqual([1, expect.stringContaining('100 errors')]);
});

test('a rejection that time will lift is provisional', async () => {
  const metadata = { annotations: { 'presync.dev/not-before': '2999-01-01T00:00:00Z' } };
  expect((await render(deployment('orders', { metadata }))).result).toMatchObject({ provisional: true });
});

test("any message fits a condition's 32 KiB, and survives the trip through UTF-8", () => {
  for (const message of ['€'.repeat(50_000), `a${'😀'.repeat(50_000)}`].map(shorten)) {
    expect(Buffer.byteLength(message)).toBeLessThanOrEqual(32_768);
    expect(message.isWellFormed()).toBe(true);
  }
});

test.each(['-', '/-/', './/-', '', '/'])('the path %j finds a folder named "-"', async (path) => {
  const { root } = repo({ '-/all.yaml': configMap('settings') });
  expect(await runJob(jobFor(root, path))).toMatchObject({ objects: 1 });
});

test('a render that reaches no verdict shows no secret either', async () => {
  const { root, path } = repo({ 'all.yaml': configMap('settings') });
  const app = { variables: { values: { word: 'open-sesame' }, secret: ['word'] } };
  const result = await runJob(jobFor(root, '.', { app, state: { paths: [path('absent-open-sesame')] } }));
  expect(result).toMatchObject({ reason: 'RenderFailed', message: expect.stringContaining('absent-') });
  expect(result.message).not.toContain('sesame');
});
