import { readFileSync } from 'node:fs';
import { globalAgent } from 'node:https';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { formatPath } from '../../src/kube/json.ts';
import { checkObject } from '../../src/kube/schema/check.ts';
import { checkCustomResource } from '../../src/kube/schema/crd.ts';
import { decodeBuiltIn } from '../../src/kube/schema/decoded.ts';
import { preparedIndex, preparedKind } from '../../src/kube/schema/prepared.ts';
import { describeProblem } from '../../src/kube/schema/problem.ts';
import { checksFor } from '../../src/kube/validation/index.ts';
import { eventually, startCluster } from '../support/cluster.ts';
import { crdWith, map, SCHEMA_CASES, widget } from '../support/crd.ts';
import { mutantsOf } from '../support/mutants.ts';
import { deployment, object, podTemplate } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

let cluster: Awaited<ReturnType<typeof startCluster>>;
/** Every kind that the server can create, with its collection's URL. */
let served = [];
const MUTANTS = Number(process.env.MUTANTS ?? 4000);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
let checks;

const documentsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());
const validObjects = documentsOf(readFileSync(new URL('fixtures/valid-objects.yaml', import.meta.url), 'utf8'));
const problemsOf = (object, crd = undefined) => checkObject(object, { crdOf: () => crd, checks }).problems;
const collectionOf = ({ apiVersion, kind }) =>
  served.find((type) => type.apiVersion === apiVersion && type.kind === kind).url;

async function dryRun(object, url = collectionOf(object)) {
  const { status, body } = await cluster.api('POST', `${url}?dryRun=All&fieldValidation=Strict`, object);
  return { accepted: status < 300, status, body };
}

async function discover() {
  const { groups } = (await cluster.api('GET', '/apis')).body;
  const found = [];
  for (const apiVersion of [
    'v1',
    ...groups.flatMap((group) => group.versions.map((version) => version.groupVersion)),
  ]) {
    const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    for (const { name, kind, namespaced, verbs } of (await cluster.api('GET', base)).body.resources) {
      if (name.includes('/') || !verbs.includes('create')) continue;
      const url = `${base}/${namespaced ? 'namespaces/shop/' : ''}${name}`;
      found.push({ apiVersion, kind, url, stored: verbs.includes('get') });
    }
  }
  return found;
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const SCALARS = { Quantity: 'quantity', IntOrString: 'int-or-string', Time: 'time', MicroTime: 'time' };

function openApiShape(definitions, schema, seen = []) {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (seen.includes(name)) return 'itself';
    return SCALARS[name.split('.').at(-1)] ?? openApiShape(definitions, definitions[name], [...seen, name]);
  }
  const shapeOf = (inner) => openApiShape(definitions, inner, seen);
  if (schema.items) return { list: shapeOf(schema.items) };
  if (schema.additionalProperties) return { map: shapeOf(schema.additionalProperties) };
  if (schema.properties) return mapValues(schema.properties, shapeOf);
  if (schema.type === 'object' || !schema.type) return 'any';
  return schema.format === 'byte' ? 'base64' : (schema.format ?? schema.type);
}

function preparedShape(structs, type, seen = []) {
  if (typeof type === 'string') return type;
  if (typeof type !== 'number') return mapValues(type, (inner) => preparedShape(structs, inner, seen));
  if (seen.includes(type)) return 'itself';
  return mapValues(structs[type].fields, (member) => preparedShape(structs, member, [...seen, type]));
}

/** The server's verdict beside our first problem. */
async function compare(label, object, { url, crd } = {}) {
  const { accepted, status, body } = await dryRun(object, url);
  const [ours] = problemsOf(object, crd).map(describeProblem);
  return { label, accepted, status, theirs: body.message, ours, stored: body };
}

