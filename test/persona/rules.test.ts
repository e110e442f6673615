import { describe, expect, test } from 'vitest';
import {
  application,
  autoscaler,
  config,
  deployment,
  object,
  persona,
  platformConfig,
  podTemplate,
} from '../support/objects.ts';
import { checkApp } from '../support/repo.ts';

const rulesOf = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`).sort();
const judged = async (spec, fields, ...others) =>
  rulesOf(await checkApp([persona(spec), deployment('orders', fields), ...others])).filter(
    (it) => !it.includes('wiring.'),
  );
const [error, warning, info] = ['error', 'warning', 'info'].map((severity) => (rule) => `${severity} ${rule}`);

const limits = (cpu, memory) => ({ resources: { limits: { cpu, memory } } });
const sized = (amounts, requests) => ({ container: { resources: { limits: amounts, requests } } });
const only = (setting) => ({
  policies: {
    security: { runAsNonRoot: false, readOnlyRootFilesystem: false, allowPrivilegeEscalation: true, ...setting },
  },
});
const secured = (securityContext, pod) => ({ container: { securityContext }, pod: { securityContext: pod } });
const liveness = (path) => ({ container: { livenessProbe: { httpGet: { path, port: 80 } } } });
const NON_ROOT = only({ runAsNonRoot: true });
const NO_ESCALATION = only({ allowPrivilegeEscalation: false });
const ROOT = [error('persona.run-as-non-root')];
const ESCALATION = [error('persona.privilege-escalation')];
const BELOW_MIN = [error('persona.replicas-below-min')];

// The per-N cases restate Dorgu's own test tables. Where we judge otherwise, the name says so.
test.each([
  ['per-1: no constraints', {}, {}, []],
  ['per-2: CPU limit', limits('500m'), sized({ cpu: '1000m' }, { cpu: '100m' }), [warning('persona.cpu-limit')]],
  [
    'per-3: memory limit',
    limits(undefined, '512Mi'),
    sized({ memory: '1Gi' }, { memory: '128Mi' }),
    [warning('persona.memory-limit')],
  ],
  [
    'per-4, and a missing limit is unbounded',
    limits('1'),
    {},
    [warning('persona.no-limit'), warning('persona.no-requests')],
  ],
  ['per-5: within limits', limits('1000m', '1Gi'), sized({ cpu: '500m', memory: '512Mi' }, { cpu: '1m' }), []],
  ['equal limits, with requests taken from them', limits('1', '1Gi'), sized({ cpu: '1000m', memory: '1024Mi' }), []],
  ["a pod's limit bounds its containers", limits('1'), { pod: limits('1') }, []],
  ['per-6: below the minimum', { scaling: { minReplicas: 3 } }, { replicas: 1 }, BELOW_MIN],
  [
    'per-6: above the maximum',
    { scaling: { maxReplicas: 5 } },
    { replicas: 10 },
    [warning('persona.replicas-above-max')],
  ],
  ['per-6: between', { scaling: { minReplicas: 2, maxReplicas: 10 } }, { replicas: 5 }, []],
  ['at both bounds', { scaling: { minReplicas: 2, maxReplicas: 2 } }, { replicas: 2 }, []],
  ['per-7: absent replicas are 1', { scaling: { minReplicas: 2 } }, {}, BELOW_MIN],
  ['an explicit 0 stays 0', { scaling: { minReplicas: 1 } }, { replicas: 0 }, BELOW_MIN],
  ['per-8: no liveness probe', { health: { livenessPath: '/health' } }, {}, [warning('persona.liveness-missing')]],
  [
    'per-8: another path',
    { health: { livenessPath: '/health' } },
    liveness('/healthz'),
    [info('persona.liveness-path')],
  ],
  ['a probe without a path is on /', { health: { livenessPath: '/' } }, liveness(undefined), []],
  ['per-9: no readiness probe', { health: { readinessPath: '/ready' } }, {}, [warning('persona.readiness-missing')]],
  [
    'any readiness probe will do',
    { health: { readinessPath: '/ready' } },
    { container: { readinessProbe: { tcpSocket: { port: 80 } } } },
    [],
  ],
  ['per-10: may run as root', NON_ROOT, {}, ROOT],
  ['non-root on the container alone', NON_ROOT, secured({ runAsNonRoot: true }), []],
  ['the container overrides the pod', NON_ROOT, secured({ runAsNonRoot: false }, { runAsNonRoot: true }), ROOT],
  ['user 0', NON_ROOT, secured({}, { runAsNonRoot: true, runAsUser: 0 }), ROOT],
  ['per-11: writable root', only({ readOnlyRootFilesystem: true }), {}, [warning('persona.read-only-root')]],
  ['per-12: escalation', NO_ESCALATION, secured({ allowPrivilegeEscalation: true }), ESCALATION],
  ['escalation that is not set', NO_ESCALATION, {}, ESCALATION],
  [
    'SYS_ADMIN',
    NO_ESCALATION,
    secured({ allowPrivilegeEscalation: false, capabilities: { add: ['SYS_ADMIN'] } }),
    ESCALATION,
  ],
  [
    'privileged',
    NO_ESCALATION,
    secured({ allowPrivilegeEscalation: false, privileged: true }),
    [error('output.schema'), ...ESCALATION],
  ],
  ['a Windows pod cannot set it', NO_ESCALATION, { pod: { os: { name: 'windows' } } }, []],
  [
    'per-13: hardened',
    { policies: { security: {} } },
    secured({ readOnlyRootFilesystem: true, allowPrivilegeEscalation: false }, { runAsNonRoot: true }),
    [],
  ],
  ['no defaults without a security block', { policies: { security: null } }, {}, []],
])('%s', async (_, spec, fields, expected) => {
  expect(await judged(spec, fields)).toEqual(expected);
});

describe('what surrounds a workload', () => {
  test("an autoscaler's bounds stand for replicas", async () => {
    const scaling = { scaling: { minReplicas: 2, maxReplicas: 5 } };
    expect(await judged(scaling, { replicas: 1 }, autoscaler('orders', 2, 5))).toEqual([]);
    expect(await judged(scaling, { replicas: 3 }, autoscaler('orders', undefined, 6))).toEqual([
      ...BELOW_MIN,
      warning('persona.replicas-above-max'),
    ]);
    expect(await judged(scaling, {}, autoscaler('orders', 2, 5, 'StatefulSet'))).toEqual(BELOW_MIN);
    const keda = object('keda.sh/v1alpha1', 'ScaledObject', 'queue', {
      spec: { scaleTargetRef: { name: 'orders' }, minReplicaCount: 2, maxReplicaCount: 5 },
    });
    expect(await judged(scaling, {}, keda)).toEqual([]);
  });

  test('an autoscaler that will not act does not stand for them', async () => {
    const scaling = { scaling: { minReplicas: 2 } };
    const scaler = autoscaler('orders', 2, 5);
    const skipped = { ...scaler, metadata: { ...scaler.metadata, annotations: { 'argocd.argoproj.io/hook': 'Skip' } } };
    const astray = {
      ...scaler,
      spec: { ...scaler.spec, scaleTargetRef: { ...scaler.spec.scaleTargetRef, apiVersion: 'example.com/v1' } },
    };
    expect([
      await judged(scaling, { replicas: 0 }, scaler),
      await judged(scaling, {}, skipped),
      await judged(scaling, {}, astray),
    ]).toEqual([BELOW_MIN, BELOW_MIN, BELOW_MIN]);
  });

  test("a Rollout's replicas stand for those of the Deployment that it takes its pods from", async () => {
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'orders' };
    const rollout = (replicas) =>
      object('argoproj.io/v1alpha1', 'Rollout', 'canary', { spec: { replicas, workloadRef } });
    expect(await judged({ scaling: { minReplicas: 2 } }, { replicas: 0 }, rollout(2))).toEqual([]);
    expect(await judged({ scaling: { minReplicas: 2 } }, { replicas: 0 }, rollout(1))).toEqual(BELOW_MIN);
  });

  test('a LimitRange supplies what a container leaves out', async () => {
    const range = (cpu) =>
      object('v1', 'LimitRange', 'defaults', { spec: { limits: [{ type: 'Container', default: { cpu } }] } });
    expect(await judged(limits('1'), {}, range('1'))).toEqual([]);
    expect(await judged(limits('1'), {}, range('2'))).toEqual([warning('persona.cpu-limit')]);
  });

  test('init containers face the security checks, and a sidecar needs no probe', async () => {
    const other = { name: 'other', image: 'other' };
    expect(
      await judged(NO_ESCALATION, {
        ...secured({ allowPrivilegeEscalation: false }),
        pod: { initContainers: [other] },
      }),
    ).toEqual(ESCALATION);
    const containers = [other, { name: 'main', image: 'main', ...liveness('/live').container }];
    expect(await judged({ health: { livenessPath: '/live' } }, { pod: { containers } })).toEqual([]);
  });
});

describe('matching', () => {
  const matched = async (name, ...workloads) =>
    (await checkApp([persona({ name }), ...workloads])).personas[0].workloads.map((it) => it.name);
  const labelled = (name, labels) => deployment(name, { metadata: { labels } });
  const selecting = (name, app) => deployment(name, { selector: { matchLabels: { app } }, template: podTemplate(app) });

  test('per-19 to per-22: the first step that matches decides, with every workload at it', async () => {
    expect(
      await matched(
        'web',
        deployment('web'),
        labelled('web-canary', { 'app.kubernetes.io/name': 'web' }),
        labelled('b', { app: 'web' }),
      ),
    ).toEqual(['web-canary']);
    expect(await matched('web', deployment('web'), labelled('b', { app: 'web' }))).toEqual(['b']);
    expect(await matched('checkout-api', selecting('checkout-api-v2', 'checkout-api'))).toEqual(['checkout-api-v2']);
    expect(await matched('web', deployment('other', { template: podTemplate('web') }))).toEqual([]);
    expect(await matched('web', selecting('web-blue', 'web'), selecting('web-green', 'web'))).toEqual([
      'web-blue',
      'web-green',
    ]);
  });

  test('"*" covers its namespace and no other', async () => {
    expect(
      await matched('*', deployment('a'), deployment('b'), deployment('c', { metadata: { namespace: 'other' } })),
    ).toEqual(['a', 'b']);
  });

  test('a persona without a namespace holds in all', async () => {
    const everywhere = persona(NON_ROOT, { namespace: undefined });
    expect(rulesOf(await checkApp(deployment('orders', { metadata: { namespace: 'other' } }), everywhere))).toEqual(
      ROOT,
    );
  });

  test.each([
    ['apps/v1', 'StatefulSet', (template) => ({ spec: { template } })],
    ['apps/v1', 'DaemonSet', (template) => ({ spec: { template } })],
    ['apps/v1', 'ReplicaSet', (template) => ({ spec: { template } })],
    ['batch/v1', 'Job', (template) => ({ spec: { template } })],
    ['batch/v1', 'CronJob', (template) => ({ spec: { jobTemplate: { spec: { template } } } })],
    ['v1', 'Pod', ({ spec }) => ({ spec })],
    ['argoproj.io/v1alpha1', 'Rollout', (template) => ({ spec: { template } })],
  ])('a %s %s is a workload', async (apiVersion, kind, fields) => {
    const result = await checkApp([
      persona(NON_ROOT),
      object(apiVersion, kind, 'orders', fields(podTemplate('orders'))),
    ]);
    expect(result.finding('persona.run-as-non-root').object.kind).toBe(kind);
  });

  test('only the governing policy satisfies persona.missing', async () => {
    const raised = config({ rules: { 'persona.missing': 'error' } });
    expect((await checkApp(deployment('orders'))).findings).toEqual([]);
    expect((await checkApp([deployment('orders'), persona()], raised)).errors).toEqual(['persona.missing']);
    expect((await checkApp(deployment('orders'), [raised, persona()])).errors).toEqual([]);
  });
});

describe('status', () => {
  const statusOf = ({ personas: [{ phase, health, conditions }] }) => [
    phase,
    health,
    ...conditions.map((it) => `${it.type}=${it.status}/${it.reason}`),
  ];

  test('per-23: no match is Pending', async () => {
    const result = await checkApp([persona({ name: 'billing' }), deployment('web')]);
    expect(rulesOf(result)).toEqual([info('persona.unmatched')]);
    expect(statusOf(result)).toEqual(['Pending', 'NotObserved', 'Ready=False/NoDeployment', 'Validated=True/Skipped']);
  });

  test('per-24: warnings pass, and leave it Active', async () => {
    const result = await checkApp(deployment('orders', sized({ memory: '512Mi' })), [
      persona(limits(undefined, '96Mi')),
      config({ mode: 'advisory' }),
    ]);
    expect([result.ok, result.warnings]).toEqual([true, ['persona.memory-limit']]);
    expect(statusOf(result)).toEqual(['Active', 'NotObserved', 'Ready=True/Active', 'Validated=True/Passed']);
  });

  test("per-25: an error fails and is Degraded, and another namespace's persona says nothing", async () => {
    const result = await checkApp(deployment('orders'), persona({ scaling: { minReplicas: 3 } }));
    expect([result.ok, ...statusOf(result)]).toEqual([
      false,
      'Degraded',
      'NotObserved',
      'Ready=False/Issues',
      'Validated=False/ValidationFailed',
    ]);
    expect(
      await checkApp(deployment('orders'), persona({ scaling: { minReplicas: 3 } }, { namespace: 'bank' })),
    ).toMatchObject({ findings: [], personas: [] });
  });
});

describe('the persona itself', () => {
  test('a generated workload satisfies the security defaults', async () => {
    expect(
      (
        await checkApp(application(), [
          platformConfig(),
          persona({ policies: { security: {} }, ...limits('1', '1Gi') }),
        ])
      ).findings,
    ).toEqual([]);
  });

  test('an unknown field warns, and the rest still holds', async () => {
    expect(await judged({ scaling: { minReplicas: 2, burst: 1 } })).toEqual([
      ...BELOW_MIN,
      warning('input.unknown-field'),
    ]);
  });

  test.each([limits(undefined, '1GB'), { scaling: { minReplicas: 5, maxReplicas: 2 } }, { tier: 'backend' }])(
    '%j is invalid',
    async (spec) => {
      expect(await judged(spec)).toEqual([error('input.invalid')]);
    },
  );

  test("emitPersonas emits the app's own, and never policy's", async () => {
    const app = [persona({}, { name: 'own' }), deployment('orders')];
    expect((await checkApp(app)).kinds).toEqual(['Deployment']);
    const emitted = await checkApp(app, [config({ emitPersonas: true }), persona()]);
    expect(emitted.objects.filter(({ kind }) => kind === 'ApplicationPersona')).toEqual([app[0]]);
  });
});
