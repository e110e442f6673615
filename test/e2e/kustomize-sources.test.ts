import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { configMap, deployment, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const chart = (folder) => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: web\nversion: 1.2.3\n',
  [`${folder}/values.yaml`]: 'a: chart\nb: chart\nreplicas: 5\n',
  [`${folder}/crds/a.yaml`]: configMap('from-crds'),
  [`${folder}/templates/all.yaml`]: `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
data:
  values: {{ toJson .Values | quote }}
  widgets: {{ .Capabilities.APIVersions.Has "example.com/v1" | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  namespace: {{ .Release.Namespace }}
  annotations: {helm.sh/hook: pre-install}
`,
});
const workload = JSON.stringify(deployment('web', { replicas: 77 }), null, 1).replace('77', '{{ .Values.replicas }}');
const THREE = { '.presync/persona.yaml': persona({ name: 'web', scaling: { minReplicas: 3 } }) };

describe('helmCharts', () => {
  const web = (fields) => ({ helmCharts: [{ name: 'web', namespace: 'shop', ...fields }] });
  const values = { valuesFile: 'a.yaml', valuesInline: { a: 'inline', c: { d: [1] } } };
  const parent = (namespace) => ({ [`app/${namespace}/kustomization.yaml`]: { namespace, resources: ['../../base'] } });

  it.each([
    ['defaults', { helmCharts: [{ name: 'web' }] }],
    ['values in order', web({ ...values, releaseName: 'r', additionalValuesFiles: ['b.yaml'] })],
    ['valuesMerge: merge', web({ ...values, valuesMerge: 'merge' })],
    ["valuesMerge: merge, under the chart's values", web({ valuesInline: values.valuesInline, valuesMerge: 'merge' })],
    ['valuesMerge: replace', web({ ...values, valuesMerge: 'replace' })],
    ['a null', web({ valuesInline: { a: null } })],
    ['switches', web({ includeCRDs: true, skipHooks: true, apiVersions: ['example.com/v1'] })],
    ['a namespace and a prefix', { ...web(), namespace: 'other', namePrefix: 'eu-' }],
    [
      'a pulled chart',
      { ...web({ repo: 'https://charts.invalid', version: '1.2.3' }), helmGlobals: { chartHome: '../home' } },
    ],
    ['a base under two namespaces', { resources: ['one', 'two'] }],
  ])('gives what kustomize --enable-helm gives for %s', async (_, kustomization) => {
    const r = repo({
      ...chart('app/charts/web'),
      ...chart('home/web-1.2.3/web'),
      ...parent('one'),
      ...parent('two'),
      'base/kustomization.yaml': { helmCharts: [{ name: 'web' }], helmGlobals: { chartHome: '../app/charts' } },
      'app/kustomization.yaml': kustomization,
      'app/a.yaml': 'a: file\nb: file\n',
      'app/b.yaml': 'b: additional\n',
    });
    const result = await r.check();
    const args = ['build', '--enable-helm', '--load-restrictor', 'LoadRestrictionsNone', 'app'];
    const theirs = parseAllDocuments(execFileSync('kustomize', args, { cwd: r.root, encoding: 'utf8' }));
    expect(result.errors).toEqual([]);
    expect(new Set(result.objects)).toEqual(new Set(theirs.map((it) => it.toJS())));
  });

  it('takes a chart from its repository, and places a finding at the value', async () => {
    const r = repo({
      ...THREE,
      ...chart('../mirror/web'),
      '../mirror/web/templates/web.yaml': workload,
      'app/kustomization.yaml':
        'helmCharts:\n- name: web\n  repo: https://charts.invalid\n  version: 1.2.3\n  valuesInline:\n    replicas: 2\n',
    });
    expect((await r.check()).findings).toMatchObject([{ rule: 'input.unsupported', source: { line: 3 } }]);
    const result = await r.check({ remotes: { checkouts: [['https://charts.invalid', r.path('../mirror')]] } });
    expect(result.finding('persona.replicas-below-min')).toMatchObject({
      source: { file: 'app/kustomization.yaml', line: 6 },
      remedy: expect.stringContaining('valuesInline.replicas'),
    });
  });

  it('allows a chart that makes nothing', async () => {
    const files = { 'app/charts/web/Chart.yaml': chart('.')['./Chart.yaml'], 'app/kustomization.yaml': web() };
    expect((await repo(files).check({ allowEmpty: true })).errors).toEqual([]);
  });
});

describe('a remote base', () => {
  const URL = 'https://git.invalid/org/shared';
  async function check(kustomization, files = {}) {
    const r = repo({
      ...THREE,
      'app/kustomization.yaml': kustomization,
      'secret.yaml': configMap('of-the-app'),
      '../shared/base/kustomization.yaml': { resources: ['../common'], namePrefix: '' },
      '../shared/common/kustomization.yaml': { resources: ['web.yaml'] },
      '../shared/common/web.yaml': deployment('web', { replicas: 2 }),
      '../shared/motd.txt': 'hello',
      ...files,
    });
    return r.check({ remotes: { checkouts: [[URL, r.path('../shared')]] } });
  }

  it.each([
    `${URL}//base?ref=v1.0.0`,
    `${URL}/base?ref=v1.0.0&timeout=90s`,
    'git@git.invalid:org/shared.git/base',
    `${URL}/common/web.yaml`,
  ])('is built from %s, and findings name its file', async (url) => {
    const result = await check({ resources: [url] });
    expect(result.errors).toEqual(['persona.replicas-below-min']);
    expect(result.finding('persona.replicas-below-min').source.file).toMatch(/shared\/common\/web.yaml$/);
  });

  it('is unpinned without a ref, and a generator takes the name of a remote file', async () => {
    const result = await check({
      resources: [`${URL}//base`],
      configMapGenerator: [{ name: 'g', files: [`${URL}/motd.txt`] }],
    });
    expect(result.finding('input.unpinned').source.file).toBe('app/kustomization.yaml');
    expect(result.object('ConfigMap').data).toEqual({ 'motd.txt': 'hello' });
  });

  it("cannot reach the app's files", async () => {
    const files = { '../shared/base/kustomization.yaml': { resources: ['../../../../secret.yaml'] } };
    expect((await check({ resources: [`${URL}//base?ref=v1.0.0`] }, files)).errors).toEqual(['input.outside-root']);
  });

  it("is named in kustomize's error", async () => {
    const files = { '../shared/base/kustomization.yaml': { resources: ['../common/web.yaml', '../common'] } };
    const { message, source } = (await check({ resources: [`${URL}//base?ref=v1.0.0`] }, files)).finding(
      'input.syntax',
    );
    expect(source.file).toMatch(/shared\/common\/kustomization.yaml$/);
    expect(message).not.toContain('mounts');
  });
});
