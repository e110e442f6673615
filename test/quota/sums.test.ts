import { describe, expect, test } from 'vitest';
import { formatText } from '../../src/report/formats/text.ts';
import { application, autoscaler, config, configMap, object, platformConfig } from '../support/objects.ts';
import { repo } from '../support/repo.ts';
import {
  charged,
  inNamespace,
  judge,
  limitRange,
  live,
  livePod,
  ownedBy,
  quota,
  requests,
  resourceQuota,
  sized,
  workload,
} from './objects.ts';

const cpus = (scope, amount, spec, metadata) => quota(scope, { hard: { 'requests.cpu': amount }, ...spec }, metadata);
const errorsOf = async (...input) => (await judge(...input)).errors;

describe("Backend.AI's cases", () => {
  test('used plus requested may reach the limit', async () => {
    const beside = (used, requested, policy) =>
      errorsOf(sized('web', 1, requested), policy, live(sized('cart', 1, used)));
    expect(await beside('3', '2', cpus('namespace', '10'))).toEqual([]);
    expect(await beside('8', '2', cpus('namespace', '10'))).toEqual([]);
    expect(await beside('8', '5', cpus('namespace', '10'))).toEqual(['quota.namespace']);
    expect(await beside('50', '100', [])).toEqual([]);
    expect(await errorsOf(sized('web', 1, '5'), cpus('namespace', '10'))).toEqual([]);
  });

  test('only the exceeded resource is named', async () => {
    const asking = (name, amount) => sized(name, 1, amount, { container: requests({ cpu: amount, memory: '1Gi' }) });
    const policy = quota('namespace', { hard: { 'requests.cpu': '10', 'requests.memory': '8Gi' } });
    expect((await judge(asking('web', '4'), policy, live(asking('cart', '7')))).findings).toMatchObject([
      {
        message:
          'Over Quota namespace in namespace shop on requests.cpu: used 7 + requested 4 = 11, limit 10, excess 1. Largest: Deployment shop/cart 7, Deployment shop/web 4.',
        field: 'spec.template.spec.containers[0].resources.requests.cpu',
        related: { file: '.presync/policy.yaml' },
      },
    ]);
  });

  test('every exceeded scope is reported', async () => {
    const policy = ['app', 'namespace', 'team', 'domain'].map((scope) => cpus(scope, '10'));
    expect(await errorsOf(sized('web', 1, '100'), policy)).toEqual([
      'quota.app',
      'quota.domain',
      'quota.namespace',
      'quota.team',
    ]);
    expect(await errorsOf(sized('web', 1, '10'), policy)).toEqual([]);
  });

  const several = (count, ready) =>
    Array.from({ length: count }, (_, index) => live(sized(`w${index}`, 1, '1'), 1, ready));

  test('concurrency; no maximum is unlimited, and 0 forbids', async () => {
    const beside = (count, maxWorkloads) =>
      errorsOf(sized('web', 1, '1'), quota('namespace', { maxWorkloads }), several(count, 1));
    expect(await beside(2, 3)).toEqual([]);
    expect(await beside(3, 3)).toEqual(['quota.concurrency']);
    expect(await beside(100, null)).toEqual([]);
    expect(await beside(1, 0)).toEqual(['quota.concurrency']);
  });

  test('pending count', async () => {
    const beside = (state) =>
      errorsOf(sized('web', 1, '1'), quota('namespace', { pending: { maxWorkloads: 2 } }), state);
    expect(await beside(several(1, 0))).toEqual([]);
    expect(await beside(several(2, 0))).toEqual(['quota.pending-count']);
    expect(await beside(several(2, 1))).toEqual([]);
  });

  test('pending resources, of the listed keys alone', async () => {
    const policy = (cap) => quota('namespace', { pending: { hard: { cpu: cap } } });
    expect(await errorsOf(sized('web', 1, '1'), policy('4'), several(2, 0))).toEqual([]);
    expect(await errorsOf(sized('web', 1, '1'), policy('3'), several(3, 0))).toEqual(['quota.pending-resources']);
    const hungry = live(sized('big', 1, '1', { container: requests({ memory: '1Ti' }) }), 1, 0);
    expect(await errorsOf(sized('web', 1, '1'), policy('1'), hungry)).toEqual([]);
  });
});

