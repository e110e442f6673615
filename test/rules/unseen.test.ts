import { expect, test } from 'vitest';
import { quota } from '../quota/objects.ts';
import { admissionPolicy, clusterPersona } from '../support/admission.ts';
import { helmRelease, helmRepository } from '../support/helm.ts';
import { config, deployment, object, persona } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const released = [helmRepository, helmRelease()];
const aboutRelease = ({ notChecked }) =>
  notChecked.filter(({ reason }) => reason.startsWith('The objects of its chart'));
const limitRange = object('v1', 'LimitRange', 'sizes', {
  spec: { limits: [{ type: 'Container', max: { cpu: '1' } }] },
});

test.each([
  ['quota.app', quota('app', { hard: { pods: '3' } })],
  ['quota.limit-range', limitRange],
  ['persona.replicas-below-min', persona({ scaling: { minReplicas: 2 } })],
  ['cluster.privileged', clusterPersona({ policies: { security: {} } })],
  ['cluster.labels', clusterPersona({ conventions: { requiredLabels: ['team'] } })],
  ['custom.rule', admissionPolicy('rule', 'true')],
])('%s is not checked for a chart that is not at hand, if it is in force', async (rule, policy) => {
  const rulesUnder = async (given) => aboutRelease(await checkApp(released, given)).map((it) => it.rule);
  expect(await rulesUnder(policy)).toContain(rule);
  expect(await rulesUnder(undefined)).not.toContain(rule);
});

test("usage is incomplete, and the target namespace's policy can require the quota", async () => {
  const app = [helmRepository, helmRelease({ targetNamespace: 'bank' })];
  const requiring = (namespace) => [
    quota('app', { hard: { pods: '3' } }),
    config({ require: ['quota.*'] }, { annotations: { 'presync.dev/for-namespaces': namespace } }),
  ];
  const strict = await checkApp(app, requiring('bank'));
  expect([strict.errors, strict.usage.map(({ complete }) => complete)]).toEqual([['policy.unchecked'], [false]]);
  expect((await checkApp(app, requiring('other'))).errors).toEqual([]);
});

const fromSecret = { valuesFrom: [{ kind: 'Secret', name: 'values' }] };
const encrypted = object('v1', 'Secret', 'values', { data: { 'values.yaml': 'ENC[x]' }, sops: { mac: 'ENC[x]' } });

test.each([
  [[helmRelease()], 'HelmRepository shop/charts, was not found'],
  [released, '--repo https://charts.example.com=DIR'],
  [[helmRelease(fromSecret)], 'Secret shop/values, which was not found'],
  [[helmRelease(fromSecret), encrypted], 'Secret shop/values, which is encrypted'],
  [[helmRelease({ kubeConfig: { secretRef: { name: 'edge' } } })], 'another cluster'],
  [[helmRelease({ chart: undefined })], 'neither spec.chart nor spec.chartRef'],
])('the reason says what is lacking (%#)', async (objects, words) => {
  const report = await checkApp(objects);
  expect(report.errors).toEqual([]);
  expect(aboutRelease(report)).toMatchObject([
    { object: { kind: 'HelmRelease' }, reason: expect.stringContaining(words) },
  ]);
});

test('a Secret that the unseen chart may make is not called missing', async () => {
  const user = deployment('user', { container: { envFrom: [{ secretRef: { name: 'web-password' } }] } });
  const errorsOf = async (objects) =>
    (
      await repo({ 'app/all.yaml': objects, 'state.yaml': object('v1', 'Secret', 'other') }).check({
        state: 'state.yaml',
      })
    ).errors;
  expect(await errorsOf([user])).toEqual(['reference.missing']);
  expect(await errorsOf([user, ...released])).toEqual([]);
});
