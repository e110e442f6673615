import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { generatePolicy } from '../../src/adopt/generate/index.ts';
import { gaugeRule } from '../../src/adopt/generate/quotas.ts';
import { toReadableYaml } from '../../src/adopt/readable-yaml.ts';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { evaluate } from '../../src/pipeline.ts';
import { autoscaler, deployment, object, podTemplate } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const hardened = {
  ports: [{ containerPort: 80 }],
  resources: { requests: { cpu: '250m', memory: '128Mi' }, limits: { memory: '1Gi' } },
  livenessProbe: { httpGet: { path: '/live', port: 80 } },
  securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false },
};
const labelled = (name) => ({ labels: { 'app.kubernetes.io/name': name } });

/** Generates policy from apps, given as `[objects, more of the AppInput]`, and requires them to pass it. */
async function generated(given, headroom = 50) {
  const scratch = repo(Object.fromEntries(given.map(([objects], index) => [`app${index}/all.yaml`, objects])));
  const apps = given.map(([, more], index) => ({ paths: [`app${index}`], namespace: 'shop', ...more }));
  const readings = [];
  const judged = await evaluate(
    { apps: apps.map((app) => appFromCommandLine({ root: scratch.root, ...app })) },
    { extraRules: [gaugeRule(readings)] },
  );
  const text = toReadableYaml(
    generatePolicy(
      judged.apps.map(({ app }) => app),
      readings,
      headroom,
    ),
  );
  scratch.write({ '../policy/generated.yaml': text });
  const { findings } = await scratch.check({ apps, policy: '../policy' });
  expect(findings.filter(({ rule }) => /^(persona|quota|policy)\./.test(rule))).toEqual([]);
  const specs = parseAllDocuments(text).map((it) => it.toJS());
  return { text, spec: (name) => specs.find(({ metadata }) => metadata.name === name)?.spec };
}

test('a persona holds what the workload does, and a quota its peak, with headroom', async () => {
  const { text } = await generated([[[deployment('web', { container: hardened }), autoscaler('web', 2, 4)]]]);
  await expect(text).toMatchFileSnapshot('fixtures/generated.yaml');
});

test('a request that one container lacks is not limited, and the comment says where it is missing', async () => {
  const { spec, text } = await generated([[[deployment('web', { container: hardened }), deployment('bare')]]], 0);
  expect(spec('shop').hard).toEqual({ pods: '4' });
  expect(text).toContain('# requests.cpu can be limited once it is set in Deployment shop/bare.');
  expect(spec('bare')).toEqual({ name: 'bare', type: 'worker', scaling: { minReplicas: 1, maxReplicas: 1 } });
});

test('workloads that share a label get personas of their own, and namesakes in two apps share one', async () => {
  const job = object('batch/v1', 'Job', 'web-setup', {
    metadata: labelled('web'),
    spec: { template: podTemplate('setup', { pod: { restartPolicy: 'Never' } }) },
  });
  const { spec } = await generated([
    [[deployment('web-api', { metadata: labelled('web'), replicas: 3, container: hardened }), job]],
    [deployment('cart', { replicas: 5, container: hardened })],
    [deployment('cart-canary', { metadata: labelled('cart'), replicas: 0 })],
  ]);
  expect([spec('web-api').scaling.minReplicas, spec('web-setup').scaling]).toEqual([3, undefined]);
  expect(spec('cart')).toEqual({ name: 'cart', type: 'api', scaling: { maxReplicas: 8 } });
});

test('named clusters get policy of their own, and unnamed ones the larger peak', async () => {
  const web = (replicas) => deployment('web', { replicas, strategy: { type: 'Recreate' } });
  const named = await generated([
    [web(10), { cluster: 'prod' }],
    [web(2), { cluster: 'dev' }],
  ]);
  expect([named.spec('shop-prod').hard.pods, named.spec('shop-dev').hard.pods]).toEqual(['15', '3']);
  const unnamed = await generated([
    [web(10), { server: 'a' }],
    [web(2), { server: 'b' }],
  ]);
  expect(unnamed.spec('shop').hard.pods).toBe('15');
});

test('the command prints nothing where there is no workload', () => {
  const { plugin } = repo({ 'app/all.yaml': object('v1', 'ConfigMap', 'settings') });
  expect(plugin(['policy', 'generate', 'app'])).toMatchObject({ status: 1, stdout: '' });
});