describe('who is summed', () => {
  const state = [
    live(sized('cart', 1, '2')),
    inNamespace('shop-b', live(sized('cart', 1, '4'))),
    inNamespace('bank', live(sized('cart', 1, '8'))),
  ];

  test.each([
    [cpus('app', '99'), '1'],
    [cpus('namespace', '99'), '3'],
    [cpus('team', '99', { namespaces: ['shop*'] }), '7'],
    [cpus('team', '99', { namespaces: ['shop', '*k'] }), '11'],
    [cpus('team', '99', {}, { annotations: { 'presync.dev/for-namespaces': 'shop*' } }), '7'],
    [cpus('domain', '99'), '15'],
    [cpus('team', '99', { namespaces: ['shop*'] }, { namespace: 'shop' }), '7'],
    [cpus('namespace', '99', {}, { namespace: 'bank' }), undefined],
    [cpus('team', '99', { namespaces: ['bank'] }), undefined],
  ])('$spec', async (policy, total) => {
    expect((await judge(sized('web', 1, '1'), policy, state)).totals['requests.cpu']).toBe(total);
  });

  test("a ClusterPersona's resourceQuotas hold for each namespace", async () => {
    const persona = (resourceQuotas) => ({
      apiVersion: 'dorgu.io/v1',
      kind: 'ClusterPersona',
      metadata: { name: 'prod' },
      spec: { name: 'prod', resourceQuotas },
    });
    expect(
      await errorsOf(
        sized('web', 2, '1'),
        persona({ maxCPUPerNamespace: '4', maxPodsPerNamespace: 3, maxPVCsPerNamespace: 0 }),
        state,
      ),
    ).toEqual([]);
    expect(await errorsOf(sized('web', 2, '1'), persona({ maxCPUPerNamespace: '3' }), state)).toEqual([
      'quota.namespace',
    ]);
    expect(await errorsOf(sized('web', 2, '1'), persona({ maxPodsPerNamespace: 2 }), state)).toEqual([
      'quota.namespace',
    ]);
  });

  test('a ResourceQuota in both policy and state is one, and a rendered one replaces its namesake', async () => {
    const [tight, wide] = [resourceQuota({ cpu: '1' }), resourceQuota({ cpu: '9' })];
    expect((await judge(sized('web', 1, '2'), tight, tight)).findings).toHaveLength(1);
    expect(await errorsOf([sized('web', 1, '2'), wide], [], tight)).toEqual([]);
    expect(await errorsOf(sized('web', 1, '2'), wide, tight)).toEqual(['quota.resource-quota']);
  });
});

