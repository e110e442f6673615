import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findTests } from '../../src/adopt/policy-test/find.ts';
import { TEST_FORMATS } from '../../src/adopt/policy-test/formats.ts';
import { runTests } from '../../src/adopt/policy-test/run.ts';
import { checkPolicy } from '../../src/cli/policy/check.ts';
import { folderTree } from '../../src/source/tree.ts';
import { deployment, object } from '../support/objects.ts';
import { projectRoot, repo } from '../support/repo.ts';

const BASELINE_PODS = object('dorgu.io/v1', 'ClusterPersona', 'all', {
  spec: { name: 'all', policies: { security: { enforceNonRoot: false, podSecurityStandard: 'baseline' } } },
});
const DEPLOYMENTS = { apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['deployments'] };

function customRule(name, expression, { rule, match, binding } = {}) {
  const admission = (kind, spec) => object('admissionregistration.k8s.io/v1', kind, name, { spec });
  return [
    admission('ValidatingAdmissionPolicy', {
      matchConstraints: { resourceRules: [{ ...DEPLOYMENTS, operations: ['*'], ...rule }], ...match },
      validations: [{ expression, message: 'Too many.' }],
    }),
    admission('ValidatingAdmissionPolicyBinding', { policyName: name, validationActions: ['Deny'], ...binding }),
  ];
}

const policyTest = (name, spec) =>
  object('presync.dev/v1', 'PolicyTest', name, { spec: { namespace: 'shop', ...spec } });
const run = ({ root }, path = 'tests') =>
  runTests(
    findTests(folderTree(root), [path], (it) => it.startsWith('.presync')),
    {},
  );
const verdicts = ({ tests }) => Object.fromEntries(tests.map(({ name, ok }) => [name, ok]));

test('the report shows expected against actual, and the custom rules that never fire', async () => {
  const report = await run(
    repo({
      '.presync/p.yaml': [
        BASELINE_PODS,
        ...customRule('few', 'object.spec.replicas < 5'),
        ...customRule('idle', 'true'),
      ],
      'tests/all.yaml': [
        policyTest('many', { objects: [deployment('web', { replicas: 9 })], expect: { errors: ['custom.few'] } }),
        policyTest('wishful', { paths: ['pid'], expect: { errors: ['custom.few'], objects: ['Service/web'] } }),
      ],
      'tests/pid/web.yaml': deployment('web', { pod: { hostPID: true } }),
    }),
  );
  expect(report.ok).toBe(false);
  await expect(TEST_FORMATS.text(report, {})).toMatchFileSnapshot('fixtures/policy-test.txt');
  await expect(TEST_FORMATS.junit(report)).toMatchFileSnapshot('fixtures/policy-test.junit');
});

test('lists are exact, and state is given inline or by path', async () => {
  const objects = [deployment('web', { replicas: 2 }), object('v1', 'ConfigMap', 'settings')];
  const quota = object('v1', 'ResourceQuota', 'pods', { spec: { hard: { pods: '1' } } });
  const over = { errors: ['quota.resource-quota'] };
  const part = (replicas) => ({ kind: 'Deployment', spec: { replicas } });
  const report = await run(
    repo({
      'state/quota.yaml': quota,
      'tests/all.yaml': [
        policyTest('inline', { objects, state: [quota], expect: over }),
        policyTest('path', { objects, state: '../state', expect: over }),
        policyTest('stateless', { objects, expect: over }),
        policyTest('warns', { objects, expect: { warnings: ['quota.peak'] } }),
        policyTest('fields', { objects, expect: { objects: [part(2), 'ConfigMap/shop/settings'] } }),
        policyTest('wrong', { objects, expect: { objects: [part(3), 'ConfigMap/settings'] } }),
        policyTest('short', { objects, expect: { objects: ['Deployment/web'] } }),
      ],
    }),
  );
  expect(verdicts(report)).toEqual({
    inline: true,
    path: true,
    stateless: false,
    warns: false,
    fields: true,
    wrong: false,
    short: false,
  });
});

