import { describe, expect, test } from 'vitest';
import { kindKey } from '../../src/kube/object.ts';
import { WORKLOAD_KINDS } from '../../src/kube/workload.ts';
import { autoscaler, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const KINDS = [...WORKLOAD_KINDS.map(kindKey), 'Service', 'LimitRange'];
const snapshot = (objects) => ({
  apiVersion: 'presync.dev/v1',
  kind: 'Snapshot',
  metadata: { name: 'prod' },
  spec: { listed: [{ kinds: KINDS }], objects },
});
const check = (objects, state = []) =>
  repo({ 'app/all.yaml': objects, 'state.yaml': snapshot(state) }).check({ state: 'state.yaml' });

/** Each row is a name, the app's objects, what a finding says (or null for none), and objects in the cluster. */
function table(rule, rows) {
  test.each(rows.map(([name, objects, says, state]) => [name, { objects, says, state }]))('%s', async (_, row) => {
    const { findings, errors } = await check(row.objects, row.state);
    expect(errors).toEqual([]);
    const messages = findings.filter((it) => it.rule === rule).map(({ message }) => message);
    expect(messages).toEqual(row.says ? [expect.stringContaining(row.says)] : []);
  });
}

const ports = [{ name: 'http', containerPort: 8080 }];
const web = deployment('web', { container: { ports } });
const service = (spec) =>
  object('v1', 'Service', 'web', { spec: { selector: { app: 'web' }, ports: [{ name: 'web', port: 80 }], ...spec } });
const budget = (spec) =>
  object('policy/v1', 'PodDisruptionBudget', 'web', { spec: { selector: { matchLabels: { app: 'web' } }, ...spec } });

describe('wiring.selector', () => {
  const selecting = (selector) => service({ selector });
  const oldPod = object('v1', 'Pod', 'web-1-a', {
    metadata: { labels: { app: 'old' }, ownerReferences: [{ kind: 'ReplicaSet', name: 'web-1' }] },
    spec: web.spec.template.spec,
  });
  table('wiring.selector', [
    ['a typo', [web, selecting({ app: 'wbe' })], 'Deployment shop/web have app=web'],
    ['a budget', [budget({ maxUnavailable: 1 })], 'protect nothing'],
    ['pods that the sync relabels', [web, selecting({ app: 'old' })], 'has app=old', [oldPod]],
    ["another app's pods", [service()], null, [web]],
    ['no selector', [selecting({})], null],
    ["a controller's label", [web, selecting({ app: 'web', 'statefulset.kubernetes.io/pod-name': 'web-0' })], null],
    ['an elected label', [web, selecting({ app: 'web', role: 'leader' })], null],
    ['a removed version', [{ ...web, apiVersion: 'extensions/v1beta1' }, service()], null],
    ["an operator's pods", [object('example.com/v1', 'Database', 'db'), selecting({ cluster: 'db' })], null],
  ]);

  test('is not checked without state', async () => {
    expect(await checkApp(service())).toMatchObject({ findings: [], unchecked: ['wiring.selector'] });
  });
});

describe('wiring.port', () => {
  const targeting = (targetPort, protocol) => service({ ports: [{ port: 80, targetPort, protocol }] });
  const probing = (port) => deployment('web', { container: { ports, livenessProbe: { tcpSocket: { port } } } });
  const ingress = (port) =>
    object('networking.k8s.io/v1', 'Ingress', 'web', { spec: { defaultBackend: { service: { name: 'web', port } } } });
  const route = (backend) =>
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { spec: { rules: [{ backendRefs: [backend] }] } });
  table('wiring.port', [
    ['a target port by another name', [web, targeting('web')], 'no TCP port named'],
    ['a target port of another protocol', [web, targeting('http', 'UDP')], 'no UDP port named'],
    ['a target port by its name', [web, targeting('http')], null],
    ['an undeclared number', [web, targeting(9090)], null],
    ['a headless Service', [web, service({ clusterIP: 'None', ports: [{ port: 80, targetPort: 'web' }] })], null],
    ["a sidecar's port", [web, targeting('linkerd-admin')], null],
    ['a probe of another name', [probing('health')], 'livenessProbe could never succeed'],
    ['a probe of its port', [probing('http')], null],
    ["an Ingress to the pod's port", [web, service(), ingress({ number: 8080 })], 'It has 80 (web)'],
    ["an Ingress to the Service's port", [web, service(), ingress({ name: 'web' })], null],
    ["an Ingress to an annotation's backend", [ingress({ name: 'use-annotation' })], null],
    ['a route to no Service', [route({ name: 'web', port: 80 })], 'neither in this sync'],
    ['a route to a Service in the cluster', [route({ name: 'web', port: 80 })], null, [service()]],
    ['a route to another kind', [route({ group: 'example.com', kind: 'Backend', name: 'web', port: 80 })], null],
  ]);
});

