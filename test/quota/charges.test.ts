import { describe, expect, test } from 'vitest';
import { scaledCount } from '../../src/rules/quota/replicas.ts';
import { application, autoscaler, config, configMap, deployment, object, platformConfig } from '../support/objects.ts';
import {
  charged,
  claim,
  claimSpec,
  cpu,
  judge,
  limitRange,
  live,
  livePod,
  quota,
  requests,
  resourceQuota,
  service,
  sized,
  workload,
} from './objects.ts';

/** `4` is an init container and `+4` a sidecar. */
function pod(inits, apps, rest = {}) {
  const container = (prefix) => (amount, index) => ({
    name: `${prefix}${index}`,
    image: 'i',
    ...cpu(amount.replace('+', '')),
    ...(amount.startsWith('+') && { restartPolicy: 'Always' }),
  });
  const spec = { initContainers: inits.map(container('init')), containers: apps.map(container('app')), ...rest };
  return object('v1', 'Pod', 'web', { spec });
}

describe("Kubernetes' own cases", () => {
  test.each([
    [['4'], ['1'], '4'],
    [['2'], ['2', '3'], '5'],
    [['5', '+1', '+2', '+3'], ['1'], '7'],
    [['5', '+1', '+2', '5', '+3'], ['1'], '8'],
    [['+10', '200'], ['100'], '210'],
    [['+1', '3'], ['1'], '4'],
    [['3', '+1'], ['1'], '3'],
  ])('init containers %j beside %j cost %s', async (inits, apps, total) => {
    expect(await charged(pod(inits, apps), ['cpu'])).toEqual([total]);
  });

  test('overhead comes on top', async () => {
    const overhead = config({ quota: { podOverhead: { kata: { cpu: '1', memory: '1Gi' } } } });
    const defaults = limitRange({ defaultRequest: { memory: '0' } });
    const app = pod(['2'], ['2', '3'], { runtimeClassName: 'kata' });
    expect(await charged(app, ['cpu', 'memory'], [overhead, defaults])).toEqual(['6', '1Gi']);
  });

  test('a pod-level value replaces the sum of its resource alone', async () => {
    const containers = (values) => [{ name: 'main', image: 'i', ...requests(values) }];
    const both = pod([], [], {
      ...requests({ cpu: '8m', memory: '6Mi' }),
      containers: containers({ cpu: '2m', memory: '3Mi' }),
    });
    expect(await charged(both, ['cpu', 'memory'])).toEqual(['8m', '6Mi']);
    expect(await charged(pod([], ['2m'], requests({ memory: '2Mi' })), ['cpu', 'memory'])).toEqual(['2m', '2Mi']);
  });

  const two = [
    { name: 'a', port: 80 },
    { name: 'b', port: 81, nodePort: 30081 },
  ];
  test.each([
    [{ type: 'LoadBalancer' }, ['1', '1', '1']],
    [{ type: 'NodePort', ports: two }, ['1', '0', '2']],
    [{}, ['1', '0', '0']],
    [{ type: 'LoadBalancer', ports: two, allocateLoadBalancerNodePorts: false }, ['1', '1', '1']],
  ])('a Service %j', async (spec, counts) => {
    expect(await charged(service('web', spec), ['services', 'services.loadbalancers', 'services.nodeports'])).toEqual(
      counts,
    );
  });

  test('percentages round up or down, and text needs its sign', () => {
    expect([scaledCount('90%', 95n, 'up'), scaledCount('90%', 95n, 'down'), scaledCount('90', 95n, 'up')]).toEqual([
      86n,
      85n,
      undefined,
    ]);
  });
});