describe('nothing counts twice', () => {
  const cart = live(sized('cart', 2, '1'));
  const replicaSet = live(workload('ReplicaSet', 'cart-5d9c', { replicas: 2, metadata: ownedBy(cart) }));
  const pods = ['a', 'b'].map((name) => livePod(name, '1', { owner: replicaSet }));
  const others = (state) => charged(configMap('a'), ['cpu'], [], state);

  test.each([
    ['a whole family', [cart, replicaSet, ...pods], '2'],
    ['pods whose ReplicaSet is left out', [cart, ...pods], '2'],
    ['pods alone', pods, '2'],
    ['a ReplicaSet and its pods', [replicaSet, ...pods], '2'],
    [
      'pods that are larger than their template',
      [cart, ...['a', 'b'].map((name) => livePod(name, '1500m', { owner: replicaSet }))],
      '3',
    ],
    ['finished pods', [livePod('a', '1', { phase: 'Succeeded' }), livePod('b', '1', { phase: 'Failed' })], '0'],
    ['a finished Job', workload('Job', 'a', { status: { conditions: [{ type: 'Complete', status: 'True' }] } }), '0'],
    [
      'a pod past its grace period',
      livePod('a', '1', { metadata: { deletionTimestamp: '2020-01-01T00:00:00Z', deletionGracePeriodSeconds: 30 } }),
      '0',
    ],
  ])('%s', async (_, state, total) => {
    expect(await others(state)).toEqual([total]);
  });

  test('a CronJob and its running Job', async () => {
    const cronJob = workload('CronJob', 'nightly', { status: { active: [{ name: 'nightly-123' }] } });
    const job = workload('Job', 'nightly-123', { metadata: ownedBy(cronJob), status: { active: 1 } });
    expect(await others([cronJob, job, livePod('a', '1', { owner: job })])).toEqual(['1']);
    expect(await others([cronJob, livePod('a', '1', { owner: job })])).toEqual(['1']);
  });

  test('a rendered workload stands in for its namesake and its pods', async () => {
    for (const state of [[cart, replicaSet, ...pods], pods]) {
      expect(await charged(sized('cart', 3, '1'), ['cpu', 'pods'], [], state)).toEqual(['3', '3']);
    }
  });

  test("an operator's pods are one workload, and what wants no pod is none", async () => {
    const owner = object('example.com/v1', 'Database', 'pg');
    const state = [
      cart,
      replicaSet,
      ...pods,
      live(sized('off', 0, '1')),
      ...['x', 'y'].map((name) => livePod(name, '1', { owner })),
    ];
    expect((await judge(configMap('a'), quota('namespace', { maxWorkloads: 9 }), state)).totals).toEqual({
      workloads: '2',
    });
  });

  test('a finished Job is charged again only if it runs again', async () => {
    const done = workload('Job', 'migrate', { status: { succeeded: 1 } });
    const again = (options) => charged(workload('Job', 'migrate', options), ['pods'], [], done);
    expect(await again({})).toEqual(['0']);
    expect(await again({ metadata: { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } } })).toEqual(['1']);
    expect(
      await again({
        container: requests({ cpu: '2' }),
        metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/force': 'enabled' } },
      }),
    ).toEqual(['1']);
  });
});

describe('a live status.used', () => {
  const used = (amount) => resourceQuota({ cpu: '10' }, { used: { cpu: amount } });

  test('is projected as used minus old plus new', async () => {
    const state = [used('9'), live(sized('web', 2, '1'))];
    expect(await judge(sized('web', 3, '1'), [], state)).toMatchObject({
      ok: true,
      notChecked: [],
      usage: [{ used: '7', total: '10', complete: true }],
    });
    expect(await errorsOf(sized('web', 4, '1'), [], state)).toEqual(['quota.resource-quota']);
  });

  test('holds only the pods that exist', async () => {
    const stuck = live(sized('web', 8, '1'), 3);
    expect((await judge(sized('web', 9, '1'), [], [used('10'), stuck])).totals).toEqual({ cpu: '16' });
    expect(await errorsOf(sized('web', 8, '1'), [], [used('10'), stuck])).toEqual([]);
    const small = ['a', 'b', 'c'].map((name) => livePod(name, '100m', { owner: workload('ReplicaSet', 'web-1') }));
    expect((await judge(sized('web', 1, '1'), [], [used('10'), stuck, ...small])).totals).toEqual({ cpu: '10700m' });
  });

  test('serves a namesake in the app or in policy, under the same scopes', async () => {
    const state = [used('9'), live(sized('cart', 1, '1'))];
    expect((await judge([sized('web', 1, '2'), resourceQuota({ cpu: '20' })], [], state)).totals).toEqual({
      cpu: '11',
    });
    const scoped = resourceQuota({ cpu: '20' }, { scopes: ['NotTerminating'] });
    expect((await judge([sized('web', 1, '2'), scoped], [], state)).totals).toEqual({ cpu: '3' });
  });

  test('is not believed in policy', async () => {
    expect((await judge(sized('web', 1, '2'), used('9'))).totals).toEqual({ cpu: '2' });
  });

  test('without the workloads, says that it takes them to be new', async () => {
    expect((await judge(sized('web', 1, '2'), [], used('9'))).finding('quota.resource-quota').message).toContain(
      'taken to be new',
    );
  });

  test('without the counted kind, cannot tell a re-sync from a new object', async () => {
    const full = resourceQuota({ secrets: '2' }, { used: { secrets: '2' } });
    const secret = (name) => object('v1', 'Secret', name);
    expect(await judge(secret('a'), [], full)).toMatchObject({ ok: true, unchecked: ['quota.resource-quota'] });
    expect(await judge(secret('a'), [], [full, secret('a')])).toMatchObject({ ok: true, unchecked: [] });
    expect(await errorsOf(secret('c'), [], [full, secret('a')])).toEqual(['quota.resource-quota']);
  });
});

