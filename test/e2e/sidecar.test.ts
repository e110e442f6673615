import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/cluster.ts';
import { packedChart } from '../support/helm.ts';
import { application, config, configMap, persona, platformConfig } from '../support/objects.ts';
import { repo } from '../support/repo.ts';
import { chartRoutes, serve as serveHttp } from '../support/servers.ts';
import { childrenOf, mountPolicy, sidecarOf } from '../support/sidecar.ts';

const STRICT = [platformConfig(), persona({ scaling: { minReplicas: 3 } })];
const KUSTOMIZED = {
  'built/kustomization.yaml': 'resources: [a.yaml]\nnamePrefix: eu-\n',
  'built/a.yaml': configMap('a'),
};
/** Keeps its worker busy until something kills it. */
const ENDLESS = {
  'endless/main.jsonnet':
    '{ a: std.foldl(function(a, i) a + std.foldl(function(b, j) b + j, std.range(0, 99999), 0), std.range(0, 99999), 0) }',
};

function shop(files = {}) {
  const r = repo({ 'orders/app.yaml': application(), ...files });
  mountPolicy(r, 'first', { 'policy.yaml': platformConfig() });
  return { r, ...sidecarOf(r) };
}

const parameters = (...list) => ({ ARGOCD_APP_PARAMETERS: JSON.stringify(list) });
const busyWorkerOf = (server) => eventually(() => childrenOf(server.pid).find((pid) => childrenOf(pid).length > 0));
const isRunning = (pid) =>
  existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
const NO_VERDICT = { status: 3, stdout: '', stderr: expect.stringMatching(/^presync could not judge this app/) };

test('one worker gives each app what the cold command gives, whatever came before', async () => {
  const odd = { ...configMap('odd'), data: { text: 'a  * $HOME `b` %s \\n \x1e é 😀\n\n', big: 'x '.repeat(300_000) } };
  const { serve, ask, cold } = shop({
    ...KUSTOMIZED,
    'odd/a.json': JSON.stringify(odd),
    'refused/app.yaml': application({ port: 8081 }),
    'own/.presync/policy.yaml': persona({ scaling: { minReplicas: 3 } }),
    'own/app.yaml': application(),
    'filled/a.yaml': { ...configMap('a'), data: { value: '${word}' } },
    'empty/README.md': '',
  });
  const server = await serve(['--concurrent=1']);
  const requests = [
    ['own'],
    ['orders'],
    ['refused'],
    ['built'],
    ['odd'],
    ['filled', parameters({ name: 'vars', map: { word: 'two\nlines = é' } })],
    ['filled'],
    ['empty', parameters({ name: 'allow-empty', string: 'true' })],
    ['empty'],
    ['orders', { KUBE_API_VERSIONS: 'v1', KUBE_VERSION: '1.34.3' }],
    ['orders', { ARGOCD_APP_SOURCE_PATH: 'elsewhere' }],
  ];
  const codes = [];
  for (const request of requests) {
    const answer = await ask(...request);
    expect(answer).toEqual(await cold(...request));
    codes.push(answer.status);
  }
  expect(codes).toEqual([1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 2]);
  await eventually(() => server.logs.length === 1 + requests.length);
  expect(JSON.parse(server.logs[3])).toMatchObject({ level: 'info', app: 'refused', result: 'refused' });
});

test('the metrics show the last verdict of each app', async () => {
  const { r, serve, ask } = shop({ 'orders/app.yaml': application({ port: 8081 }) });
  const server = await serve();
  const project = { ARGOCD_APP_PROJECT_NAME: 'retail' };
  await ask('orders', project);
  const refused = await server.get('/metrics');
  expect(refused).toContain(
    'presync_findings{app="orders",project="retail",rule="application.reserved-port",severity="error"} 1',
  );
  expect(refused).toContain('presync_app_passed{app="orders",project="retail"} 0');
  r.write({ 'orders/app.yaml': application() });
  await ask('orders', project);
  const passed = await server.get('/metrics');
  expect(passed).not.toContain('application.reserved-port');
  expect(passed).toContain('presync_rules_not_checked{app="orders",project="retail",rule="output.unknown-kind"} 1');
  expect(await server.get('/healthz')).toBe('ok\n');
});

test('a policy swapped as the kubelet does it binds the very next render, also under load', async () => {
  const { r, serve, ask } = shop();
  await serve();
  // Only a policy whose files have been still for a second is kept.
  await eventually(() => Date.now() - statSync(r.path('../policy/policy.yaml')).ctimeMs > 1100);
  let version = 'first';
  for (const [round, [policy, status]] of [
    [STRICT, 1],
    [platformConfig(), 0],
    [config({ mode: 'lax' }), 2],
    [STRICT, 1],
  ].entries()) {
    const during = Array.from({ length: 6 }, () => ask('orders'));
    await during[0];
    mountPolicy(r, round, { 'policy.yaml': policy });
    rmSync(r.path(`../policy/..${version}`), { recursive: true });
    version = round;
    expect((await ask('orders')).status).toBe(status);
    for (const answer of await Promise.all(during)) expect(answer.stderr).not.toMatch(/cannot be read|is empty/);
  }
});

