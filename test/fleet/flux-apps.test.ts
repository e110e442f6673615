import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quota } from '../quota/objects.ts';
import { configMap, deployment, object } from '../support/objects.ts';
import { fluxKustomization, fluxRender, gitRepo, nativeApp, settings, URL } from './support.ts';

const inFlux = (apiVersion, kind, name, fields) =>
  object(apiVersion, kind, name, { metadata: { namespace: 'flux-system' }, ...fields });
const source = (spec) =>
  inFlux('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system', { spec: { url: URL, ...spec } });
const holding = (name, data) => ({ ...configMap(name), data });
const from = (kind, name) => ({ postBuild: { substituteFrom: [{ kind, name }] } });

test('a source leaves out links, and what .sourceignore and spec.ignore name', async () => {
  const repo = gitRepo({
    'flux/all.yaml': [fluxKustomization('web'), source({ ignore: 'c.yaml' })],
    '.sourceignore': '/*\n!/apps/web\n',
    'apps/web/.sourceignore': 'b.yaml\n',
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`apps/web/${name}.yaml`, configMap(name)])),
    'shared/linked.yaml': configMap('linked'),
  });
  symlinkSync('../../shared/linked.yaml', repo.path('apps/web/linked.yaml'));
  const fleet = await repo.fleet();
  expect([fleet.namesIn('web'), fleet.loud]).toEqual([['a'], []]);
  repo.write({ '.sourceignore': 'apps/\n' });
  expect((await repo.fleet()).ok).toBe(false);
});

test('an object without a namespace is an error, unless it is cluster-scoped', async () => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  const fleetOf = (objects) =>
    gitRepo({ 'flux/web.yaml': fluxKustomization('web'), 'apps/web/all.yaml': objects }).fleet();
  expect([(await fleetOf(settings('a'))).loud, (await fleetOf(namespace)).loud]).toEqual([['output.no-namespace'], []]);
});

test("variables come from another app of the same cluster, and clusters' apps are not summed", async () => {
  const cluster = (name) => ({
    [`clusters/${name}/all.yaml`]: [
      fluxKustomization('flux-system', { path: `./clusters/${name}` }),
      fluxKustomization('web', from('ConfigMap', 'variables')),
      fluxKustomization('variables', { path: `./settings/${name}` }),
    ],
    [`settings/${name}/all.yaml`]: inFlux('v1', 'ConfigMap', 'variables', { data: { name } }),
  });
  const fleet = await gitRepo({
    ...cluster('prod'),
    ...cluster('test'),
    '.presync/quota.yaml': quota('namespace', { hard: { pods: '1' } }),
    'apps/web/all.yaml': deployment('${name}', { strategy: { type: 'Recreate' } }),
  }).fleet();
  expect([fleet.names.length, fleet.namesIn('web'), fleet.loud]).toEqual([6, ['prod', 'test'], []]);
  expect(
    fleet.usage.filter((row) => row.namespace === 'shop').map(({ cluster: name, total }) => [name, total]),
  ).toEqual([
    ['clusters/prod', '1'],
    ['clusters/test', '1'],
  ]);
});

test('an encrypted variable makes an app partial if it is used, until it is given', async () => {
  const repo = gitRepo({
    'flux/all.yaml': [
      ...['web', 'idle'].map((name) => fluxKustomization(name, from('Secret', 'variables'))),
      inFlux('v1', 'Secret', 'variables', {
        stringData: { domain: 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]' },
        sops: { mac: 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]' },
      }),
    ],
    'apps/web/all.yaml': holding('a', { host: 'web.${domain}' }),
    'apps/idle/all.yaml': configMap('b'),
  });
  const { apps, loud } = await repo.fleet();
  expect([apps.web.status, apps.web.cause, apps.idle.status, loud]).toEqual(['partial', 'variables', 'checked', []]);
  const given = await repo.fleet(['.'], { variables: { values: { domain: 'example.com' } } });
  expect([given.apps.web.status, given.objectsOf('web')[0].data.host]).toEqual(['checked', 'web.example.com']);
});

test("a parent's output replaces its children's files, wherever they are kept", async () => {
  const fleet = await gitRepo({
    'z/parent.yaml': fluxKustomization('parent', { path: '/', postBuild: { substitute: { team: 'pay' } } }),
    '.sourceignore': '/*\n!/defs\n',
    'defs/child.yaml': fluxKustomization('child', {
      path: './apps/${team}',
      sourceRef: { kind: 'GitRepository', name: 'teams' },
    }),
    'defs/source.yaml': { ...source({ ignore: '!/apps' }), metadata: { name: 'teams', namespace: 'flux-system' } },
    'apps/pay/all.yaml': configMap('pay'),
  }).fleet();
  expect([fleet.names, fleet.namesIn('child'), fleet.loud]).toEqual([['child', 'parent'], ['pay'], []]);
});

