import { expect, test } from 'vitest';
import { fluxKustomization, gitRepo, nativeApp, settings, URL } from '../fleet/support.ts';
import { quota } from '../quota/objects.ts';
import { CHARTS, chart, helmRelease, helmRepository } from '../support/helm.ts';
import { configMap, object } from '../support/objects.ts';

const replicasOf = (fleet, name) => fleet.objectsOf(name).find(({ kind }) => kind === 'Deployment').spec.replicas;
const appsChart = {
  'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
  'root/values.yaml': 'apps: [a]\n',
  'root/templates/apps.yaml': `{{ range .Values.apps }}\n---\n${JSON.stringify(nativeApp('{{ . }}'))}\n{{ end }}\n`,
  'apps/a/all.yaml': settings('a'),
  'apps/b/all.yaml': settings('b'),
};

test.each([
  [{}, 1],
  [{ valueFiles: ['two.yaml', 'gone.yaml'], ignoreMissingValueFiles: true }, 2],
  [{ valueFiles: ['$ARGOCD_APP_NAME.yaml'] }, 6],
  [{ valueFiles: ['two.yaml'], values: 'replicas: 3' }, 3],
  [{ values: 'replicas: 3', valuesObject: { replicas: 4 } }, 4],
  [{ valuesObject: { replicas: 4 }, parameters: [{ name: 'replicas', value: '5' }] }, 5],
])("an Application's helm block %j gives %i replicas", async (helm, replicas) => {
  const files = chart('apps/web', { 'two.yaml': 'replicas: 2', 'web.yaml': 'replicas: 6' });
  expect(replicasOf(await gitRepo({ ...files, 'argocd/web.yaml': nativeApp('web', { helm }) }).fleet(), 'web')).toBe(
    replicas,
  );
});

test("a remote chart's finding points at the values of the other source, or else into the Application", async () => {
  const remote = (helm) => ({ repoURL: CHARTS, chart: 'web', targetRevision: '1.0.0', helm });
  const repo = gitRepo({
    ...chart('../mirror/web'),
    '.presync/quota.yaml': quota('app', { hard: { pods: '2' } }),
    'values/web.yaml': 'replicas: 3',
    'argocd/lent.yaml': nativeApp(
      'lent',
      {},
      { sources: [remote({ valueFiles: ['$git/values/web.yaml'] }), { repoURL: URL, ref: 'git' }] },
    ),
    'argocd/inline.yaml': nativeApp('inline', remote({ valuesObject: { replicas: 3 } })),
  });
  const { findings } = await repo.fleet(['.'], { checkouts: [[CHARTS, repo.path('../mirror')]] });
  expect(findings.filter(({ rule }) => rule === 'quota.app').map(({ app, source }) => `${app} ${source.file}`)).toEqual(
    ['inline argocd/inline.yaml', 'lent values/web.yaml'],
  );
});

test("a directory's jsonnet gets its variables, as text or as code", async () => {
  const jsonnet = {
    tlas: [{ name: 'count', value: '1 + 1', code: true }],
    extVars: [{ name: 'app', value: '$ARGOCD_APP_NAME' }],
  };
  const fleet = await gitRepo({
    'argocd/web.yaml': nativeApp('web', { directory: { jsonnet } }),
    'apps/web/main.jsonnet':
      "function(count) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: std.extVar('app') + count}}",
  }).fleet();
  expect(fleet.namesIn('web')).toEqual(['web2']);
});

test('a chart of Applications is built with the values of its app, or on its own if it has none', async () => {
  const repo = gitRepo(appsChart);
  expect((await repo.fleet()).names).toEqual(['a']);
  repo.write({ 'z/root.yaml': nativeApp('root', { path: 'root', helm: { valuesObject: { apps: ['b'] } } }) });
  expect((await repo.fleet()).names).toEqual(['b', 'root']);
});

test('overlays of one set of Applications are clusters, and their base and patches are no apps', async () => {
  const overlay = (name) => ({
    [`envs/${name}/kustomization.yaml`]: 'resources: [../../base]\npatches: [{path: patch.yaml}]\n',
    [`envs/${name}/patch.yaml`]: { ...nativeApp('web'), spec: { source: { path: `apps/${name}` } } },
    [`apps/${name}/all.yaml`]: settings(name),
  });
  const fleet = await gitRepo({
    ...overlay('prod'),
    ...overlay('test'),
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': nativeApp('web', { path: 'to/be/patched' }),
  }).fleet();
  expect([fleet.names, fleet.namesIn('web'), fleet.loud]).toEqual([
    ['web@envs/prod', 'web@envs/test'],
    ['prod', 'test'],
    [],
  ]);
});

test('a Flux root takes its own patches, and an app that no kustomization lists is off', async () => {
  const patch = '[{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"name": "on"}}}]';
  const fleet = await gitRepo({
    'clusters/prod/kustomization.yaml': {
      resources: ['sync.yaml', 'on.yaml'],
      patches: [{ patch, target: { name: 'flux-system' } }],
    },
    'clusters/prod/sync.yaml': fluxKustomization('flux-system', { path: './clusters/prod' }),
    'clusters/prod/on.yaml': fluxKustomization('web', { path: './apps/${name}' }),
    'clusters/prod/off.yaml': fluxKustomization('off'),
    'apps/on/all.yaml': configMap('on'),
  }).fleet();
  expect([fleet.names, fleet.namesIn('web'), fleet.loud]).toEqual([['flux-system', 'web'], ['on'], []]);
  expect(fleet.findings.find(({ rule }) => rule === 'input.skipped').source.file).toBe('clusters/prod/off.yaml');
});

test("a HelmRelease finds its source and its values in its own cluster's apps", async () => {
  const cluster = (name, replicas) => ({
    [`clusters/${name}/all.yaml`]: [
      fluxKustomization('web'),
      fluxKustomization('shared', { path: `./shared/${name}` }),
    ],
    [`shared/${name}/all.yaml`]: [
      helmRepository,
      object('v1', 'ConfigMap', 'sizes', { data: { 'values.yaml': `replicas: ${replicas}` } }),
    ],
  });
  const repo = gitRepo({
    ...cluster('prod', 4),
    ...cluster('test', 2),
    ...chart('../mirror/web'),
    '.presync/quota.yaml': quota('app', { hard: { pods: '9' } }),
    'apps/web/all.yaml': helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'sizes' }] }),
  });
  const { usage } = await repo.fleet(['.'], { checkouts: [[CHARTS, repo.path('../mirror')]] });
  expect(usage.filter(({ app }) => app === 'web').map(({ cluster: name, total }) => `${name} ${total}`)).toEqual([
    'clusters/prod 4',
    'clusters/test 2',
  ]);
  expect((await repo.fleet()).apps['web@clusters/prod']).toMatchObject({ status: 'partial', cause: 'remote-chart' });
});

test('diff --fleet shows the one app that changes', () => {
  const repo = gitRepo({ ...appsChart, 'root/values.yaml': 'apps: [a, b]' });
  repo.commit();
  repo.write({ 'apps/b/all.yaml': settings('b', { key: 'other' }) });
  expect(repo.diff('--fleet', '--base', 'HEAD')).toMatchObject({
    appsCompared: 2,
    apps: [{ name: 'b', change: 'changed' }],
  });
});