describe('a change that raises nothing', () => {
  const tight = cpus('namespace', '1', { maxWorkloads: 0, pending: { maxWorkloads: 0 } });

  test('is never blocked', async () => {
    const state = live(sized('web', 3, '1'), 3, 0);
    for (const app of [sized('web', 3, '1'), sized('web', 2, '1'), [sized('web', 3, '1'), configMap('a')]]) {
      expect(await errorsOf(app, tight, state)).toEqual([]);
    }
    expect((await judge(sized('web', 4, '1'), tight, state)).findings).toMatchObject([
      { rule: 'quota.namespace', field: 'spec.replicas' },
    ]);
  });

  test("compares old and new under the app's own LimitRange", async () => {
    const bare = sized('web', 2, '1', { container: {} });
    expect(await errorsOf([bare, limitRange({ defaultRequest: { cpu: '1' } })], tight, live(bare))).toEqual([]);
  });

  test('compares old and new at the count that the autoscaler has reached', async () => {
    const state = [live(sized('web', 5, '1')), autoscaler('web', 2, 9)];
    expect(await errorsOf([sized('web', undefined, '1'), autoscaler('web', 3, 9)], tight, state)).toEqual([]);
    expect(await errorsOf([sized('web', undefined, '2'), autoscaler('web', 2, 9)], tight, state)).toEqual([
      'quota.namespace',
    ]);
    expect((await judge(autoscaler('web', 6, 9), tight, state)).findings).toMatchObject([
      { rule: 'quota.namespace', field: 'spec.minReplicas' },
    ]);
  });
});

describe('missing state', () => {
  const uncheckedOf = async (...input) => (await judge(sized('web', 1, '1'), ...input)).unchecked;
  const cart = live(sized('cart', 1, '1'));

  test('is listed for every sum but the app', async () => {
    const policy = [
      cpus('app', '9'),
      cpus('namespace', '9', { maxWorkloads: 9, pending: { maxWorkloads: 0 } }),
      resourceQuota({ cpu: '9' }),
    ];
    expect(await uncheckedOf(policy)).toEqual([
      'quota.concurrency',
      'quota.namespace',
      'quota.pending-count',
      'quota.resource-quota',
    ]);
    expect(await uncheckedOf(policy, cart)).toEqual([]);
    expect(await errorsOf(sized('web', 1, '1'), [cpus('namespace', '9'), config({ require: ['quota.*'] })])).toEqual([
      'policy.unchecked',
    ]);
  });

  test('a team needs each of its namespaces, and a glob needs to know them all', async () => {
    const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    expect(await uncheckedOf(cpus('team', '9', { namespaces: ['shop', 'bank'] }), cart)).toEqual(['quota.team']);
    expect(
      await uncheckedOf(cpus('team', '9', { namespaces: ['shop', 'bank'] }), [cart, inNamespace('bank', cart)]),
    ).toEqual([]);
    expect(await uncheckedOf(cpus('team', '9', { namespaces: ['sh*'] }), cart)).toEqual(['quota.team']);
    expect(
      await uncheckedOf(cpus('team', '9', { namespaces: ['sh*'] }), [cart, namespace('shop'), namespace('bank')]),
    ).toEqual([]);
  });

  test('a snapshot that could not list the quotas is not a cluster without any', async () => {
    const snapshot = (...kinds) => ({
      apiVersion: 'presync.dev/v1',
      kind: 'Snapshot',
      metadata: { name: 'prod' },
      spec: { listed: [{ kinds }], objects: [] },
    });
    expect(await uncheckedOf([], snapshot('Service'))).toEqual(['quota.limit-range', 'quota.resource-quota']);
    expect(await uncheckedOf([], snapshot('ResourceQuota', 'LimitRange'))).toEqual([]);
  });

  test('another render does not say what is pending', async () => {
    expect(await uncheckedOf(quota('namespace', { pending: { maxWorkloads: 1 } }), sized('cart', 1, '1'))).toEqual([
      'quota.pending-count',
    ]);
  });
});