const generating = (spec) =>
  inFlux('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'parts', {
    spec: { sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }], ...spec },
  });
const parts = {
  'lib/base/a.yaml': configMap('a'),
  'lib/base/b.yaml': configMap('B'),
  'lib/web/c.yaml': configMap('c'),
};
const applying = (path) => fluxKustomization('web', { path, sourceRef: { kind: 'ExternalArtifact', name: 'web' } });

test.each([
  [
    'contents',
    { artifacts: [{ name: 'web', copy: [{ from: '@repo/lib/base/**', to: '@artifact/x/', exclude: ['b.*'] }] }] },
    'x',
    ['a'],
  ],
  [
    'a folder',
    { artifacts: [{ name: 'web', copy: [{ from: '@repo/lib/web/', to: '@artifact/x/' }] }] },
    'x/web',
    ['c'],
  ],
  [
    'a file',
    { artifacts: [{ name: 'web', copy: [{ from: '@repo/lib/base/a.yaml', to: '@artifact/z.yaml' }] }] },
    '.',
    ['a'],
  ],
  [
    'by a pattern',
    {
      pathPattern: '@repo/lib/{app}',
      artifacts: [{ name: '{app}', copy: [{ from: '@repo/lib/{app}/**', to: '@artifact/' }] }],
    },
    '.',
    ['c'],
  ],
])('an ArtifactGenerator copies %s', async (_, spec, path, names) => {
  const fleet = await gitRepo({ ...parts, 'flux/all.yaml': [generating(spec), applying(path)] }).fleet();
  expect([fleet.namesIn('web'), fleet.loud]).toEqual([names, []]);
});

test("a finding in a generated artifact names the repository's file, and a copy of nothing is an error", async () => {
  const findingsFor = async (copied) => {
    const generator = generating({ artifacts: [{ name: 'web', copy: [{ from: copied, to: '@artifact/x/' }] }] });
    const { findings } = await gitRepo({ ...parts, 'flux/all.yaml': [generator, applying('x')] }).fleet();
    return findings
      .filter(({ severity, rule }) => severity === 'error' && rule !== 'fleet.empty')
      .map((it) => `${it.rule} ${it.source.file}`);
  };
  expect(await findingsFor('@repo/lib/base/**')).toEqual(['output.schema lib/base/b.yaml']);
  expect(await findingsFor('@repo/gone/**')).toEqual(['input.invalid flux/all.yaml']);
});

test('a Render and its Kustomization are one guarded app', async () => {
  const kustomization = { ...applying('.'), metadata: { name: 'web', namespace: 'shop' } };
  const fleet = await gitRepo({
    'flux/all.yaml': [fluxRender('web'), kustomization],
    'apps/web/a.yaml': settings('a'),
  }).fleet();
  expect([fleet.names, fleet.apps.web.guarded, fleet.findings]).toEqual([['web'], true, []]);
});

test('an artifact that is pushed from one folder is found there, and a missing path points at the definition', async () => {
  const pushed = fluxKustomization('web', { sourceRef: { kind: 'OCIRepository', name: 'flux-system' } });
  const fleet = await gitRepo({
    'kubernetes/flux/all.yaml': [pushed, fluxKustomization('gone')],
    'kubernetes/apps/web/a.yaml': configMap('a'),
  }).fleet();
  expect([fleet.apps.web.paths, fleet.loud]).toEqual([['kubernetes/apps/web'], ['input.invalid gone']]);
  expect(fleet.findings[0].source).toMatchObject({ file: 'kubernetes/flux/all.yaml', line: expect.any(Number) });
});

test('a Kustomization that an app applies without a source is an error', async () => {
  const { loud } = await gitRepo({
    'root.yaml': nativeApp('root', { path: 'defs' }),
    'defs/web.yaml': fluxKustomization('web', { sourceRef: undefined }),
  }).fleet();
  expect(loud).toEqual(['input.invalid web']);
});

test("a FluxInstance's folder is an app", async () => {
  const sync = { kind: 'GitRepository', url: URL, path: 'clusters/prod' };
  const fleet = await gitRepo({
    'clusters/prod/flux.yaml': inFlux('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { spec: { sync } }),
    'clusters/prod/more.yaml': [configMap('direct'), fluxKustomization('web')],
    'apps/web/a.yaml': configMap('a'),
  }).fleet();
  expect([fleet.names, fleet.loud]).toEqual([['flux-system', 'web'], []]);
  expect(fleet.namesIn('flux-system')).toContain('direct');
});