describe('pods', () => {
  test('each request is rounded up to a thousandth before it is summed', async () => {
    expect(await charged(sized('web', 10, '0.1m'), ['cpu'])).toEqual(['10m']);
  });

  test('a request follows the limit, before any default', async () => {
    const app = deployment('web', { container: { resources: { limits: { cpu: '2', 'example.com/gpu': 1 } } } });
    const defaults = limitRange({ defaultRequest: { cpu: '100m' } });
    expect(await charged(app, ['cpu', 'requests.example.com/gpu'], defaults)).toEqual(['2', '1']);
  });

  test('keys that Kubernetes never enforces limit nothing', async () => {
    const app = deployment('web', { container: { resources: { limits: { 'example.com/gpu': 1 } } } });
    const hard = { 'example.com/gpu': '0', 'limits.example.com/gpu': '0', 'count/deployments': '0' };
    expect(await judge(app, resourceQuota(hard))).toMatchObject({ ok: true, usage: [] });
  });

  test.each([
    ['Deployment', {}, '1', '2'],
    ['Deployment', { replicas: 10 }, '10', '13'],
    ['Deployment', { replicas: 2, strategy: { rollingUpdate: { maxSurge: 5 } } }, '2', '4'],
    ['Deployment', { replicas: 0 }, '0', '0'],
    ['Deployment', { replicas: 2_000_000_000 }, '2000000000', '2500000000'],
    ['StatefulSet', { replicas: 3 }, '3', '3'],
    ['ReplicaSet', { replicas: 3 }, '3', '3'],
    ['ReplicationController', { replicas: 3 }, '3', '3'],
    ['Rollout', { replicas: 4, strategy: { canary: {} } }, '4', '5'],
    ['Rollout', { replicas: 4, strategy: { blueGreen: { activeService: 'web' } } }, '4', '8'],
    ['Job', { parallelism: 5, completions: 3 }, '3', '3'],
    ['Job', { parallelism: 5 }, '5', '5'],
    ['Job', { completions: 5 }, '1', '1'],
    ['Job', { suspend: true }, '0', '0'],
    ['CronJob', { job: { parallelism: 2 } }, '2', '2'],
    ['CronJob', { suspend: true }, '0', '0'],
    ['DaemonSet', {}, '7', '7'],
    ['DaemonSet', { updateStrategy: { rollingUpdate: { maxSurge: '20%', maxUnavailable: 0 } } }, '7', '9'],
  ])('a %s with %j has %s pods, and %s at its peak', async (kind, spec, total, peak) => {
    const { usage } = await judge(workload(kind, 'web', spec), [
      resourceQuota({ pods: '1E' }),
      config({ quota: { nodes: 7 } }),
    ]);
    expect(usage).toMatchObject([{ total, peak }]);
  });

  test("an autoscaler's bounds stand for replicas, unless those are zero", async () => {
    const scaled = { scaleTargetRef: { name: 'web' }, minReplicaCount: 3, maxReplicaCount: 6 };
    const usageOf = async (...app) => (await judge(app, resourceQuota({ pods: '99' }))).usage;
    expect(await usageOf(sized('web', 9, '1'), autoscaler('web', 2, 4))).toMatchObject([{ total: '2', peak: '4' }]);
    expect(await usageOf(sized('web', 0, '1'), autoscaler('web', 2, 4))).toMatchObject([{ total: '0', peak: '0' }]);
    expect(await usageOf(sized('web', 9, '1'), autoscaler('web', 2, 4, 'StatefulSet'))).toMatchObject([{ total: '9' }]);
    const keda = object('keda.sh/v1alpha1', 'ScaledObject', 'web', { spec: scaled });
    expect(await usageOf(sized('web', undefined, '1'), keda)).toMatchObject([{ total: '3', peak: '6' }]);
  });

  test('Jobs with the same generateName are each charged', async () => {
    const hook = workload('Job', undefined, { metadata: { generateName: 'migrate-' } });
    expect(await charged([hook, hook], ['pods'])).toEqual(['2']);
  });
});

describe('what cannot be known is listed', () => {
  const appQuota = (hard) => quota('app', { hard });
  test.each([
    ['quota.nodes', workload('DaemonSet', 'agent'), { cpu: '9' }],
    ['quota.podOverhead', sized('web', 1, '1', { pod: { runtimeClassName: 'kata' } }), { cpu: '9' }],
    ['quota.defaultStorageClass', claim('data', '1Gi'), { 'fast.storageclass.storage.k8s.io/requests.storage': '9Gi' }],
    ['cannot be told', object('example.com/v1', 'Db', 'db', { spec: { containers: [{ name: 'a' }] } }), { cpu: '9' }],
    [
      'devices are not counted',
      sized('web', 1, '1', { pod: { resourceClaims: [{ name: 'a', resourceClaimTemplateName: 'a' }] } }),
      { 'gpu.deviceclass.resource.k8s.io/devices': '1' },
    ],
  ])('%s', async (words, app, hard) => {
    const report = await judge(app, appQuota(hard));
    expect(report).toMatchObject({ ok: true, usage: [{ complete: false }] });
    expect(report.notChecked.find(({ rule }) => rule === 'quota.app').reason).toContain(words);
  });

  test('a DaemonSet fails when even one pod is too much, and state knows its nodes', async () => {
    const agent = workload('DaemonSet', 'agent');
    expect((await judge(agent, appQuota({ cpu: '500m' }))).errors).toEqual(['quota.app']);
    const state = { ...agent, status: { desiredNumberScheduled: 4 } };
    expect(await charged(agent, ['pods'], config({ quota: { nodes: 9 } }), state)).toEqual(['4']);
  });
});

