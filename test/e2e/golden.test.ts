import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { podOf } from '../../src/kube/workload.ts';
import { startCluster } from '../support/cluster.ts';
import { thirdPartyCrds } from '../support/corpus.ts';
import { goldenCases } from '../support/golden.ts';
import { plugin } from '../support/repo.ts';
import { installCrds } from '../support/third-party.ts';

const BUILT_IN = /^apiVersion: (?:v1|[a-z]+\/v\d|(?:networking|rbac\.authorization)\.k8s\.io\/v1)$/m;
const streams = [
  ...goldenCases.map(({ name, expected }) => ({ name, stream: () => readFileSync(expected, 'utf8') })),
  ...['examples/shop', 'examples/workers'].map((name) => ({
    name,
    stream: () => plugin(['render', '--root', name, `${name}/apps`]).stdout,
  })),
];
const documentsOf = (stream) => stream.split(/^---\n/m).filter(Boolean);

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace('shop');
  await cluster.createNamespace('restricted', { 'pod-security.kubernetes.io/enforce': 'restricted' });
});
afterAll(() => cluster?.stop());

/** The server's record of each object: a resource version changes with every write that changes anything. */
function applyTwice(documents, ...mode) {
  const stream = documents.map((document) => `---\n${document}`).join('');
  const versions = '-o=jsonpath={range ..metadata}{.resourceVersion} {end}';
  const apply = () => cluster.kubectl(['apply', '--validate=strict', ...mode, '-f', '-', versions], stream).trim();
  const [first, second] = [apply(), apply()];
  cluster.kubectl(['delete', '--wait=false', '-f', '-'], stream);
  return { first, second };
}

function expectStable(documents) {
  // Argo CD applies on the client by default, and Flux on the server.
  for (const mode of [[], ['--server-side']]) {
    const { first, second } = applyTwice(documents, ...mode);
    expect(first.match(/\d+/g)).toHaveLength(documents.length);
    expect(second).toBe(first);
  }
}

// First, because the server closes the idle connection while kubectl blocks this process.
test('generated pods are admitted at the restricted level, and a pod without the hardening is not', async () => {
  const objects = streams.flatMap(({ stream }) => documentsOf(stream()).map((document) => parse(document)));
  const deployments = objects.filter(({ kind, spec }) => kind === 'Deployment' && spec.selector.matchLabels.app);
  const ofKatalog = objects
    .filter(({ metadata }) => ['mailer', 'digest'].includes(metadata.name))
    .flatMap((object) => podOf(object) ?? []);
  const admit = async ({ metadata, spec }) => {
    const pod = { metadata: { ...metadata, name: 'probe' }, spec: { ...spec, serviceAccountName: 'default' } };
    return (await cluster.api('POST', '/api/v1/namespaces/restricted/pods?dryRun=All&fieldValidation=Strict', pod))
      .status;
  };
  expect(deployments.length).toBeGreaterThan(4);
  for (const { spec } of deployments) expect(await admit(spec.template)).toBe(201);
  expect(await Promise.all(ofKatalog.map(admit))).toEqual([201, 201]);
  const { template } = deployments[0].spec;
  expect(await admit({ ...template, spec: { ...template.spec, securityContext: {} } })).toBe(403);
});

test.each(streams)('$name is accepted under strict validation, and a second apply changes nothing', ({ stream }) => {
  expectStable(documentsOf(stream()).filter((document) => BUILT_IN.test(document)));
});

describe.skipIf(!thirdPartyCrds)('with the real CRDs', () => {
  beforeAll(() => installCrds(cluster, thirdPartyCrds));
  const custom = streams.flatMap(({ stream }) => documentsOf(stream())).filter((document) => !BUILT_IN.test(document));

  test('every third-party kind is accepted, and stored just as it was written', () => {
    expect(new Set(custom.map((document) => parse(document).kind)).size).toBe(7);
    expectStable(custom);
    const stored = JSON.parse(
      cluster.kubectl(['apply', '--dry-run=server', '-o=json', '-f', '-'], custom.join('---\n')),
    ).items;
    // A server default that we had left out would keep Argo CD out of sync for ever.
    const withoutCiliumDefaults = ({ enableDefaultDeny, ...spec }) => spec;
    expect(stored.map(({ spec }) => withoutCiliumDefaults(spec))).toEqual(
      custom.map((document) => parse(document).spec),
    );
  });
});
