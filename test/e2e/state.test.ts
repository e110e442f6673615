import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { connect } from '../../src/state/connection.ts';
import { definitionExtent } from '../../src/state/extent.ts';
import { readLive } from '../../src/state/live.ts';
import { kubeconfig, serve, writeKubeconfig } from '../state/server.ts';
import { startCluster } from '../support/cluster.ts';
import { config, configMap, deployment, object, persona } from '../support/objects.ts';
import { openCrd } from '../support/open-crd.ts';
import { projectRoot, repo } from '../support/repo.ts';
import { startPlugin } from '../support/running.ts';

const SECRET = 'hunter2';
const MANY = 1100;
let cluster;

const needing = (...envFrom) => deployment('web', { container: { envFrom, resources: { requests: { cpu: '1' } } } });
const map = (name) => ({ configMapRef: { name } });
const secret = (name) => ({ secretRef: { name } });

function verdictOf({ status, stdout, stderr }) {
  if (status > 1) return { status, stdout, stderr };
  const { findings, notChecked } = JSON.parse(stdout);
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);
  return { status, errors, unchecked: [...new Set(notChecked.map(({ rule }) => rule))] };
}

const CHECK = ['check', 'app', '-n', 'shop', '--format', 'json'];
const checkLive = (app, KUBECONFIG = cluster.kubeconfig, files = {}) =>
  verdictOf(repo({ 'app/all.yaml': app, ...files }).plugin([...CHECK, '--live'], { env: { KUBECONFIG } }));
const checkSaved = (app, state) =>
  verdictOf(repo({ 'app/all.yaml': app, 's.yaml': state }).plugin([...CHECK, '--state', 's.yaml']));
const snapshot = (args, KUBECONFIG = cluster.kubeconfig) =>
  repo().plugin(['snapshot', ...args], { env: { KUBECONFIG } });

function accountThatLists(name, resources) {
  cluster.kubectl(['create', 'serviceaccount', name, '-n', 'shop']);
  if (resources) {
    cluster.kubectl(['create', 'role', name, '-n', 'shop', '--verb=list', `--resource=${resources}`]);
    cluster.kubectl(['create', 'rolebinding', name, '-n', 'shop', `--role=${name}`, `--serviceaccount=shop:${name}`]);
  }
  return cluster.kubeconfigFor('shop', name);
}

beforeAll(async () => {
  cluster = await startCluster();
  for (const name of ['shop', 'crowded', 'argocd']) await cluster.createNamespace(name);
  const container = {
    env: [{ name: 'PASSWORD', value: SECRET }],
    args: [SECRET],
    resources: { requests: { cpu: '2' } },
  };
  const items = [
    { ...configMap('settings'), data: { password: SECRET } },
    object('v1', 'Secret', 'login', { stringData: { password: SECRET } }),
    deployment('cart', { container }),
    object('v1', 'ResourceQuota', 'compute', { spec: { hard: { 'requests.cpu': '3' } } }),
    openCrd('example.com', 'v1', 'Widget', 'widgets'),
    openCrd('example.com', 'v1', 'Gadget', 'gadgets'),
  ];
  // Client-side, so that each object has a last-applied annotation with its values.
  cluster.kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  for (let start = 0; start < MANY; start += 50) {
    const create = (_, index) =>
      cluster.api('POST', '/api/v1/namespaces/crowded/configmaps', { metadata: { name: `map-${start + index}` } });
    await Promise.all(Array.from({ length: 50 }, create));
  }
});

afterAll(() => cluster?.stop());

test('--live, a snapshot and a dump by kubectl give the same verdicts', () => {
  const saved = snapshot(['-n', 'shop']).stdout;
  const dump = cluster.kubectl(['get', 'deployments,configmaps,secrets,resourcequotas', '-n', 'shop', '-o', 'yaml']);
  const greedy = deployment('web', { container: { resources: { requests: { cpu: '1001m' } } } });
  for (const [app, errors] of [
    [needing(map('settings'), secret('login')), []],
    [needing(map('login'), secret('settings')), ['reference.missing', 'reference.missing']],
    [greedy, ['quota.resource-quota']],
  ]) {
    const live = checkLive(app);
    expect(live).toMatchObject({ errors, unchecked: [] });
    expect(checkSaved(app, saved)).toEqual(live);
    expect(checkSaved(app, dump).errors).toEqual(errors);
  }
});

