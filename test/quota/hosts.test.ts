import { describe, expect, test } from 'vitest';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { autoscaler, config, configMap, deployment, object, persona } from '../support/objects.ts';
import { checkApp } from '../support/repo.ts';
import { charged, judge, limitRange, live, quota, resourceQuota, sized } from './objects.ts';

const annotated = (it, annotations) => ({ ...it, metadata: { ...it.metadata, annotations } });
const named = (it, name) => ({ ...it, metadata: { ...it.metadata, name } });
const SKIP = { 'argocd.argoproj.io/hook': 'Skip' };
const TEST = { 'helm.sh/hook': 'test' };
const LOCAL = { 'config.kubernetes.io/local-config': 'true' };
const fourCpus = quota('app', { hard: { 'requests.cpu': '4' } });
const twoReplicas = persona({ name: 'web', scaling: { maxReplicas: 2 } });
const strict = config({ rules: { 'persona.*': 'error', 'persona.missing': 'ignore', 'persona.unmatched': 'ignore' } });
const keda = (spec, annotations) =>
  object('keda.sh/v1alpha1', 'ScaledObject', 'web', {
    metadata: { annotations },
    spec: { scaleTargetRef: { name: 'web' }, ...spec },
  });

test.each([
  [SKIP, [ARGO_CD]],
  [{ 'argocd.argoproj.io/hook': 'presync' }, [ARGO_CD]],
  [{ 'argocd.argoproj.io/hook': 'Skip, PreSync' }, []],
  [{ ...SKIP, 'helm.sh/hook': 'pre-install' }, [ARGO_CD]],
  [{ ...SKIP, 'helm.sh/hook': 'post-delete' }, []],
  [{ 'argocd.argoproj.io/hook': '', 'helm.sh/hook': 'pre-install' }, []],
  [TEST, [ARGO_CD]],
  [{ 'helm.sh/hook': 'test,post-upgrade' }, []],
  [{ 'helm.sh/hook': 'crd-install' }, []],
  [LOCAL, [FLUX]],
  [{ 'config.kubernetes.io/local-config': 'False' }, [FLUX]],
  [{ 'config.kubernetes.io/local-config': 'false' }, []],
  [{ 'kustomize.toolkit.fluxcd.io/reconcile': 'Disabled' }, [FLUX]],
  [{ 'kustomize.toolkit.fluxcd.io/ssa': 'Ignore' }, [FLUX]],
])('a workload with %j is emitted, and charged unless the known host drops it', async (annotations, dropping) => {
  const app = [configMap('a'), annotated(sized('web', 50, '1'), annotations)];
  for (const host of [undefined, ARGO_CD, FLUX]) {
    const { errors, kinds } = await judge(app, fourCpus, undefined, { host });
    expect([host?.name, errors]).toEqual([host?.name, dropping.includes(host) ? [] : ['quota.app']]);
    expect(kinds).toEqual(['ConfigMap', 'Deployment']);
  }
});

describe.each([
  ['Skip', SKIP, undefined],
  ['Skip', SKIP, ARGO_CD],
  ['local-config', LOCAL, undefined],
  ['local-config', LOCAL, FLUX],
  ['SyncFail', { 'argocd.argoproj.io/hook': 'SyncFail' }, ARGO_CD],
  ['hook-succeeded', { 'helm.sh/hook': 'pre-install', 'helm.sh/hook-delete-policy': 'hook-succeeded' }, ARGO_CD],
])('an object with %s (%#)', (_, annotations, host) => {
  const unapplied = (it) => annotated(it, annotations);
  const errorsOf = async (app, policy, state) => (await judge(app, [policy, strict].flat(), state, { host })).errors;

  test('is no autoscaler', async () => {
    const app = [sized('web', 50, '1'), unapplied(autoscaler('web', 1, 2))];
    expect(await errorsOf(app, [fourCpus, twoReplicas])).toEqual(['persona.replicas-above-max', 'quota.app']);
  });

  test('does not replace a workload in the cluster', async () => {
    const app = [sized('new', 2, '1'), unapplied(sized('old', 0, '1'))];
    const policy = quota('namespace', { hard: { 'requests.cpu': '4' } });
    expect(await errorsOf(app, policy, [live(sized('old', 3, '1'))])).toEqual(['quota.namespace']);
  });

  test('does not replace a quota in the cluster', async () => {
    const app = [sized('web', 5, '1'), unapplied(resourceQuota({ cpu: '99' }))];
    expect(await errorsOf(app, [], [resourceQuota({ cpu: '4' })])).toEqual(['quota.resource-quota']);
  });

  test('does not replace a RuntimeClass in the cluster', async () => {
    const runtime = (cpu) => ({
      ...object('node.k8s.io/v1', 'RuntimeClass', 'vm', { metadata: { namespace: undefined }, handler: 'vm' }),
      overhead: { podFixed: { cpu } },
    });
    const app = [sized('web', 2, '1', { pod: { runtimeClassName: 'vm' } }), unapplied(runtime('0'))];
    expect(await errorsOf(app, fourCpus, [runtime('2')])).toEqual(['quota.app']);
  });

  test('gives no default', async () => {
    const app = [deployment('web'), unapplied(limitRange({ default: { cpu: '1' } }))];
    const policy = [fourCpus, persona({ name: 'web', resources: { limits: { cpu: '2' } } })];
    expect(await errorsOf(app, policy)).toEqual(expect.arrayContaining(['persona.no-limit', 'quota.must-specify']));
  });

  test('draws no persona away', async () => {
    const decoy = unapplied(deployment('decoy', { metadata: { labels: { 'app.kubernetes.io/name': 'web' } } }));
    expect(await errorsOf([sized('web', 3, '1'), decoy], twoReplicas)).toEqual(['persona.replicas-above-max']);
  });

  test('runs no pods in the place of a Deployment', async () => {
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
    const rollout = unapplied(object('argoproj.io/v1alpha1', 'Rollout', 'next', { spec: { workloadRef } }));
    expect(await errorsOf([sized('web', 3, '1'), rollout], twoReplicas)).toEqual(['persona.replicas-above-max']);
  });

  test('serves no lasting workload', async () => {
    const container = { envFrom: [{ configMapRef: { name: 'needed' } }] };
    const [app, state] = [[configMap('a'), unapplied(configMap('needed'))], [configMap('other')]];
    expect(await errorsOf([...app, deployment('web', { container })], [], state)).toEqual(['reference.missing']);
  });
});