describe('wiring.claim', () => {
  const claim = (mode, spec) =>
    object('v1', 'PersistentVolumeClaim', 'data', {
      spec: { accessModes: [mode], resources: { requests: { storage: '1Gi' } }, ...spec },
    });
  const once = claim('ReadWriteOnce');
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const user = ({ pod, ...spec } = {}, name = 'web') => deployment(name, { ...spec, pod: { volumes, ...pod } });
  const recreate = { strategy: { type: 'Recreate' } };
  const pinned = { pod: { nodeSelector: { 'kubernetes.io/hostname': 'a' } } };
  table('wiring.claim', [
    ['a rolling update', [once, user()], 'keeps its old pod'],
    ['replicas', [once, user({ ...recreate, replicas: 2 })], 'up to 2 pods'],
    ['an autoscaler', [once, user(recreate), autoscaler('web', 1, 3)], 'up to 3 pods'],
    ['two workloads', [once, user(recreate), user(recreate, 'api')], 'shares it with Deployment shop/web'],
    ['a claim in the cluster', [user()], 'keeps its old pod', [once]],
    ['one node, but one pod only', [claim('ReadWriteOncePod'), user(pinned)], 'A second pod'],
    ['Recreate', [once, user(recreate)], null],
    ['an update that stops the old pod', [once, user({ strategy: { rollingUpdate: { maxUnavailable: 1 } } })], null],
    ['one node', [once, user(pinned)], null],
    ['a local volume', [claim('ReadWriteOnce', { storageClassName: 'local-path' }), user()], null],
    ['ReadWriteMany', [claim('ReadWriteMany'), user({ replicas: 2 })], null],
  ]);
});

describe('wiring.eviction', () => {
  const of = (replicas) => deployment('web', { replicas });
  table('wiring.eviction', [
    ['none unavailable', [of(3), budget({ maxUnavailable: 0 })], 'maxUnavailable is 0'],
    ['a share that rounds up to all', [of(2), budget({ minAvailable: '60%' })], 'has 2 pods'],
    ["an autoscaler's minimum", [of(3), autoscaler('web', 1, 3), budget({ minAvailable: 1 })], "autoscaler's minimum"],
    ['one to spare', [of(2), budget({ minAvailable: 1 })], null],
    ['no pods', [of(0), budget({ minAvailable: 1 })], null],
  ]);
});

describe('wiring.autoscaler', () => {
  const scaler = autoscaler('web', 1, 3);
  const sized = (resources) => deployment('web', { container: { resources } });
  const requesting = sized({ requests: { cpu: '100m' } });
  const range = object('v1', 'LimitRange', 'defaults', {
    spec: { limits: [{ type: 'Container', defaultRequest: { cpu: '100m' } }] },
  });
  const keda = object('keda.sh/v1alpha1', 'ScaledObject', 'web', { spec: { scaleTargetRef: { name: 'web' } } });
  table('wiring.autoscaler', [
    ['no target', [scaler], 'nothing would be scaled'],
    ['a DaemonSet', [autoscaler('web', 1, 3, 'DaemonSet')], 'no replicas to scale'],
    ['no request', [web, scaler], 'requests none for container main'],
    ['a rival', [requesting, scaler, keda], 'also scales'],
    ['a request', [requesting, scaler], null],
    ['a limit', [sized({ limits: { cpu: 1 } }), scaler], null],
    ["a LimitRange's default", [web, scaler], null, [range]],
    ['a target in the cluster', [scaler], null, [requesting]],
  ]);
});

describe('wiring.image', () => {
  const rows = [
    ['example.com/web:${TAG}', 'placeholder'],
    ['example.com/web:<no value>', 'placeholder'],
    ['example.com/web:REPLACE_ME', 'placeholder'],
    ['example.com/web:1.0+build', 'has a tag'],
    ['example.com/Web:1.0', 'capital letter'],
    ['https://example.com/web', 'scheme'],
    ['/web:1.0', 'empty part'],
    ['web@sha256:abc', 'digest'],
    ['web', null],
    ['localhost:5000/a/b__c:V1.0-rc_1', null],
    [`example.com/web:1.0@sha256:${'a'.repeat(64)}`, null],
  ];
  table(
    'wiring.image',
    rows.map(([image, says]) => [image, deployment('web', { container: { image } }), says]),
  );
});