test.for([
  ['is not YAML', 'kind: [PolicyTest'],
  ['misspells the kind', { ...policyTest('a', { paths: ['x'], expect: {} }), kind: 'PolicyTets' }],
  ['misspells a field', policyTest('a', { paths: ['x'], expect: { error: [] } })],
  ['has no input', policyTest('a', { expect: {} })],
])('a file that %s fails the run, but a broken input does not', async ([, content]) => {
  const scratch = repo({
    'tests/good.yaml': policyTest('broken', { paths: ['input'], expect: { errors: ['input.syntax'] } }),
    'tests/input/broken.yaml': 'a: [',
  });
  expect((await run(scratch)).ok).toBe(true);
  scratch.write({ 'tests/bad.yaml': content });
  expect(await run(scratch)).toMatchObject({ ok: false, findings: [{ source: { file: 'tests/bad.yaml' } }] });
});

test('a Simulate passes if what it creates is rendered', async () => {
  const scratch = repo();
  cpSync(join(projectRoot, 'examples/katalog'), scratch.root, { recursive: true });
  const simulate = (name, ...ops) =>
    object('orkestra.orkspace.io/v1', 'Simulate', name, {
      spec: { katalog: '../.presync/websites.yaml', cr: '../apps/docs/website.yaml', expect: { noErrors: true, ops } },
    });
  const op = (verb, resource) => ({ cycle: 1, verb, resource, name: 'docs' });
  scratch.write({
    'tests/all.yaml': [
      simulate('made', op('create', 'deployments'), op('delete', 'jobs')),
      simulate('not', op('create', 'jobs')),
    ],
  });
  const report = await run(scratch);
  expect(verdicts(report)).toEqual({ made: true, not: false });
  expect(report.tests[0].notes).toEqual([expect.stringContaining('delete jobs/docs was not checked')]);
});

test("the page's test passes by its command", () => {
  const [, yaml, command] = /```yaml\n(.*?)```.*?```sh\nplugin (.*?)\n/s.exec(
    readFileSync(join(projectRoot, 'docs/policy-tests.md'), 'utf8'),
  );
  const { plugin } = repo({ 'policy/p.yaml': BASELINE_PODS, 'tests/pid.yaml': yaml });
  expect(plugin(command.split(' '))).toMatchObject({ status: 0, stdout: expect.stringContaining('1 of 1 test') });
});

test.for([
  [{ rule: { resources: ['deployment'] } }, 'resources: [deployments]'],
  [{ rule: { resources: ['deployments', 'StatefulSet'] } }, 'resources: [statefulsets]'],
  [{ rule: { apiGroups: [''] } }, 'apiGroups: ["apps"]'],
  [{ rule: { apiGroups: ['core'], resources: ['pods'] } }, 'apiGroups: [""]'],
  [{ rule: { apiGroups: ['*'], resources: ['ingress'] } }, 'resources: [ingresses]'],
  [{ rule: { apiVersions: ['apps/v1'] } }, 'Set apiVersions to v1'],
  [{ rule: { operations: ['DELETE'] } }, 'Check its operations'],
  [{ rule: { resources: ['deployments/scale'] } }, 'Check its operations'],
  [{ rule: { scope: 'Cluster' } }, 'Check its operations'],
  [{ match: { excludeResourceRules: [{ ...DEPLOYMENTS, operations: ['*'], resources: ['*'] }] } }, 'Check its'],
  [{ binding: { matchResources: { resourceRules: [{ ...DEPLOYMENTS, resources: ['daemonsets'] }] } } }, 'Check its'],
  [{}, undefined],
  [{ rule: { resourceNames: ['web'], operations: ['UPDATE'] } }, undefined],
  [{ rule: { apiGroups: ['*'], apiVersions: ['*'], resources: ['*'] } }, undefined],
  [{ rule: { apiGroups: ['', 'apps'], resources: ['pods', 'deployments', 'pods/ephemeralcontainers'] } }, undefined],
  [{ rule: { apiGroups: ['cert-manager.io'], resources: ['certificates'] } }, undefined],
])('policy check on a custom rule with %j', ([options, remedy]) => {
  const { findings } = checkPolicy(repo({ 'p.yaml': customRule('house', 'true', options) }).root, 0).report;
  const expected = remedy ? [{ severity: 'warning', remedy: expect.stringContaining(remedy) }] : [];
  expect(findings).toMatchObject(expected);
});
