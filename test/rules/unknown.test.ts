import { describe, expect, test } from 'vitest';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { withValueAt } from '../../src/kube/json.ts';
import { standInFor } from '../../src/kube/unknown.ts';
import { run } from '../../src/pipeline.ts';
import { claim, judge, limitRange, quota, service, sized, workload } from '../quota/objects.ts';
import { application, autoscaler, config, configMap, deployment, object, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const CIPHERTEXT = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
const MAIN = ['spec', 'template', 'spec', 'containers', 0];
const resources = { requests: { cpu: '1' }, limits: { cpu: '1' } };
const securityContext = { privileged: false, runAsNonRoot: true };
const web = sized('web', 2, '1', { container: { resources, securityContext, env: [{ name: 'A', value: 'a' }] } });
const clusterPersona = (spec) =>
  object('dorgu.io/v1', 'ClusterPersona', 'c', { metadata: { namespace: undefined }, spec: { name: 'c', ...spec } });
const security = (more) =>
  clusterPersona({
    policies: {
      security: {
        podSecurityStandard: 'privileged',
        enforceNonRoot: false,
        disallowPrivileged: true,
        allowedRegistries: ['example.com'],
        ...more,
      },
    },
  });
const POLICY = [
  quota('app', {
    namespaces: ['shop'],
    hard: { 'requests.cpu': '4', 'requests.storage': '5Gi', 'services.loadbalancers': '0' },
  }),
  persona({ name: 'web', scaling: { minReplicas: 2, maxReplicas: 3 }, resources: { limits: { cpu: '2' } } }),
  security(),
];
const REPLICAS = ['persona.replicas-above-max', 'persona.replicas-below-min'];
const LIMITS = ['persona.cpu-limit', 'persona.no-limit', 'persona.no-requests'];
const CHARGE = ['quota.app', 'quota.must-specify'];
const ofFamilies = ({ unchecked }) => unchecked.filter((rule) => /^(?:quota|persona|cluster)\./.test(rule));
const lacking = { variables: { values: {}, incomplete: true, byFlux: {} } };

describe.each([
  ['encrypted', (it, path) => ({ ...withValueAt(it, path, CIPHERTEXT), sops: { mac: CIPHERTEXT } }), {}],
  ['from a missing variable', (it, path) => withValueAt(it, path, '${X}'), lacking],
])('a value that is %s', (_, hide, options) => {
  test.each([
    ['replicas', web, ['spec', 'replicas'], [...REPLICAS, ...CHARGE]],
    ['a limit', web, [...MAIN, 'resources', 'limits', 'cpu'], [...LIMITS, ...CHARGE]],
    ['privileged', web, [...MAIN, 'securityContext', 'privileged'], ['cluster.privileged']],
    ['an image', web, [...MAIN, 'image'], ['cluster.registry']],
    ['a variable of the container', web, [...MAIN, 'env', 0, 'value'], []],
    ["the container's name", web, [...MAIN, 'name'], []],
    ['parallelism', workload('Job', 'job'), ['spec', 'parallelism'], CHARGE],
    ["a claim's size", claim('data', '1Gi'), ['spec', 'resources', 'requests', 'storage'], ['quota.app']],
    ["a Service's type", service('web'), ['spec', 'type'], ['quota.app']],
  ])('leaves just the rules that read %s not checked', async (_, it, path, rules) => {
    const result = await judge(hide(it, path), POLICY, undefined, options);
    expect(result.findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
    expect(ofFamilies(result)).toEqual(rules.toSorted());
    expect(result.unchecked).toContain('output.schema');
    expect(result.usage.every(({ complete }) => complete)).toBe(!rules.includes('quota.app'));
  });

  test.each([
    ['an autoscaler', [web, hide(autoscaler('web', 2, 3), ['spec', 'maxReplicas'])], [REPLICAS[0], 'quota.app']],
    ['a label', [hide(sized('other', 1, '1'), ['metadata', 'labels', 'app'])], REPLICAS],
    ['a name', [hide(web, ['metadata', 'name'])], REPLICAS],
    ['a namespace', [hide(web, ['metadata', 'namespace'])], [...REPLICAS, 'quota.app', 'cluster.privileged']],
    [
      'a default',
      [deployment('a'), hide(limitRange({ default: {} }), ['spec', 'limits', 0, 'default', 'cpu'])],
      ['quota.app', 'quota.limit-range'],
    ],
  ])('in %s is no error and no pass', async (_, app, rules) => {
    const result = await judge(app, POLICY, undefined, options);
    expect([result.errors, result.unchecked]).toEqual([[], expect.arrayContaining(rules)]);
    expect(result.usage.filter(({ complete }) => complete && result.unchecked.includes('quota.app'))).toEqual([]);
  });

  test('hides no mistake beside it', async () => {
    const pod = { hostNetwork: true, hostPID: false, typo: {} };
    const app = hide(sized('web', 9, '1', { pod }), ['spec', 'template', 'spec', 'hostPID']);
    const result = await judge(app, [POLICY[0], security({ podSecurityStandard: 'baseline' })], undefined, options);
    expect([...result.errors, ...result.warnings].sort()).toEqual([
      'cluster.pod-security',
      'output.schema',
      'quota.app',
    ]);
  });

  test('may be the name of what another object needs', async () => {
    const user = deployment('web', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
    const result = await judge([user, hide(configMap('a'), ['metadata', 'name'])], [], [configMap('other')], options);
    expect([result.errors, result.unchecked]).toEqual([[], expect.arrayContaining(['reference.missing'])]);
  });

  test('may be what a Service or an autoscaler selects', async () => {
    const app = [
      web,
      hide(service('other'), ['spec', 'selector', 'app']),
      hide(autoscaler('other', 1, 2), ['spec', 'scaleTargetRef', 'name']),
    ];
    const { warnings, unchecked } = await judge(app, [], [deployment('old')], options);
    expect([warnings, unchecked]).toEqual([[], expect.arrayContaining(['wiring.autoscaler', 'wiring.selector'])]);
  });

  test('may be a namespace where the rule is required', async () => {
    const strict = config({ require: ['quota.*'] }, { annotations: { 'presync.dev/for-namespaces': 'prod-*' } });
    const policy = [strict, quota('app', { namespaces: ['prod-*'], hard: { pods: '1' } })];
    const result = await judge(hide(web, ['metadata', 'namespace']), policy, undefined, options);
    expect(result.errors).toEqual(['policy.unchecked']);
  });

  test("costs nothing as a Secret's content", async () => {
    const secret = hide(object('v1', 'Secret', 'db'), ['data', 'password']);
    const result = await judge([web, secret], [...POLICY, config({ require: ['*'] })], undefined, options);
    expect(result.notChecked.filter(({ object }) => object?.kind === 'Secret')).toEqual([]);
  });
});

test.each([standInFor('X'), CIPHERTEXT])('typing %s excuses nothing', async (image) => {
  const result = await judge(withValueAt(web, [...MAIN, 'image'], image), security());
  expect([...result.errors, ...result.warnings]).toContain('cluster.registry');
});

test('a short source that needs a missing variable is not checked', async () => {
  const result = await judge(application({ port: '${PORT}' }), POLICY, undefined, lacking);
  expect([result.errors, result.unchecked]).toEqual([
    [],
    expect.arrayContaining(['cluster.registry', 'output.schema']),
  ]);
});

test('what needs a missing variable is never rendered', async () => {
  const render = (objects) => {
    const { root } = repo({ 'app/all.yaml': objects });
    return run({ apps: [appFromCommandLine({ root, paths: ['app'], namespace: 'shop', ...lacking })] });
  };
  for (const needy of [{ ...configMap('b'), data: { a: 'x.${X}' } }, application({ port: '${X}' })]) {
    const { report, yaml } = await render([configMap('a'), needy]);
    expect([report.findings[0], yaml]).toMatchObject([{ rule: 'input.variable', severity: 'error' }, '']);
  }
  expect((await render(configMap('a'))).objects).toHaveLength(1);
});