/** Each as an app of a cluster of its own, so that no quota or LimitRange binds the others. */
async function verdictsOn(mutants) {
  const files = Object.fromEntries(mutants.map(({ make }, index) => [`${index}/a.json`, JSON.stringify(make())]));
  const apps = mutants.map((_, index) => ({ paths: [`${index}`], cluster: `c${index}` }));
  const report = await repo(files).check({ apps });
  // The server has closed the connections that were idle while the pipeline ran.
  globalAgent.destroy();
  await setImmediate();
  const ask = async ({ label, make }, index) => {
    // The server does not look up what a pod refers to.
    const findings = report.apps[index].findings.filter(({ rule }) => /^(?:input|output)\./.test(rule));
    const ours = findings.find(({ severity }) => severity === 'error')?.message;
    const object = ours ? make() : report.apps[index].objects[0];
    // For a few invalid CRDs, the server's handler drops the connection.
    const { accepted, body } = await dryRun(object).catch(({ message }) => ({ accepted: false, body: { message } }));
    return { label, ours, theirs: accepted ? undefined : body.message };
  };
  const limit = pLimit(4);
  return Promise.all(mutants.map((mutant, index) => limit(ask, mutant, index)));
}

async function disagreesOnName({ apiVersion, kind, url }, name) {
  // These have a grammar of their own, of which only the characters are checked.
  const special = ['APIService', 'CSIDriver', 'CustomResourceDefinition', 'Event', 'IPAddress'];
  const object = { apiVersion, kind, metadata: { name } };
  const { accepted, body } = await dryRun(object, url);
  const theirs = /metadata\.name: |spec\.template\.labels: /.test(body.message ?? '');
  // The server looks for these characters only in an object that is otherwise valid.
  if (!theirs && !accepted && /%|^\.\.$/.test(name)) return false;
  const ours = problemsOf(object).some(({ path }) => formatPath(path) === 'metadata.name');
  return ours !== theirs && (ours || !special.includes(kind));
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace('shop');
  served = await discover();
  checks = await checksFor(served);
});
afterAll(() => cluster?.stop());

describe('built-in kinds', () => {
  it("have exactly the fields and types of the server's OpenAPI document", async () => {
    const { definitions } = (await cluster.api('GET', '/openapi/v2')).body;
    const { major, minor } = (await cluster.api('GET', '/version')).body;
    expect(preparedIndex().kubernetes).toBe(`${major}.${minor}`);
    expect(served.length).toBeGreaterThan(55);
    for (const { apiVersion, kind } of served) {
      const definition = Object.values(definitions).find((schema) =>
        schema['x-kubernetes-group-version-kind']?.some(
          (type) => type.kind === kind && [type.group, type.version].filter(Boolean).join('/') === apiVersion,
        ),
      );
      expect(preparedShape(preparedKind(apiVersion, kind).structs, 0), kind).toEqual(
        openApiShape(definitions, definition),
      );
    }
  });

  it('get the verdict of the server, however one value is changed', async () => {
    const objects = [
      ...validObjects,
      ...documentsOf(readFileSync(new URL('fixtures/rich-objects.yaml', import.meta.url), 'utf8')),
    ];
    const every = mutantsOf(objects);
    const sample = fc.sample(
      fc.shuffledSubarray(every, {
        minLength: Math.min(MUTANTS, every.length),
        maxLength: Math.min(MUTANTS, every.length),
      }),
      { seed: SEED, numRuns: 1 },
    )[0];
    const verdicts = [];
    for (const object of objects) expect((await dryRun(object)).body.message, object.metadata.name).toBeUndefined();
    for (let start = 0; start < sample.length; start += 500)
      verdicts.push(...(await verdictsOn(sample.slice(start, start + 500))));

    const refused = verdicts.filter(({ theirs }) => theirs);
    const missed = refused.filter(({ ours }) => !ours);
    console.info({
      of: every.length,
      tried: verdicts.length,
      refused: refused.length,
      missed: missed.map(({ label, theirs }) => `${label}: ${theirs.slice(-120)}`),
    });
    expect(verdicts.filter(({ ours, theirs }) => ours && !theirs)).toEqual([]);
    expect(missed.length).toBeLessThan(refused.length / 50);
    expect(refused.length).toBeGreaterThan(verdicts.length / 3);
    expect(refused.length).toBeLessThan(verdicts.length * 0.9);
  }, 3_000_000);

  it('get the defaults that the server gives them before admission', async () => {
    for (const object of validObjects) {
      const { metadata, status, ...stored } = (await dryRun(object)).body;
      const { metadata: _, status: __, ...ours } = decodeBuiltIn(object);
      // Addresses are allocated after admission.
      for (const field of ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy']) delete stored.spec?.[field];
      for (const claim of stored.spec?.volumeClaimTemplates ?? [])
        for (const field of ['apiVersion', 'kind', 'status']) delete claim[field];
      expect.soft(ours).toEqual(stored);
    }
  });

  it('get no default that the server does not give', async () => {
    const volumes = [
      { name: 'a' },
      { name: 'b', secret: { secretName: 'b' } },
      { name: 'c', projected: { sources: [] } },
      { name: 'd', downwardAPI: {} },
    ];
    const env = [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }];
    const template = podTemplate('a', {
      container: { env },
      pod: { restartPolicy: 'Never', automountServiceAccountToken: false, volumes },
    });
    const ports = [{ port: 80 }];
    for (const manifest of [
      object('v1', 'Pod', 'a', { spec: template.spec }),
      object('batch/v1', 'Job', 'a', { spec: { template } }),
      object('batch/v1', 'Job', 'a', { spec: { template, parallelism: 2 } }),
      { ...deployment('a'), kind: 'ReplicaSet' },
      deployment('a', { strategy: { type: 'Recreate' } }),
      object('v1', 'Service', 'a', { spec: { type: 'LoadBalancer', ports } }),
      object('v1', 'Service', 'a', { spec: { type: 'ExternalName', externalName: 'example.com' } }),
      object('networking.k8s.io/v1', 'NetworkPolicy', 'a', { spec: { egress: [{ ports }] } }),
      object('v1', 'Namespace', 'a', { metadata: { namespace: undefined } }),
    ]) {
      expect.soft((await dryRun(manifest)).body).toMatchObject(decodeBuiltIn(manifest));
    }
  });

  it("have the server's rules for names", async () => {
    const names = [
      'a',
      '1a',
      'a.b',
      'A',
      'a_b',
      'a:b',
      'a-',
      'a%b',
      '..',
      ...[52, 53, 63, 64, 253, 254].map((length) => 'a'.repeat(length)),
    ];
    const disagreements = [];
    for (const type of served.filter(({ stored }) => stored)) {
      for (const name of names) if (await disagreesOnName(type, name)) disagreements.push(`${type.kind} ${name}`);
    }
    expect(disagreements).toEqual([]);
  });
});