describe('injected containers', () => {
  const annotated = (annotations) => {
    const app = deployment('web', { container: { resources: { limits: { cpu: '200m' } } } });
    app.spec.template.metadata.annotations = annotations;
    return app;
  };
  const JAVA = 'instrumentation.opentelemetry.io/inject-java';
  const injecting = (injectedContainers) => config({ quota: { injectedContainers } });

  test("an Application is charged for OpenTelemetry's init container", async () => {
    const report = await judge(application(), [platformConfig(), quota('app', { hard: { 'limits.cpu': '2' } })]);
    expect(report.peaks).toEqual({ 'limits.cpu': '2500m' });
    expect(report.finding('quota.peak').remedy).toBe('Lower spec.autoscaling.maxReplicas, or have the quota raised.');
    expect(report.finding('quota.peak').message).toContain('injects opentelemetry-auto-instrumentation-java with 500m');
  });

  test('the pod decides before its namespace does', async () => {
    const namespace = {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'shop', annotations: { [JAVA]: 'true' } },
    };
    expect(await charged([annotated({}), namespace], ['limits.cpu'])).toEqual(['500m']);
    expect(await charged([annotated({ [JAVA]: 'false' }), namespace], ['limits.cpu'])).toEqual(['200m']);
  });

  test('policy resizes, removes and adds them', async () => {
    const java = (value) => injecting({ 'opentelemetry-auto-instrumentation-java': value });
    const app = annotated({ [JAVA]: 'true' });
    expect(await charged(app, ['limits.cpu'], java({ resources: { limits: { cpu: '1' } } }))).toEqual(['1']);
    expect(await charged(app, ['limits.cpu'], java(false))).toEqual(['200m']);
    const proxy = (rest) => injecting({ proxy: { resources: { limits: { cpu: '2' } }, ...rest } });
    expect(await charged(app, ['limits.cpu'], proxy({ namespaces: ['sh*'] }))).toEqual(['2200m']);
    expect(await charged(app, ['limits.cpu'], proxy({ namespaces: ['bank'] }))).toEqual(['500m']);
    expect(await charged(app, ['limits.cpu'], proxy({ podSelector: { matchLabels: { app: 'cart' } } }))).toEqual([
      '500m',
    ]);
  });
});

describe('storage', () => {
  const FAST = 'fast.storageclass.storage.k8s.io/requests.storage';
  const set = (replicas, rest) =>
    workload('StatefulSet', 'db', {
      replicas,
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec('10Gi') }],
      ...rest,
    });
  const KEYS = ['persistentvolumeclaims', 'requests.storage'];

  test('a class comes from the annotation, the field or the default, and "" is none', async () => {
    const annotated = claim('a', '1Gi', { storageClassName: 'slow' });
    annotated.metadata.annotations = { 'volume.beta.kubernetes.io/storage-class': 'fast' };
    const app = [
      annotated,
      claim('b', '2Gi', { storageClassName: 'fast' }),
      claim('c', '4Gi'),
      claim('d', '8Gi', { storageClassName: '' }),
    ];
    expect(await charged(app, [FAST, 'requests.storage'], config({ quota: { defaultStorageClass: 'fast' } }))).toEqual([
      '7Gi',
      '15Gi',
    ]);
    const metadata = { name: 'fast', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } };
    expect(await charged(app, [FAST], [], { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata })).toEqual(
      ['7Gi'],
    );
  });

  test('a claim is rounded up to a byte', async () => {
    expect(await charged(claim('a', '1500m'), ['requests.storage'])).toEqual(['2']);
  });

  test('each pod has the claims of its ephemeral volumes', async () => {
    const volumes = [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claimSpec('1Gi') } } }];
    expect(await charged(sized('web', 3, '1', { pod: { volumes } }), KEYS)).toEqual(['3', '3Gi']);
  });

  test("a StatefulSet's claims count once, at their real size, and outlive a scale-down", async () => {
    const claims = [claim('data-db-0', '20Gi'), claim('data-db-1', '10Gi')];
    expect(await charged(set(3), KEYS)).toEqual(['3', '30Gi']);
    expect(await charged(set(3), KEYS, [], [live(set(2)), ...claims])).toEqual(['3', '40Gi']);
    expect(await charged(set(1), KEYS, [], [live(set(2)), ...claims])).toEqual(['2', '30Gi']);
    expect(await charged(set(1), KEYS, [], live(set(2)))).toEqual(['2', '20Gi']);
    const deleting = { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } };
    expect(await charged(set(1, deleting), KEYS, [], live(set(2)))).toEqual(['1', '10Gi']);
    expect(await charged(set(2, { ordinals: { start: 1 } }), KEYS, [], claims)).toEqual(['3', '40Gi']);
  });
});

