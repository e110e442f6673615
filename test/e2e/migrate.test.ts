import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { fluxKustomization, gitRepo, nativeApp, settings, URL } from '../fleet/support.ts';
import { chart } from '../support/helm.ts';
import { application, config, deployment, object } from '../support/objects.ts';

const KUSTOMIZED = { 'apps/web/kustomization.yaml': 'resources: [web.yaml]\n', 'apps/web/web.yaml': deployment('web') };
const SUBFOLDER = { 'apps/web/a.yaml': settings('a'), 'apps/web/old/b.yaml': settings('b') };
const VALUES = { 'apps/web/prod.yaml': 'a: file\n', 'apps/web/note.txt': 'text' };
const ECHO =
  'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}-all}\ndata: {all: {{ toJson .Values | quote }}}\n';

function migrated(files, definition, ...args) {
  const scratch = gitRepo({ ...files, 'defs/web.yaml': definition });
  const result = scratch.plugin(['migrate', '--app', 'defs/web.yaml', ...args]);
  return { ...scratch, ...result, objects: parseAllDocuments(result.stdout).map((it) => it.toJS()) };
}

test.for([
  ['a directory, whose subfolder stays out', SUBFOLDER, {}],
  ['a directory with a filter', SUBFOLDER, { directory: { recurse: true, include: 'old/*' } }],
  ['a kustomization', KUSTOMIZED, { kustomize: { namePrefix: 'a-', images: ['example.com/main:2'] } }],
  [
    'a chart',
    { ...chart('apps/web', { 'templates/all.yaml': ECHO }), ...VALUES },
    {
      helm: {
        ...{ releaseName: 'blue', valueFiles: ['prod.yaml', 'absent.yaml'], ignoreMissingValueFiles: true },
        valuesObject: { on: 'yes', version: '1.10' },
        parameters: [
          { name: 'app', value: '$ARGOCD_APP_NAME' },
          { name: 'port', value: '80', forceString: true },
        ],
        fileParameters: [{ name: 'note', path: 'note.txt' }],
      },
    },
  ],
])('an Application moves with %s', ([, files, source]) => {
  const { status, stdout, stderr, objects, write, render } = migrated(files, nativeApp('web', source));
  expect(status, stderr).toBe(0);
  expect(Object.keys(objects[0].spec.source).sort()).toEqual(['path', 'plugin', 'repoURL']);
  write({ 'new.yaml': stdout });
  expect(render('--app', 'new.yaml')).toEqual(render('--app', 'defs/web.yaml'));
});

test("an ApplicationSet's template moves, and each of its apps is compared", () => {
  const { spec } = nativeApp('web', { helm: { valuesObject: { version: '1.{{ index . "minor" }}' } } });
  const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'web', {
    spec: {
      goTemplate: true,
      generators: [{ list: { elements: [{ minor: '10' }, { minor: '20' }] } }],
      template: { metadata: { name: 'web-{{ .minor }}' }, spec },
    },
  });
  const { stderr, objects } = migrated(
    chart('apps/web', { 'templates/all.yaml': ECHO, 'templates/web.yaml': '' }),
    set,
  );
  expect(stderr).toContain('moves with 2 objects unchanged');
  expect(objects[0].spec.template.spec.source.plugin.parameters).toEqual([
    { name: 'helm-values', string: `version: '1.{{ index . "minor" }}'\n` },
  ]);
});

test("a Kustomization's build goes to a Render, and the rest of its file stays as it was", async () => {
  const definition = readFileSync(`${import.meta.dirname}/fixtures/migrate-before.yaml`, 'utf8');
  const encrypted = object('v1', 'Secret', 'db', {
    metadata: { namespace: 'web' },
    stringData: { url: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]' },
    sops: { mac: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]', version: '3.9.0' },
  });
  const files = {
    'apps/web/all.yaml': [deployment('web', { container: { args: ['${region}', '${token}'] } }), encrypted],
    'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n',
    'extra/a.yaml': settings('extra'),
  };
  const { stdout, stderr, plugin, commit, write, diff } = migrated(files, definition);
  expect(stderr).toMatch(/moves with 3 objects unchanged.*secret-variables.*To go back/s);
  await expect(stdout).toMatchFileSnapshot('fixtures/migrate-after.yaml');
  commit();
  write({ 'defs/web.yaml': stdout });
  expect(
    diff('--fleet', '--base', 'HEAD').apps.flatMap(({ objects }) =>
      objects.filter(({ change, restarts }) => restarts || change !== 'changed'),
    ),
  ).toEqual([]);
  expect(plugin(['migrate', '--app', 'defs/web.yaml'])).toMatchObject({
    stdout,
    stderr: expect.stringContaining('already'),
  });
});

test.for([
  ['another plugin', {}, nativeApp('web', { plugin: { name: 'vault' } }), 'the plugin vault builds it'],
  ['values from another source', {}, nativeApp('web', { helm: { valueFiles: ['$values/a.yaml'] } }), 'another source'],
  ['a broken build', { 'apps/web/a.yaml': 'a: [' }, nativeApp('web'), 'does not build'],
  [
    'its own definition',
    { 'defs/a.yaml': object('v1', 'ConfigMap', 'a') },
    fluxKustomization('web', { path: './defs' }),
    'its own definition',
  ],
])('an app with %s does not move, even with --accept', ([, files, definition, reason]) => {
  expect(migrated(files, definition, '--accept')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(reason),
  });
});

const patch =
  'resources: [web.yaml]\npatches: [{target: {name: web}, patch: \'[{"op": "add", "path": "/spec/namePrefix", "value": "a-"}]\'}]\n';
const revision = { helm: { parameters: [{ name: 'commit', value: '$ARGOCD_APP_REVISION' }] } };

test.for([
  [
    'a short source',
    { 'apps/web/a.yaml': application(), '.presync/c.yaml': config({ application: { azure: false } }) },
    nativeApp('web'),
    '1 object would be pruned',
  ],
  [
    'the commit as a value',
    chart('apps/web', { 'templates/all.yaml': ECHO }),
    nativeApp('web', revision),
    '1 object would be changed',
  ],
  [
    'another repository',
    SUBFOLDER,
    nativeApp('web', { repoURL: URL.replace('shop', 'other') }),
    'could not be compared',
  ],
  [
    'a patched definition',
    { ...KUSTOMIZED, 'defs/kustomization.yaml': patch },
    fluxKustomization('web'),
    'a patch changes its spec.namePrefix',
  ],
])('an app with %s moves only with --accept', ([, files, definition, reason]) => {
  const { plugin, ...refused } = migrated(files, definition);
  expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(reason) });
  expect(plugin(['migrate', '--app', 'defs/web.yaml', '--accept'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('presync'),
  });
});