test('a remote chart is downloaded for the projects that policy allows it, and the cache serves no other', async () => {
  const charts = await serveHttp(chartRoutes({ '1.0.0': packedChart('1.0.0') }));
  const dependencies = [{ name: 'web', version: '1.0.0', repository: charts.url }];
  const { r, serve, ask } = shop({
    'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0', dependencies },
  });
  const narrowed = { name: 'remotes', annotations: { 'presync.dev/for-projects': 'retail' } };
  mountPolicy(r, 'second', { 'policy.yaml': [platformConfig(), config({ remotes: [charts.url] }, narrowed)] });
  await serve(['--concurrent=1']);
  const allowed = await ask('app', { ARGOCD_APP_PROJECT_NAME: 'retail' });
  expect(allowed).toMatchObject({ status: 0, stdout: expect.stringContaining('kind: Deployment') });
  const other = await ask('app', { ARGOCD_APP_PROJECT_NAME: 'other' });
  expect(other).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('remotes') });
});

describe('under load', () => {
  test('a killed worker fails its own render, with no output, and takes its program along', async () => {
    const { serve, ask, cold } = shop(ENDLESS);
    const server = await serve(['--concurrent=2']);
    const lost = ask('endless');
    const worker = await busyWorkerOf(server);
    const [program] = childrenOf(worker);
    const others = Array.from({ length: 20 }, () => ask('orders'));
    await others[0];
    expect(childrenOf(server.pid)).toHaveLength(2);
    process.kill(worker, 'SIGKILL');
    expect(await lost).toEqual(NO_VERDICT);
    expect(await Promise.all(others)).toEqual(Array(20).fill(await cold('orders')));
    await eventually(() => !isRunning(program));
  });

  test('a killed server gives each render whole or not at all, and its successor clears up', async () => {
    const { env, serve, ask, cold } = shop(ENDLESS);
    const server = await serve(['--concurrent=2']);
    const lost = ask('endless');
    const worker = await busyWorkerOf(server);
    const others = Array.from({ length: 12 }, () => ask('orders'));
    await others[0];
    server.kill('SIGKILL');
    const whole = await cold('orders');
    expect(await lost).toEqual(NO_VERDICT);
    for (const answer of await Promise.all(others)) expect(answer).toEqual(answer.status === 0 ? whole : NO_VERDICT);
    await eventually(() => !isRunning(worker));

    expect(await ask('orders')).toEqual(whole);
    await serve();
    expect(readdirSync(env.TMPDIR, { recursive: true })).toHaveLength(1);
    expect(await ask('orders')).toEqual(whole);
  });
});

test('an answer that is cut short prints nothing, though what came would parse', async () => {
  const { env, ask } = shop();
  const server = createServer((_request, response) => {
    response.write('apiVersion: v1\nkind: ConfigMap\nmetadata: {name: first}\n', () => response.destroy());
  }).listen(env.PRESYNC_SOCKET);
  onTestFinished(() => void server.close());
  expect(await ask('orders')).toEqual(NO_VERDICT);
});

test('a full temporary folder fails only the renders that need it, and only while it is full', async () => {
  const { env, serve, ask, cold } = shop(KUSTOMIZED);
  const small = 'mount -t tmpfs -o size=64k none "$TMPDIR" && exec "$@"';
  const server = await serve([], ['unshare', '--map-root-user', '--mount', 'sh', '-c', small, 'sh']);
  const filler = `/proc/${server.pid}/root${env.TMPDIR}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(2 ** 20))).toThrow('ENOSPC');
  const failed = await ask('built');
  expect([failed, failed.stderr]).toEqual([NO_VERDICT, expect.stringContaining('ENOSPC')]);
  expect(await ask('orders')).toEqual(await cold('orders'));
  rmSync(filler);
  expect(await ask('built')).toEqual(await cold('built'));
});

describe('as a supervisor', () => {
  test('SIGTERM ends a child that ignores it, and leaves nothing', async () => {
    const { env, serve, ask } = shop();
    const server = await serve(['--', 'sh', '-c', 'trap "" TERM; sleep 600']);
    await ask('orders');
    const children = childrenOf(server.pid);
    expect([children.length, statSync(env.PRESYNC_SOCKET).mode & 0o777]).toEqual([2, 0o600]);
    server.kill('SIGTERM');
    expect(await server.exited).toBe(0);
    await eventually(() => !children.some(isRunning));
    expect([existsSync(env.PRESYNC_SOCKET), readdirSync(env.TMPDIR)]).toEqual([false, []]);
  });

  test.each([
    [['sh', '-c', 'exit 7'], 7, 'the child has exited'],
    [['no-such-program'], 3, 'Cannot start no-such-program'],
  ])('it exits when %j does', async (command, code, message) => {
    const server = await shop().serve(['--', ...command]);
    expect(await server.exited).toBe(code);
    await eventually(() => server.logs.join().includes(message));
  });

  test("it takes neither another server's socket nor a file's place", async () => {
    const { r, serve, ask } = shop();
    await serve();
    const second = await serve();
    expect([await second.exited, second.logs[0]]).toEqual([2, expect.stringContaining('Another server listens')]);
    expect((await ask('orders')).status).toBe(0);
    const mistaken = await sidecarOf(r, { PRESYNC_SOCKET: r.path('orders/app.yaml') }).serve();
    expect([await mistaken.exited, mistaken.logs[0]]).toEqual([2, expect.stringContaining('is not a socket')]);
  });
});