describe('custom resources', () => {
  it('get the verdict and the defaults that the server gives', async () => {
    const crd = crdWith(map(Object.fromEntries(SCHEMA_CASES.map(([name, schema]) => [name, schema]))));
    const url = '/apis/example.com/v1/namespaces/shop/widgets';
    cluster.apply(crd);
    await eventually(async () => (await dryRun(widget({}), url)).accepted);
    const everyValue = SCHEMA_CASES.flatMap(([, , accepted, refused]) => [...accepted, ...refused]);
    const values = [...new Map(everyValue.map((value) => [JSON.stringify(value), value])).values()];
    const objects = SCHEMA_CASES.flatMap(([name, schema]) =>
      // By an oversight the server takes a list for a string that has a format. No controller could read it.
      values.filter((value) => !(schema.format && Array.isArray(value))).map((value) => widget({ [name]: value })),
    );
    const verdicts = [];
    for (const object of objects) {
      const verdict = await compare(JSON.stringify(object.spec), object, { url, crd });
      if (verdict.accepted) expect(checkCustomResource(crd, object).defaulted.spec).toEqual(verdict.stored.spec);
      verdicts.push(verdict);
    }
    console.info({ resources: verdicts.length, accepted: verdicts.filter(({ accepted }) => accepted).length });
    expect(verdicts.filter(({ accepted, ours }) => accepted === Boolean(ours))).toEqual([]);
  });

  it('are checked against the CRD of a live cluster', async () => {
    cluster.apply(crdWith(map({ size: { type: 'integer' } }), { kind: 'Gadget' }));
    cluster.kubectl(['wait', '--for=condition=Established', 'crd/gadgets.example.com']);
    const { plugin } = repo({ 'app/one.yaml': widget({ sise: 1 }, { kind: 'Gadget' }) });
    const env = { KUBECONFIG: cluster.kubeconfig };
    expect(plugin(['check', 'app'], { env }).status).toBe(0);
    expect(plugin(['check', 'app', '--live'], { env })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('Rename it to size.'),
    });
  });
});
