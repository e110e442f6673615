import { expect, test } from 'vitest';
import { takeBaseline } from '../../src/adopt/baseline.ts';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { toYamlStream } from '../../src/emit/serialise.ts';
import { compareFindings } from '../../src/fleet/diff/findings.ts';
import { evaluate } from '../../src/pipeline.ts';
import { loadPlatformPolicy } from '../../src/policy/platform.ts';
import { gitRepo } from '../fleet/support.ts';
import { helmRelease } from '../support/helm.ts';
import { config, deployment, object, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const clusterPersona = (spec) => ({
  apiVersion: 'dorgu.io/v1',
  kind: 'ClusterPersona',
  metadata: { name: 'all' },
  spec: { name: 'all', ...spec },
});
const RESTRICTED = clusterPersona({
  policies: { security: { enforceNonRoot: false, podSecurityStandard: 'restricted' } },
});
const LABELS = clusterPersona({ conventions: { requiredLabels: ['team', 'tier', 'app'] } });
const FOUR = persona({ scaling: { minReplicas: 4 } });
const SMALL = [persona({ resources: { limits: { memory: '1Gi' } } }), config({ rules: { 'persona.*': 'error' } })];
const QUOTA = object('presync.dev/v1', 'Quota', 'cpu', { spec: { scope: 'namespace', hard: { 'requests.cpu': '1' } } });

const orders = (fields) => deployment('orders', fields);
const labelled = (labels) => orders({ metadata: { labels } });
const limited = (memory) => orders({ container: { resources: { limits: { memory } } } });
const sized = (replicas) => orders({ replicas, container: { resources: { requests: { cpu: '1' } } } });
const containers = (...names) => orders({ pod: { containers: names.map((name) => ({ name, image: `${name}:1` })) } });
const hostPath = (path) => orders({ pod: { volumes: [{ name: 'host', hostPath: { path } }] } });
const capabilities = (...add) => orders({ container: { securityContext: { capabilities: { add } } } });

/** A repository whose platform policy has a baseline of `objects`. */
async function accepted(policy, objects, app = {}) {
  const scratch = repo({ '../policy/policy.yaml': policy, 'app/all.yaml': objects });
  const judge = () =>
    evaluate({
      apps: [appFromCommandLine({ root: scratch.root, paths: ['app'], namespace: 'shop', ...app })],
      policy: loadPlatformPolicy(scratch.path('../policy')),
      fingerprints: true,
    });
  const { report, apps } = await judge();
  const text = toYamlStream(takeBaseline(apps).objects);
  const check = (options) => scratch.check({ policy: '../policy', ...app, ...options });
  return { ...scratch, text, report, judge, check, accept: () => scratch.write({ '../policy/baseline.yaml': text }) };
}

test.for([
  ['a new image', RESTRICTED, orders(), orders({ container: { image: 'example.com/main:2' } }), true],
  ['reordered containers', RESTRICTED, containers('a', 'b'), containers('b', 'a'), true],
  ['reordered capabilities', RESTRICTED, capabilities('BPF', 'NET_RAW'), capabilities('NET_RAW', 'BPF'), true],
  ['more replicas', FOUR, orders({ replicas: 2 }), orders({ replicas: 3 }), true],
  ['a lower limit', SMALL, limited('4Gi'), limited('2000Mi'), true],
  ['the same limit in other units', SMALL, limited('4Gi'), limited('4096Mi'), true],
  ['fewer missing labels', LABELS, labelled({ app: 'a' }), labelled({ app: 'a', team: 'b' }), true],
  ['less over quota', QUOTA, sized(3), sized(2), true],
  ['hostPID', RESTRICTED, orders(), orders({ pod: { hostPID: true } }), false],
  ['another container', RESTRICTED, containers('a'), containers('a', 'b'), false],
  ['another capability', RESTRICTED, capabilities('BPF'), capabilities('BPF', 'SYS_ADMIN'), false],
  ['another host path', RESTRICTED, hostPath('/var/log'), hostPath('/'), false],
  ['another object', RESTRICTED, orders(), [orders(), deployment('cart')], false],
  ['fewer replicas', FOUR, orders({ replicas: 2 }), orders({ replicas: 1 }), false],
  ['a higher limit', SMALL, limited('4Gi'), limited('5Gi'), false],
  ['another missing label', LABELS, labelled({ app: 'a' }), labelled({ team: 'b' }), false],
  ['more over quota', QUOTA, sized(3), sized(4), false],
])('a baseline and a diff agree on %s', async ([, policy, before, after, passes]) => {
  const { report, write, judge, accept, check } = await accepted(policy, before);
  expect(report.ok).toBe(false);
  write({ 'app/all.yaml': '', 'app/moved/all.yaml': after });
  const changes = compareFindings(report.findings, (await judge()).report.findings, new Set());
  expect(changes.new.some(({ severity }) => severity === 'error')).toBe(!passes);
  accept();
  expect((await check()).ok).toBe(passes);
});

test('an accepted finding is an info, and an outgrown one says what was accepted', async () => {
  const { accept, write, check } = await accepted(FOUR, orders({ replicas: 2 }));
  accept();
  expect((await check()).finding('persona.replicas-below-min')).toMatchObject({ severity: 'info', baseline: true });
  write({ 'app/all.yaml': orders({ replicas: 1 }) });
  expect((await check()).finding('persona.replicas-below-min').message).toContain('The baseline accepts 2 here.');
});

test('it holds what advisory mode would let through, but nothing fixed or waived', async () => {
  const waivers = [{ rule: 'cluster.*', expires: '2999-01-01' }];
  const policy = [FOUR, RESTRICTED, config({ mode: 'advisory', waivers })];
  const { text, report } = await accepted(policy, [orders(), orders()]);
  expect(report.findings.map(({ rule }) => rule)).toContain('output.duplicate');
  expect([...text.matchAll(/^ {6}(\S+):$/gm)].map(([, rule]) => rule)).toEqual(['persona.replicas-below-min']);
});

test('it holds neither the value of a Secret nor a secret variable', async () => {
  const secret = object('v1', 'Secret', 'db', { data: { password: 'not base64!' } });
  const variables = { values: { WHERE: '/hunter2' }, secret: ['WHERE'] };
  const { text } = await accepted(RESTRICTED, [secret, hostPath('${WHERE}')], { variables });
  expect(text).toMatch(/hostPath\S*: "\(any\)"/);
  expect(text).not.toMatch(/base64|hunter2|sha256/);
});

test('a check of the whole fleet reports the entries that match nothing', async () => {
  const { accept, write, check } = await accepted(FOUR, orders());
  accept();
  expect((await check({ wholeFleet: true })).warnings).toEqual([]);
  write({ 'app/all.yaml': orders({ replicas: 4 }) });
  expect((await check({ wholeFleet: true })).finding('policy.waiver-unused').source.file).toMatch(/baseline.yaml$/);
});

test('an entry is not called unused where a chart, which may hold its object, was not seen', async () => {
  const { accept, write, check } = await accepted(FOUR, orders());
  accept();
  write({ 'app/all.yaml': helmRelease({ targetNamespace: 'shop' }, { namespace: 'charts' }) });
  expect((await check({ wholeFleet: true, namespace: 'charts' })).warnings).toEqual([]);
});

test("a team's own baseline is ignored", async () => {
  const { text, write, check } = await accepted(FOUR, orders());
  write({ 'app/baseline.yaml': text });
  expect(await check()).toMatchObject({ errors: ['persona.replicas-below-min'], warnings: ['policy.ignored'] });
});

test('the commands: diff --fail-on new passes old errors, and so does the printed baseline', () => {
  const { plugin, write, commit } = gitRepo({ '.presync/persona.yaml': FOUR, 'app/all.yaml': orders({ replicas: 2 }) });
  commit();
  const diff = ['diff', 'app', '--base', 'HEAD', '--fail-on', 'new'];
  expect(plugin(diff)).toMatchObject({ status: 0, stdout: expect.stringContaining('no error is new') });
  const { stdout, stderr } = plugin(['baseline', 'app']);
  expect(stderr).toBe('The baseline accepts 1 error in 1 app.\n');
  write({ '.presync/baseline.yaml': stdout });
  expect(plugin(['render', 'app']).status).toBe(0);
  write({ 'app/all.yaml': orders({ replicas: 1 }) });
  expect(plugin(diff).status).toBe(1);
});
