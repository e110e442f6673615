import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { gitRepo } from '../fleet/support.ts';
import { quota } from '../quota/objects.ts';
import { chart } from '../support/helm.ts';
import { persona } from '../support/objects.ts';
import { plugin, repo } from '../support/repo.ts';

const values = (...files) => ({ helm: { values: files.map((file) => ({ file })) } });
const place = ({ file, line }) => `${file}:${line}`;
const configMap = (name, data = '{}') => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: ${data}\n`;
const hook = (type) => `apiVersion: v1
kind: Pod
metadata: {name: probe, annotations: {helm.sh/hook: ${type}}}
spec:
  containers: [{name: probe, image: example.com/probe:1, resources: {requests: {cpu: "8"}}}]
`;

test('the example gives what helm template gives', () => {
  const [folder, file] = ['examples/helm/apps/web', 'examples/helm/apps/web/production.yaml'];
  const objectsIn = (text) =>
    parseAllDocuments(text)
      .map((it) => it.toJS())
      .map((it) => ({ ...it, metadata: { name: it.metadata.name } }))
      .sort((a, b) => a.kind.localeCompare(b.kind));
  const ours = plugin(['render', folder, '-n', 'shop', '--values', file]);
  const theirs = execFileSync('helm', ['template', 'web', folder, '-n', 'shop', '-f', file], { encoding: 'utf8' });
  expect(ours.stderr).toBe('');
  expect(objectsIn(ours.stdout)).toEqual(objectsIn(theirs));
});

test('templates see the destination, and crds/ is included but not what .helmignore names', async () => {
  const seen =
    '{version: "{{ .Capabilities.KubeVersion.Minor }}", has: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"}';
  const report = await repo(
    chart('app', {
      'templates/seen.yaml': configMap('seen', seen),
      'templates/draft.yaml': '{{ fail "ignored" }}',
      'crds/extra.yaml': configMap('from-crds'),
      '.helmignore': 'draft.*\n',
    }),
  ).check({ destination: { kubeVersion: '1.31.2', apiVersions: ['example.com/v1'] } });
  expect(report.object('ConfigMap', 'seen').data).toEqual({ version: '31', has: 'true' });
  expect(report.object('ConfigMap', 'from-crds')).toBeDefined();
});

test('dependencies come from charts/, an archive or a file:// path, and the work tree stays as it is', async () => {
  const needs = (repository) =>
    `apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: web, version: 1.0.0, repository: "${repository}"}]\n`;
  const scratch = repo({
    ...chart('lib/web'),
    ...chart('vendored/charts/web'),
    ...Object.fromEntries(['vendored', 'packed', 'linked'].map((it) => [`${it}/values.yaml`, 'web: {replicas: 7}'])),
    'vendored/Chart.yaml': needs(''),
    'packed/Chart.yaml': needs('https://charts.example.com'),
    'linked/Chart.yaml': needs('file://../lib/web'),
    'escaping/Chart.yaml': needs('file://../../web'),
    ...chart('../web'),
  });
  execFileSync('helm', ['package', scratch.path('lib/web'), '-d', scratch.path('packed/charts')]);
  for (const path of ['vendored', 'packed', 'linked']) {
    expect((await scratch.check({ paths: [path] })).object('Deployment').spec.replicas).toBe(7);
  }
  expect(readdirSync(scratch.path('linked'))).toEqual(['Chart.yaml', 'values.yaml']);
  expect((await scratch.check({ paths: ['escaping'] })).errors).toEqual(['input.outside-root']);
});

describe('a finding', () => {
  const needing = (spec) => ({ '.presync/persona.yaml': persona({ name: '*', ...spec }) });

  test('points at the values that have the last word, and names the value', async () => {
    const scratch = repo({
      ...chart('app', { 'prod.yaml': '\nreplicas: 2\n' }),
      ...needing({ scaling: { minReplicas: 3 } }),
    });
    const found = async (options) => (await scratch.check(options)).finding('persona.replicas-below-min');
    expect(place((await found()).source)).toBe('app/values.yaml:2');
    expect(await found(values('prod.yaml'))).toMatchObject({
      source: { file: 'app/prod.yaml', line: 2 },
      remedy: 'Set the chart value replicas to 3 or more.',
    });
  });

  test('follows a map that is copied whole', async () => {
    const scratch = repo(chart('app', { 'prod.yaml': 'resources:\n  limits:\n    memory: 1GB\n' }));
    const { source, related } = (await scratch.check(values('prod.yaml'))).finding('output.schema');
    expect([place(source), related.file]).toEqual(['app/prod.yaml:3', 'app/templates/web.yaml']);
  });
});

test.each([
  ['a required value', { 'prod.yaml': 'image: null' }, 'input.syntax', 'app/templates/web.yaml:17'],
  ['a broken action', { 'templates/a.yaml': '\n{{ if }}' }, 'input.syntax', 'app/templates/a.yaml:2'],
  ['output that is no YAML', { 'templates/a.yaml': 'a: 1\nb: [\nc: }\n' }, 'input.syntax', 'app/templates/a.yaml'],
  ['broken values', { 'prod.yaml': 'a: 1\nb: [' }, 'input.syntax', 'app/prod.yaml:2'],
  [
    'a value that the schema refuses',
    { 'prod.yaml': '\nreplicas: many', 'values.schema.json': '{"properties": {"replicas": {"type": "integer"}}}' },
    'input.invalid',
    'app/prod.yaml:2',
  ],
  [
    'a schema that reads a file',
    { 'values.schema.json': '{"$ref": "file:///etc/hostname"}' },
    'input.outside-root',
    'app/values.schema.json',
  ],
  [
    'an API that is not known to be there',
    {
      'templates/a.yaml': '{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}\n{{ fail "no API" }}{{ end }}',
    },
    'input.unsupported',
    'app/templates/a.yaml:2',
  ],
])("Helm's error about %s has a place", async (_, files, rule, where) => {
  const { findings } = await repo(chart('app', { 'prod.yaml': '{}', ...files })).check(values('prod.yaml'));
  expect(findings.map((it) => [it.rule, place(it.source).slice(0, where.length)])).toEqual([[rule, where]]);
});

test('an error does not quote a value', async () => {
  const files = {
    'prod.yaml': 'token: hunter2-hunter2',
    'templates/a.yaml': '{{ fail (printf "bad %s" .Values.token) }}',
  };
  const { findings } = await repo(chart('app', files)).check(values('prod.yaml'));
  expect(findings[0].message).toContain('bad ***');
});

test('neither a link nor a values file leaves the root', async () => {
  const scratch = repo({ ...chart('app'), '../private.yaml': 'replicas: 3' });
  expect((await scratch.check(values('../../private.yaml'))).errors).toEqual(['input.outside-root']);
  symlinkSync(scratch.path('../private.yaml'), scratch.path('app/notes.txt'));
  expect((await scratch.check()).errors).toEqual(['input.outside-root']);
});

test('a test is charged only where it runs, and Flux runs a hook as a plain object', async () => {
  const scratch = repo({
    ...chart('app', { 'templates/test.yaml': hook('test') }),
    '.presync/quota.yaml': quota('app', { hard: { 'requests.cpu': '2' } }),
  });
  expect(await scratch.check({ host: ARGO_CD })).toMatchObject({ errors: [], warnings: [] });
  expect(await scratch.check({ host: FLUX })).toMatchObject({ errors: ['quota.app'], warnings: ['output.helm-hook'] });
});

test('explain names the value, and diff shows only what a change of values does', () => {
  const scratch = gitRepo(
    chart('app', { 'templates/random.yaml': configMap('random', '{key: "{{ randAlphaNum 9 }}"}') }),
  );
  scratch.commit();
  expect(scratch.plugin(['explain', 'Deployment/app', 'app']).stdout).toMatch(/replicas: 1 +# app\/values.yaml:2/);
  expect(scratch.diff('app', '--base', 'HEAD').apps).toEqual([]);
  scratch.write({ 'app/values.yaml': 'image: example.com/web:2\nreplicas: 1\n' });
  expect(scratch.diff('app', '--base', 'HEAD').stdout).toContain('example.com/web:2');
});