describe('apps judged together', () => {
  const blamed = ({ findings }) => findings.map(({ app, rule }) => `${app} ${rule}`).sort();

  test('share the sums, and each that raises an exceeded one is told', async () => {
    const apps = { a: sized('a', 1, '2'), b: sized('b', 1, '2'), same: sized('same', 1, '1'), other: configMap('c') };
    const report = await judge(apps, [cpus('namespace', '4'), cpus('app', '2')], live(sized('same', 1, '1')));
    expect(blamed(report)).toEqual(['a quota.namespace', 'b quota.namespace']);
    expect(report.finding('quota.namespace').message).toContain('used 3 + requested 2 = 5');
    expect(report.usage.filter(({ scope }) => scope === 'namespace')).toMatchObject([
      { used: '0', requested: '5', exceeded: true },
    ]);
  });

  test("one app's ResourceQuota and LimitRange bind the others", async () => {
    const base = [resourceQuota({ cpu: '1' }), limitRange({ defaultRequest: { cpu: '2' } })];
    expect(blamed(await judge({ base, web: sized('web', 1, '1', { container: {} }) }))).toEqual([
      'web quota.resource-quota',
    ]);
  });

  test("an app's own Quota binds only that app, though it sums the others", async () => {
    const apps = { a: [sized('a', 1, '2'), cpus('namespace', '3')], b: sized('b', 1, '2') };
    expect(blamed(await judge(apps))).toEqual(['a quota.namespace']);
  });

  test('an object in two apps counts once, at its larger size', async () => {
    expect((await judge({ a: sized('web', 1, '3'), b: sized('web', 1, '2') }, cpus('namespace', '9'))).totals).toEqual({
      'requests.cpu': '3',
    });
  });

  test('each cluster has its own sums', async () => {
    const apps = ['a', 'b'].map((name) => ({ paths: [name], cluster: name }));
    const report = await judge({ a: sized('a', 1, '2'), b: sized('b', 1, '2') }, cpus('domain', '3'), undefined, {
      apps,
    });
    expect(report).toMatchObject({ ok: true, usage: [{ cluster: 'a' }, { cluster: 'b' }] });
  });
});

describe('the report', () => {
  test("points at the Application's own field", async () => {
    const app = application({ resources: { requests: { cpu: '2' }, limits: { cpu: '2' } } });
    const scratch = repo({ 'app/orders.yaml': app, '.presync/policy.yaml': [platformConfig(), cpus('app', '1')] });
    const { source, remedy } = (await scratch.check()).finding('quota.app');
    expect(source.excerpt).toContain('"cpu": "2"');
    expect(remedy).toContain('spec.resources.requests.cpu');
  });

  test('has a table of usage', async () => {
    const policy = [
      cpus('team', '4', { maxWorkloads: 1, namespaces: ['shop'] }),
      resourceQuota({ 'requests.storage': '1Gi' }),
    ];
    const report = await judge(
      [sized('web', undefined, '250m'), autoscaler('web', 2, 6)],
      policy,
      live(sized('cart', 1, '1')),
    );
    expect(formatText(report)).toContain(
      [
        'Quota usage',
        '  QUOTA                  FOR             RESOURCE          USED  REQUESTED  TOTAL   PEAK  LIMIT',
        '  Quota/team             team            requests.cpu         1       500m  1500m  2500m      4',
        '  Quota/team             team            workloads            1          1      2      2      1  exceeded',
        '  ResourceQuota/compute  namespace shop  requests.storage     0          0      0      0    1Gi  at least',
      ].join('\n'),
    );
  });
});