test('what only the other host drops counts as applied', async () => {
  const app = (annotations) => [sized('web', 50, '1'), annotated(autoscaler('web', 1, 2), annotations)];
  expect((await judge(app(SKIP), fourCpus, undefined, { host: FLUX })).errors).toEqual([]);
  expect((await judge(app(LOCAL), fourCpus, undefined, { host: ARGO_CD })).errors).toEqual([]);
});

test('an object that Flux only creates does not replace the one that exists', async () => {
  const small = annotated(autoscaler('web', 1, 2), { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' });
  const check = (state) => judge([sized('web', 1, '1'), small], fourCpus, state, { host: FLUX });
  expect((await check([autoscaler('web', 50, 60)])).errors).toEqual(['quota.app']);
  expect((await check([autoscaler('other', 50, 60)])).errors).toEqual([]);
});

describe('autoscalers', () => {
  const pods = async (app, state) => (await charged(app, ['pods'], [], state))[0];

  test('of several, the largest counts, in any order', async () => {
    const scalers = [autoscaler('web', 5, 6), named(autoscaler('web', 1, 2), 'z'), keda({ minReplicaCount: 3 })];
    expect(await pods([sized('web', 1, '1'), ...scalers])).toBe('5');
    expect(await pods([sized('web', 1, '1'), ...scalers.toReversed()])).toBe('5');
  });

  test('KEDA overwrites the one that it made, and starts a workload at zero', async () => {
    const made = named(autoscaler('web', 9, 9), 'keda-hpa-web');
    expect(await pods([sized('web', 0, '1'), keda({ minReplicaCount: 3 })], [made])).toBe('3');
    expect(await pods([sized('web', 0, '1'), keda({ minReplicaCount: 3 }), made])).toBe('3');
    expect(await pods([sized('web', 1, '1'), keda({ minReplicaCount: 3 }), made])).toBe('9');
  });

  test("KEDA's paused-replicas is the count, and the line to change", async () => {
    const paused = keda({ maxReplicaCount: 2 }, { 'autoscaling.keda.sh/paused-replicas': '50' });
    const { findings } = await judge([sized('web', 1, '1'), paused], [fourCpus, twoReplicas]);
    const field = 'metadata.annotations["autoscaling.keda.sh/paused-replicas"]';
    expect(findings.find(({ rule }) => rule === 'persona.replicas-above-max')).toMatchObject({ field });
    expect(findings.find(({ rule }) => rule === 'quota.app').remedy).toContain(field);
  });

  test('a paused ScaledObject leaves the count as written', async () => {
    const scaler = (paused) => keda({ minReplicaCount: 1 }, { 'autoscaling.keda.sh/paused': paused });
    expect(await pods([sized('web', 50, '1'), scaler('true')])).toBe('50');
    expect(await pods([sized('web', 50, '1'), scaler('false')])).toBe('1');
  });
});

test.each([
  [LOCAL, undefined, ['output.empty']],
  [LOCAL, FLUX, ['output.empty']],
  [LOCAL, ARGO_CD, []],
  [TEST, ARGO_CD, ['output.empty']],
  [TEST, FLUX, []],
  [SKIP, ARGO_CD, []],
  [{ 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' }, FLUX, []],
])('an output of only %j is empty if the host would prune the rest (%#)', async (annotations, host, errors) => {
  expect((await checkApp(annotated(configMap('a'), annotations), undefined, { host })).errors).toEqual(errors);
});

test('a dropped object has the same bytes in every host', async () => {
  const app = [configMap('a'), annotated(sized('web', 3, '1'), TEST)];
  const policy = [twoReplicas, config({ mode: 'advisory' })];
  const [local, argo] = [await checkApp(app, policy), await checkApp(app, policy, { host: ARGO_CD })];
  expect(local.warnings).toEqual(['persona.replicas-above-max']);
  expect(argo.yaml).toBe(local.yaml);
});