describe('a snapshot', () => {
  test('is the same each time, names its cluster and holds no value', () => {
    const first = snapshot(['--cluster', 'prod']);
    expect([first.status, first.stderr]).toEqual([0, '']);
    expect(snapshot(['--cluster', 'prod']).stdout).toBe(first.stdout);
    expect(parse(first.stdout).metadata.name).toBe('prod');
    expect(first.stdout).toContain('name: PASSWORD');
    for (const text of [SECRET, btoa(SECRET), 'last-applied', 'managedFields'])
      expect(first.stdout).not.toContain(text);
  });

  test('refuses a kind that the cluster does not serve', () => {
    expect(snapshot(['--kind', 'Ingress'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('does not serve Ingress'),
    });
  });

  test('has every page of a long list, and the kinds that were asked for', () => {
    const { objects } = parse(snapshot(['-n', 'crowded', '--kind', 'ServiceAccount']).stdout).spec;
    const namespaced = objects.filter(({ metadata }) => metadata.namespace).map(({ kind }) => kind);
    expect(namespaced).toEqual([...Array(MANY).fill('ConfigMap'), 'ServiceAccount']);
  });
});

test('--live reads every page of a long list', () => {
  const inCrowded = (name) => ({ ...needing(map(name)), metadata: { name: 'web', namespace: 'crowded' } });
  expect(checkLive(inCrowded('map-999')).errors).toEqual([]);
  expect(checkLive(inCrowded('map-x')).errors).toEqual(['reference.missing']);
});

test('one CRD is read without the others', async () => {
  const connection = await connect({ env: { KUBECONFIG: cluster.kubeconfig } });
  const extents = ['Widget', 'Unheard'].map((kind) => definitionExtent({ group: 'example.com', kind }));
  const { objects, listed } = await readLive(connection, extents);
  expect([objects.map(({ metadata }) => metadata.name), listed]).toEqual([['widgets.example.com'], []]);
});

describe('a denied list', () => {
  test('is not checked, in a snapshot too, and fails where policy requires the rule', () => {
    const limited = accountThatLists('limited', 'configmaps,deployments,resourcequotas');
    const app = needing(map('settings'), secret('gone'));
    const unknown = { errors: [], unchecked: expect.arrayContaining(['reference.missing', 'quota.resource-quota']) };
    expect(checkLive(app, limited)).toMatchObject(unknown);
    expect(checkLive(needing(map('gone')), limited).errors).toEqual(['reference.missing']);
    const required = { '.presync/config.yaml': config({ require: ['reference.missing'] }) };
    expect(checkLive(app, limited, required).errors).toEqual(['policy.unchecked']);

    const { status, stdout, stderr } = snapshot(['-n', 'shop'], limited);
    expect([status, stderr]).toEqual([0, expect.stringContaining('denied the list of Secret in namespace shop')]);
    expect(checkSaved(app, stdout)).toMatchObject(unknown);
  });

  test('of everything is exit code 3', () => {
    const powerless = accountThatLists('powerless');
    const refused = { status: 3, stdout: '', stderr: expect.stringContaining('denied every list') };
    expect(checkLive(needing(map('settings')), powerless)).toEqual(refused);
    expect(snapshot([], powerless)).toMatchObject(refused);
  });
});

describe('the components in argocd/live', () => {
  function install(...components) {
    const name = 'argocd-repo-server';
    const unplaced = { metadata: { namespace: undefined } };
    const server = deployment(name, {
      ...unplaced,
      container: { name },
      pod: { automountServiceAccountToken: false, volumes: ['var-files', 'plugins'].map((it) => ({ name: it })) },
    });
    const files = repo({
      'stock.yaml': [
        server,
        object('v1', 'ServiceAccount', name, unplaced),
        ...['argocd-cm', 'argocd-cmd-params-cm'].map((it) => object('v1', 'ConfigMap', it, unplaced)),
      ],
      'kustomization.yaml': JSON.stringify({
        namespace: 'argocd',
        resources: ['stock.yaml'],
        components: ['argocd', ...components],
      }),
    });
    cpSync(join(projectRoot, 'argocd'), files.path('argocd'), { recursive: true });
    const built = spawnSync('kustomize', ['build', files.root], { encoding: 'utf8' });
    expect(built.stderr).toBe('');
    const objects = parseAllDocuments(built.stdout).map((document) => document.toJS());
    cluster.apply(objects.filter(({ kind }) => kind !== 'Deployment'));
    return objects.find(({ kind }) => kind === 'Deployment');
  }

  test('give the sidecar alone a token, which lists what rules need and does nothing else', () => {
    const server = install('argocd/live');
    cluster.kubectl(['create', '--dry-run=server', '-f', '-'], JSON.stringify(server));
    const withToken = server.spec.template.spec.containers.filter((it) =>
      JSON.stringify(it).includes('serviceaccount'),
    );
    expect(withToken).toMatchObject([
      { name: 'presync', env: expect.arrayContaining([{ name: 'PRESYNC_LIVE', value: 'true' }]) },
    ]);

    const sidecar = cluster.kubeconfigFor('argocd', 'argocd-repo-server');
    expect(checkLive([needing(map('settings')), persona({ name: 'web' })], sidecar)).toMatchObject({
      errors: [],
      unchecked: [],
    });
    expect(snapshot([], sidecar).stderr.match(/list of \w+/g)).toEqual(['list of Secret']);
    const can = (...what) =>
      cluster.tryKubectl(['auth', 'can-i', ...what, '--as=system:serviceaccount:argocd:argocd-repo-server']);
    expect([can('create', 'pods'), can('get', 'secrets')].map(({ stdout }) => stdout.trim())).toEqual(['no', 'no']);

    install('argocd/live', 'argocd/live/secrets');
    expect(checkLive(needing(secret('gone')), sidecar).errors).toEqual(['reference.missing']);
  });
});

describe('a cluster that cannot be read is exit code 3, with nothing on stdout', () => {
  async function expectNoVerdict(env, message) {
    const running = startPlugin(['render', 'app', '--live'], { cwd: repo({ 'app/a.yaml': configMap('a') }).root, env });
    expect([await running.exited, running.stdout, running.stderr]).toEqual([3, '', expect.stringContaining(message)]);
  }

  test('with a wrong token', () => expectNoVerdict({ KUBECONFIG: writeKubeconfig(kubeconfig(cluster.server)) }, '401'));

  test('with a certificate that is not trusted', () => {
    const clusters = [{ name: 'test', cluster: { server: cluster.server } }];
    return expectNoVerdict({ KUBECONFIG: writeKubeconfig(kubeconfig('', { clusters })) }, 'certificate');
  });

  test.each([
    ['that hangs up', (_url, _count, response) => void response.destroy(), 'cannot reach the cluster'],
    ['that is something else', () => [200, {}], 'not a Kubernetes API server'],
  ])('with a server %s', async (_, answer, message) => {
    await expectNoVerdict({ KUBECONFIG: writeKubeconfig(kubeconfig((await serve(answer)).url)) }, message);
  });

  test('with no configuration', () => expectNoVerdict({ HOME: repo().root }, 'no cluster is configured'));
});
