import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clusterPersona } from '../support/admission.ts';
import { checkApp, projectRoot, repo } from '../support/repo.ts';
import { containerOf, expandSite, katalog, messagesOf, motif, onCreate, site, web } from './support.ts';

const podOf = (result, name) => result.object('Deployment', name).spec.template.spec;

describe('scheduling and seccomp', () => {
  test('a pod meets the restricted standard once it has a seccompProfile beside its profile', async () => {
    const check = (podSecurity) => {
      const deployments = [{ ...web, securityContext: { profile: 'restricted' }, podSecurity }];
      return checkApp(site(), [
        katalog(onCreate({ deployments })),
        clusterPersona({ policies: { security: { podSecurityStandard: 'restricted' } } }),
      ]);
    };
    expect((await check({ profile: 'hardened' })).errors).toEqual(['cluster.pod-security']);
    const passing = await check({ profile: 'hardened', seccompProfile: { type: 'RuntimeDefault' } });
    expect([passing.errors, podOf(passing).securityContext.runAsUser]).toEqual([[], 65_534]);
  });

  test("the example's worker and task pass it, each with its own identity", async () => {
    const { findings, object } = await repo().check({ root: join(projectRoot, 'examples/workers'), paths: ['apps'] });
    expect(findings).toEqual([]);
    expect(object('CronJob').spec.jobTemplate.spec.template.spec.serviceAccountName).toBe('digest');
    expect(object('Deployment').spec.template.spec.serviceAccountName).toBe(
      object('ServiceAccount', 'mailer').metadata.name,
    );
  });

  test('fields get their types, and a spread constraint the selector of its workload', async () => {
    const preference = { matchExpressions: [{ key: 'cores', operator: 'Gt', values: [4] }] };
    const spread = { topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' };
    const entry = {
      ...web,
      tolerations: [{ key: 'spot', value: true, effect: 'NoExecute', tolerationSeconds: '{{ .spec.n }}' }],
      affinity: {
        nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: '{{ .spec.n }}', preference }] },
      },
      topologySpreadConstraints: [{ ...spread, maxSkew: '{{ .spec.n }}' }],
    };
    const result = await expandSite({ deployments: [entry] }, { n: 2 });
    expect(result.findings).toEqual([]);
    const { tolerations, affinity, topologySpreadConstraints } = podOf(result);
    expect(tolerations).toEqual([{ key: 'spot', value: 'true', effect: 'NoExecute', tolerationSeconds: 2 }]);
    expect(affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution).toEqual([
      { weight: 2, preference: { matchExpressions: [{ key: 'cores', operator: 'Gt', values: ['4'] }] } },
    ]);
    expect(topologySpreadConstraints).toEqual([
      { ...spread, maxSkew: 2, labelSelector: { matchLabels: { 'orkestra-owner': 'blog' } } },
    ]);
  });

  test('a toleration whose key is unset does not come to tolerate everything', async () => {
    const tolerations = [{ key: '{{ .spec.pool }}', operator: 'Exists' }];
    expect((await expandSite({ deployments: [{ ...web, tolerations }] })).errors).toEqual(['katalog.invalid']);
  });
});

describe('a template that gives a whole list or map', () => {
  const container = async (fields, spec) =>
    containerOf(await expandSite({ deployments: [{ ...web, ...fields }] }, spec));
  const pair = { name: 'A', value: '1' };

  test.each([
    ['args', '{{ .spec.x }}', ['-n', 3], ['-n', '3']],
    ['args', '{{ .spec.x }}', undefined, undefined],
    ['args', '{{ split .spec.x " " }}', 'a b', ['a', 'b']],
    ['args', '{{ .spec.x }}', ['{{ .spec }}'], ['{{ .spec }}']],
    ['env', '{{ .spec.x }}', [pair], [pair]],
    ['env', '{{ .spec.x }}', { A: 1 }, [pair]],
    ['env', [{ name: 'B', value: 'b' }, '{{ .spec.x }}'], [pair], [{ name: 'B', value: 'b' }, pair]],
    ['env', [pair, '{{ .spec.x }}'], undefined, [pair]],
    ['resources', '{{ .spec.x }}', { limits: { cpu: 1 } }, { limits: { cpu: '1' } }],
  ])('%s: %j with %j', async (field, template, x, expected) => {
    expect((await container({ [field]: template }, { x }))[field]).toEqual(expected);
  });

  test("a fault in it is placed at the resource's own item", async () => {
    const env = [pair, { name: 'B', valu: 'b' }];
    const result = await expandSite({ deployments: [{ ...web, env: '{{ .spec.env }}' }] }, { env });
    expect(result.finding('katalog.invalid').field).toBe('spec.env[1].valu');
  });

  test("the resource's text does not become a list", async () => {
    const result = await expandSite({ deployments: [{ ...web, args: '{{ .spec.args }}' }] }, { args: '["a"]' });
    expect(result.finding('katalog.invalid').field).toBe('spec.args');
  });
});

test.each([
  ['{{ .spec.x }}', {}, 'preset'],
  ['{{ .spec.x }}', { x: null }, 'preset'],
  ['{{ .spec.x.y }}', {}, 'preset'],
  ['{{ toLower .spec.x }}', {}, 'preset'],
  ['{{ .spec.x }}', { x: '' }, ''],
  ['{{ .spec.x }}', { x: 0 }, '0'],
  ['{{ .spec.x }}', { x: false }, 'false'],
  ['', {}, ''],
])('a Motif input with a default, bound to %j for %j, is %j', async (binding, spec, expected) => {
  const base = motif('base', {
    inputs: [{ name: 'a', default: 'preset' }],
    resources: { configMaps: [{ data: { a: '{{ .inputs.a }}' } }] },
  });
  const result = await checkApp(site(spec), [base, katalog({ imports: [{ motif: 'base', with: { a: binding } }] })]);
  expect(result.object('ConfigMap').data).toEqual({ a: expected });
});

test('autoscaled Deployments that share a selector are reported, and the remedy works', async () => {
  const names = ['front', 'back'];
  const check = (own) =>
    expandSite({
      deployments: names.map((name) => ({ ...web, name, resources: { profile: 'small' }, ...own(name) })),
      hpa: names.map((name) => ({ name, scaleTargetRef: { name }, maxReplicas: 4 })),
    });
  const shared = await check(() => ({}));
  expect(shared.warnings).toContain('katalog.shared-selector');
  expect(messagesOf(shared)).toContain('AmbiguousSelector');
  const apart = await check((component) => ({ selector: { component } }));
  expect(apart.findings).toEqual([]);
  expect(apart.object('Deployment', 'back').spec.selector.matchLabels).toEqual({
    'orkestra-owner': 'blog',
    component: 'back',
  });
});
