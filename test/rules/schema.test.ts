import { describe, expect, it } from 'vitest';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { crdWith, map, widget } from '../support/crd.ts';
import { config, configMap, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const misspelt = deployment('web', { container: { imagePullPolicies: 'Always' } });
const sized = crdWith(map({ size: { type: 'integer' } }));
const fieldsOf = (report) => report.findings.map(({ field }) => field);

describe('output.schema', () => {
  it('points at a misspelt field and suggests the right one', async () => {
    const text =
      'apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n    - port: 80\n      targtPort: 8080\n';
    expect((await checkApp(text)).findings).toMatchObject([
      {
        rule: 'output.schema',
        severity: 'error',
        field: 'spec.ports[0].targtPort',
        remedy: 'Rename it to targetPort.',
        source: { line: 7 },
      },
    ]);
  });

  it('accepts numeric quantities, nulls, empty text and a status', async () => {
    const container = {
      resources: { limits: { cpu: 1.5, memory: 1e9 }, requests: null },
      imagePullPolicy: '',
      env: null,
    };
    const report = await checkApp(deployment('web', { container, metadata: { creationTimestamp: null }, status: {} }));
    expect(report).toMatchObject({ findings: [], unchecked: [] });
  });

  it.each([
    [deployment('web', { replicas: '2' }), 'spec.replicas is a string, but must be an integer.', 'Remove the quotes.'],
    [deployment('web', { pod: { hostname: 7 } }), 'hostname is an integer', 'Put the value in quotes.'],
    [
      deployment('web', { container: { ports: { containerPort: 80 } } }),
      'must be a list',
      'Start each item with "- ".',
    ],
    [deployment('web', { container: { imagePullPolicy: 'always' } }), 'one of "Always"', 'imagePullPolicy to Always.'],
    [
      deployment('web', { container: { resources: { limits: { memory: '1GB' } } } }),
      '"1GB", but must be a quantity',
      'Correct',
    ],
    [deployment('web', { selector: undefined }), 'spec.selector is required.', 'Set spec.selector.'],
    [configMap('Settings'), 'metadata.name is "Settings"', 'Correct metadata.name.'],
    [configMap('a', { labels: { 'a/b/c': 'x' } }), 'is not a valid key', 'Correct'],
    [configMap('a', { labels: { version: '1.0+build' } }), '"1.0+build"', 'Correct'],
    [configMap('a', { annotations: { big: 'x'.repeat(262_144) } }), 'at most 262144', 'Correct'],
    [object('v1', 'ConfigMap', 'a', { data: { 'a/b': '' } }), 'is not a valid key', 'Correct'],
  ])('explains fault %#', async (manifest, message, remedy) => {
    expect((await checkApp(manifest)).findings).toMatchObject([
      { rule: 'output.schema', message: expect.stringContaining(message), remedy: expect.stringContaining(remedy) },
    ]);
  });

  it("never shows a Secret's value", async () => {
    const report = await checkApp(object('v1', 'Secret', 'login', { data: { user: 'hunter2!' } }));
    expect(report.finding('output.schema').remedy).toContain('stringData');
    expect(JSON.stringify(report.findings)).not.toContain('hunter2');
  });

  it('checks what is readable of a SOPS object', async () => {
    const ciphertext = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
    const secret = object('v1', 'Secret', 'login', {
      data: { user: ciphertext },
      immutable: ciphertext,
      sops: { mac: ciphertext },
    });
    expect((await checkApp(secret)).findings).toEqual([]);
    expect(fieldsOf(await checkApp({ ...secret, dta: { user: ciphertext } }))).toEqual(['dta']);
  });

  it('only warns of an unknown field when the destination is newer, and leaves the output alone', async () => {
    const on = (kubeVersion, manifest = misspelt) => checkApp(manifest, undefined, { destination: { kubeVersion } });
    for (const version of ['', '1.9.0', '1.34.9']) expect((await on(version)).errors).toEqual(['output.schema']);
    const newer = await on('1.100.0');
    expect(newer).toMatchObject({ errors: [], warnings: ['output.schema'] });
    expect(newer.yaml).not.toContain('presync.dev/warnings');
    expect((await on('1.100.0', deployment('web', { replicas: 'two' }))).errors).toEqual(['output.schema']);
  });

  it('uses a CRD from the app, policy or state', async () => {
    for (const [size, fields] of [
      [1, []],
      ['large', ['spec.size']],
    ]) {
      expect(fieldsOf(await checkApp([sized, widget({ size })]))).toEqual(fields);
      expect(fieldsOf(await checkApp(widget({ size }), sized))).toEqual(fields);
      const stated = repo({ 'app/widget.yaml': widget({ size }), 'state.yaml': sized });
      expect(fieldsOf(await stated.check({ state: 'state.yaml' }))).toEqual(fields);
    }
  });

  it("prefers the platform's CRD to the app's, and the app's to the repository's", async () => {
    const loose = crdWith(map({ size: { type: 'string' } }));
    const files = { 'app/all.yaml': [loose, widget({ size: 'large' })] };
    expect((await repo({ ...files, '.presync/crd.yaml': sized }).check()).errors).toEqual([]);
    const governed = await repo({ ...files, '../policy/crd.yaml': sized }).check({ policy: '../policy' });
    expect(governed.errors).toContain('output.schema');
  });

  it('checks the metadata of an embedded resource', async () => {
    const crd = crdWith(map({}, { 'x-kubernetes-embedded-resource': true }));
    const report = await checkApp(widget({ apiVersion: 'v1', kind: 'Thing', metadata: { lables: {} } }), crd);
    expect(fieldsOf(report)).toEqual(['spec.metadata.lables']);
  });

  it('checks only the metadata of a kind without a schema, and says so', async () => {
    const report = await checkApp(widget({ anything: 1 }, { metadata: { name: 'Any:Name' } }));
    expect(report).toMatchObject({ findings: [], unchecked: ['output.schema', 'output.unknown-kind'] });
    expect(fieldsOf(await checkApp(widget({}, { metadata: { name: 'a', lables: {} } })))).toEqual(['metadata.lables']);
    expect((await checkApp(widget({}), config({ require: ['output.schema'] }))).errors).toEqual(['policy.unchecked']);
  });
});

describe('output.size', () => {
  it('is an error for an object that no request can hold', async () => {
    expect((await checkApp(widget({ a: 'x'.repeat(3_200_000) }), undefined, { host: FLUX })).errors).toEqual([
      'output.size',
    ]);
  });

  const sized = (text, metadata) => object('v1', 'ConfigMap', 'a', { metadata, data: { a: text } });
  const large = 'x'.repeat(263_000);
  const serverSide = { annotations: { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' } };

  it.each([
    ['a large object', sized(large), {}, ['output.size']],
    ['one that grows when it is escaped', sized('<'.repeat(44_000)), {}, ['output.size']],
    ['one that fits', sized(large.slice(2000)), {}, []],
    ['server-side apply by annotation', sized(large, serverSide), {}, []],
    ['server-side apply for the app', sized(large), { host: ARGO_CD, syncOptions: { serverSideApply: true } }, []],
    ['Flux', sized(large), { host: FLUX }, []],
  ])('%s', async (_, manifest, options, warnings) => {
    expect((await checkApp(manifest, undefined, options)).warnings).toEqual(warnings);
  });
});

describe('output.unknown-kind', () => {
  const against = (objects, apiVersions, policy) => checkApp(objects, policy, { destination: { apiVersions } });
  const served = ['v1', 'v1/ConfigMap', 'apiextensions.k8s.io/v1'];

  it('warns of what the destination does not serve, unless the app brings its CRD', async () => {
    expect((await against(configMap('a'), served)).findings).toEqual([]);
    expect((await against(object('v1', 'Secret', 'a'), served)).warnings).toEqual(['output.unknown-kind']);
    expect((await against(widget({}), served, sized)).warnings).toEqual(['output.unknown-kind']);
    expect((await against([sized, widget({})], served)).findings).toEqual([]);
    expect((await against(widget({}), ['example.com/v1', 'example.com/v1/Widget'])).findings).toEqual([]);
  });

  it('is an error for a version that the destination has removed', async () => {
    const old = object('policy/v1beta1', 'PodDisruptionBudget', 'a');
    const severities = async (destination) =>
      (await checkApp(old, undefined, { destination })).findings.map((it) => it.severity);
    expect(await severities({ kubeVersion: 'v1.25.0-gke.1' })).toEqual(['error']);
    expect(await severities({ apiVersions: served })).toEqual(['error']);
    expect(await severities({ kubeVersion: '1.24.9' })).toEqual([]);
    expect(await severities({})).toEqual(['warning']);
  });

  it('knows removed versions and misspelt built-in kinds without a destination', async () => {
    const remedyFor = async (...type) => (await checkApp(object(...type, 'a'))).finding('output.unknown-kind').remedy;
    expect(await remedyFor('extensions/v1beta1', 'Ingress')).toContain('Use networking.k8s.io/v1');
    expect(await remedyFor('batch/v1beta1', 'CronJob')).toContain('Use batch/v1');
    expect(await remedyFor('v1', 'Configmap')).toBe('Write kind: ConfigMap.');
  });
});