describe('object counts', () => {
  test('any kind can be counted, by the plural that its CRD gives', async () => {
    const names = { kind: 'Cactus', plural: 'cacti' };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'cacti.example.com', {
      spec: { group: 'example.com', names, scope: 'Namespaced', versions },
    });
    const app = [
      crd,
      object('example.com/v1', 'Cactus', 'a'),
      configMap('a'),
      sized('web', 2, '1'),
      resourceQuota({}, { name: 'own' }),
    ];
    const keys = [
      'count/cacti.example.com',
      'configmaps',
      'count/deployments.apps',
      'count/replicasets.apps',
      'count/pods',
      'resourcequotas',
    ];
    expect(await charged(app, keys, [], [configMap('a'), configMap('b')])).toEqual(['1', '2', '1', '1', '2', '1']);
  });

  test('history builds up to a peak', async () => {
    const report = await judge(workload('CronJob', 'nightly'), resourceQuota({ 'count/jobs.batch': '4' }));
    expect(report).toMatchObject({ ok: true, usage: [{ total: '1', peak: '5' }] });
    expect(report.finding('quota.peak').remedy).toContain('successfulJobsHistoryLimit');
  });
});

describe('scopes', () => {
  const affinity = {
    podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'z', namespaceSelector: {} }] },
  };
  const app = [
    workload('Job', 'one', { pod: { activeDeadlineSeconds: 60, priorityClassName: 'high' } }),
    workload('Job', 'two', { parallelism: 2, activeDeadlineSeconds: 60, container: {} }),
    sized('four', 4, '1', { pod: { affinity, priorityClassName: 'low' } }),
  ];
  const priority = (operator, values) => ({
    scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] },
  });

  test.each([
    [{ scopes: ['Terminating'] }, '1'],
    [{ scopes: ['NotTerminating'] }, '6'],
    [{ scopes: ['BestEffort'] }, '2'],
    [{ scopes: ['NotBestEffort', 'NotTerminating'] }, '4'],
    [{ scopes: ['CrossNamespacePodAffinity'] }, '4'],
    [priority('In', ['high']), '1'],
    [priority('NotIn', ['high']), '6'],
    [priority('Exists'), '5'],
    [priority('DoesNotExist'), '2'],
  ])('%j holds %s pods, and no other object', async (scoping, pods) => {
    const { totals } = await judge(app, resourceQuota({ pods: '99', 'count/jobs.batch': '0' }, scoping));
    expect(totals).toEqual({ pods, 'count/jobs.batch': '0' });
  });

  test('an empty pod-level resources makes a pod BestEffort', async () => {
    const policy = resourceQuota({ pods: '9' }, { scopes: ['BestEffort'] });
    expect((await judge(sized('web', 1, '1', { pod: { resources: {} } }), policy)).totals).toEqual({ pods: '1' });
  });

  test('a default PriorityClass fills in', async () => {
    const policy = [
      resourceQuota({ pods: '99' }, priority('In', ['high'])),
      config({ quota: { defaultPriorityClass: 'high' } }),
    ];
    expect((await judge(app, policy)).totals).toEqual({ pods: '3' });
  });

  test('VolumeAttributesClass selects claims', async () => {
    const scopeSelector = {
      matchExpressions: [{ scopeName: 'VolumeAttributesClass', operator: 'In', values: ['gold'] }],
    };
    const claims = [claim('a', '1Gi', { volumeAttributesClassName: 'gold' }), claim('b', '2Gi')];
    expect((await judge(claims, resourceQuota({ 'requests.storage': '9Gi' }, { scopeSelector }))).totals).toEqual({
      'requests.storage': '1Gi',
    });
  });
});

describe('what a manifest claims of itself', () => {
  test("does not replace its RuntimeClass's overhead", async () => {
    const kata = config({ quota: { podOverhead: { kata: { cpu: '250m' } } } });
    const web = sized('web', 1, '1', { pod: { runtimeClassName: 'kata', overhead: {} } });
    expect(await charged(web, ['cpu'], kata)).toEqual(['1250m']);
  });

  test('does not make a new Pod one that was already admitted', async () => {
    const injecting = config({ quota: { injectedContainers: { proxy: cpu('1') } } });
    expect(await charged(livePod('copy', '1'), ['cpu'], injecting)).toEqual(['2']);
  });

  test("does not shed a live quota's usage by spelling its key otherwise", async () => {
    const state = [resourceQuota({ cpu: '4' }, { used: { cpu: '4' } }), live(sized('web', 1, '2'))];
    const report = await judge([sized('web', 1, '3'), resourceQuota({ 'requests.cpu': '4' })], [], state);
    expect(report.totals).toEqual({ 'requests.cpu': '5' });
  });
});
