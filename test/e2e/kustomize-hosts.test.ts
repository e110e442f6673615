import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { readApp } from '../../src/pipeline.ts';
import { Budget } from '../../src/source/budget.ts';
import { subDocument } from '../../src/source/document.ts';
import { transform } from '../../src/source/kustomize/transform.ts';
import { parseYaml } from '../../src/source/yaml/parse.ts';
import { application, configMap, deployment, object, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const documentsOf = (text, file) => parseYaml(text, { file, budget: new Budget() }).documents;
const options = (as, settings) => ({
  as,
  settings: documentsOf(typeof settings === 'string' ? settings : stringify(settings), 'definition.yaml')[0],
});
const idOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
const byId = (objects) => Object.fromEntries(objects.map((it) => [idOf(it), it]));
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
const printed = (text) => byId(parseAllDocuments(text, { version: '1.1' }).flatMap((it) => it.toJS() ?? []));

async function built(r, kustomize) {
  const app = appFromCommandLine({ root: r.root, paths: ['app'], name: 'orders', namespace: 'shop', kustomize });
  const { documents, findings } = await readApp(app);
  expect(findings.filter(({ rule }) => rule !== 'input.unknown-field')).toEqual([]);
  return byId(documents.map(({ value }) => value));
}

const WEB = deployment('web', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
const IMAGE = WEB.spec.template.spec.containers[0].image.replace(/:.*/, '');
const SCALE = { target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/replicas, value: 2}' };
const OVERLAY = {
  'base/kustomization.yaml': {
    resources: ['web.yaml'],
    configMapGenerator: [{ name: 'settings', literals: ['a=1'], files: ['../shared/motd'] }],
  },
  'base/web.yaml': WEB,
  'shared/motd': 'hello\n',
  'app/kustomization.yaml': {
    resources: ['../base'],
    namePrefix: 'own-',
    namespace: 'own',
    commonAnnotations: { own: 'yes' },
    images: [{ name: IMAGE, newName: 'mirror.example.com/web', newTag: '1.5' }],
  },
  'debug/kustomization.yaml': {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: ['debug.yaml'],
  },
  'debug/debug.yaml': configMap('debug'),
};
const FOLDER = {
  'app/web.yaml': [WEB, configMap('settings')],
  'app/deep/er/.hidden.yml': configMap('hidden'),
  'app/ignored.json': JSON.stringify(configMap('json')),
  'app/role.yaml': object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader', { rules: [] }),
  'app/list.yaml': { apiVersion: 'v1', kind: 'List', items: [configMap('listed')] },
  'app/empty.yaml': '# nothing\n',
};
const NESTED = {
  'app/sub/kustomization.yaml': { resources: ['../../debug/debug.yaml'] },
  'app/sub/unlisted.yaml': 'a: b',
};
const EVERYTHING = {
  targetNamespace: 'prod',
  namePrefix: 'p-',
  nameSuffix: '-s',
  images: [{ name: IMAGE, newName: 'other.example.com/web', newTag: '2.0' }],
  patches: [SCALE, { patch: JSON.stringify({ ...configMap('debug'), data: { on: 'yes' } }) }],
  components: ['../debug', '../absent'],
  ignoreMissingComponents: true,
};

describe('a Flux Kustomization', () => {
  it.each([
    ['an overlay', OVERLAY, {}],
    ['an overlay with every option', OVERLAY, EVERYTHING],
    ['a plain folder', FOLDER, {}],
    [
      'a folder with a kustomization in it',
      { ...OVERLAY, ...NESTED, ...FOLDER, 'app/kustomization.yaml': undefined },
      {},
    ],
    ['a folder with every option', { ...OVERLAY, ...FOLDER, 'app/kustomization.yaml': undefined }, EVERYTHING],
    ['a folder without manifests', { 'app/README.md': 'Soon.' }, {}],
    ['an empty kustomization', { 'app/kustomization.yaml': 'resources: []\n' }, {}],
    ['generators alone', { 'app/kustomization.yaml': { configMapGenerator: [{ name: 'a', literals: ['a=1'] }] } }, {}],
    [
      'a kustomization that kustomize itself would refuse',
      {
        ...OVERLAY,
        'app/kustomization.yaml': `resources: [../base]\nowner: me\nimages: [{name: ${IMAGE}, newTag: 7}]\n`,
      },
      {},
    ],
    [
      'values that kustomize reads in its own way',
      { 'app/a.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {live: yes}\n' },
      {},
    ],
  ])('builds %s as flux does', async (_, files, spec) => {
    const full = {
      interval: '1h',
      prune: true,
      path: './app',
      sourceRef: { kind: 'GitRepository', name: 'a' },
      ...spec,
    };
    const r = repo({
      ...Object.fromEntries(Object.entries(files).filter(([, content]) => content)),
      'ks.yaml': {
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name: 'orders', namespace: 'flux-system' },
        spec: full,
      },
    });
    const ours = await built(r, options('flux', full));
    const args = ['orders', '--path', 'app', '--kustomization-file', 'ks.yaml', '--dry-run'];
    const theirs = printed(run(r.root, 'flux', 'build', 'kustomization', ...args));
    for (const { metadata } of Object.values(theirs)) {
      const labels = Object.entries(metadata.labels).filter(([key]) => !key.startsWith('kustomize.toolkit.fluxcd.io/'));
      metadata.labels = labels.length > 0 ? Object.fromEntries(labels) : undefined;
    }
    expect(ours).toEqual(theirs);
  });

  it('sets commonMetadata on objects, and on no template', async () => {
    const objects = await built(repo(FOLDER), options('flux', { commonMetadata: { labels: { team: 'a' } } }));
    const web = objects['Deployment/shop/web'];
    expect([web.metadata.labels.team, web.spec.template.metadata.labels.team]).toEqual(['a', undefined]);
  });

  it('takes an encrypted envs file, which Flux decrypts, and only notes what kustomize loses', async () => {
    const sealed = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
    const result = await repo({
      'app/kustomization.yaml': 'secretGenerator: [{name: db, envs: [db.env]}]\n---\nnamePrefix: lost-\n',
      'app/db.env': `PASSWORD=${sealed}\nsops_mac=${sealed}\n`,
    }).check({ kustomize: options('flux', {}) });
    expect(result.findings).toMatchObject([{ rule: 'input.skipped', source: { line: 3 } }]);
    expect(Object.keys(result.object('Secret').data)).toEqual(['PASSWORD']);
  });

  it('says why a file of values in a plain folder fails the build', async () => {
    const result = await repo({ ...FOLDER, 'app/values.yaml': 'replicas: 2\n' }).check({
      kustomize: options('flux', {}),
    });
    expect(result.findings).toMatchObject([
      { source: { file: 'app/values.yaml', line: 1 }, remedy: expect.stringContaining('.sourceignore') },
    ]);
  });
});

describe('an Argo CD Application', () => {
  it.each([
    [
      { namePrefix: 'p-', namespace: 'prod', replicas: [{ name: 'web', count: '4' }], components: ['../debug'] },
      ['set nameprefix p-', 'set namespace prod', 'set replicas web=4', 'add component ../debug'],
    ],
    [{ images: [`${IMAGE}:$ARGOCD_APP_NAME`] }, [`set image ${IMAGE}:orders`]],
    [{ images: [`${IMAGE}=*:3`] }, [`set image ${IMAGE}=*:3`]],
    [{ images: [`${IMAGE}=host:5000/a:*`] }, [`set image ${IMAGE}=host:5000/a:*`]],
    [{ images: [`${IMAGE}=b:1@sha256:0123`] }, [`set image ${IMAGE}=b:1@sha256:0123`]],
    [{ commonLabels: { a: 'b' } }, ['add label a:b']],
    [{ commonLabels: { a: 'b' }, labelWithoutSelector: true }, ['add label --without-selector a:b']],
    [
      { commonLabels: { a: 'b' }, labelWithoutSelector: true, labelIncludeTemplates: true },
      ['add label --without-selector --include-templates a:b'],
    ],
    [{ commonAnnotations: { own: 'new' }, forceCommonAnnotations: true }, ['add annotation --force own:new']],
  ])('builds %j as its edits do', async (settings, edits) => {
    const r = repo(OVERLAY);
    const ours = await built(r, options('argocd', settings));
    for (const edit of edits) run(r.path('app'), 'kustomize', 'edit', ...edit.split(' '));
    expect(ours).toEqual(
      printed(run(r.root, 'kustomize', 'build', '--load-restrictor', 'LoadRestrictionsNone', 'app')),
    );
  });
});

describe.each(['argocd', 'argocd-plugin', 'flux', 'render'])('the settings of %s', (as) => {
  const POLICY = { '.presync/persona.yaml': persona({ name: 'own-web', scaling: { minReplicas: 3 } }) };
  const files = { ...OVERLAY, ...POLICY, 'app/kustomization.yaml': { resources: ['../base'], namePrefix: 'own-' } };

  it('get the finding about a value that their patch sets', async () => {
    const settings =
      'patches:\n- target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spec/replicas\n      value: 2\n';
    const result = await repo(files).check({ kustomize: options(as, settings) });
    expect(result.finding('persona.replicas-below-min').source).toMatchObject({ file: 'definition.yaml', line: 6 });
  });

  it('get the finding about a component that is not there, and about a wrong type', async () => {
    for (const settings of ['components:\n- ../absent\n', 'nameSuffix: a\nnamePrefix: [a]\n']) {
      const { findings } = await repo(files).check({ kustomize: options(as, settings) });
      expect(findings).toMatchObject([{ rule: 'input.invalid', source: { file: 'definition.yaml', line: 2 } }]);
    }
  });
});

it('post-renders documents, which keep their lines', async () => {
  const documents = documentsOf(`${stringify(configMap('a'))}---\n${stringify(WEB)}`, 'chart.yaml');
  const [release] = documentsOf(
    stringify({ kustomize: { images: [{ name: IMAGE, newTag: '9' }], patches: [SCALE] } }),
    'hr.yaml',
  );
  const context = { ...appFromCommandLine({ root: repo().root, paths: ['.'] }), budget: new Budget() };
  const result = await transform(documents, subDocument(release, ['kustomize']), context);
  const web = result.documents.find(({ value }) => value.kind === 'Deployment');
  const container = ['spec', 'template', 'spec', 'containers', 0];
  expect(web.value.spec).toMatchObject({ replicas: 2, template: { spec: { containers: [{ image: `${IMAGE}:9` }] } } });
  expect(web.locate([...container, 'name'])).toEqual(documents[1].locate([...container, 'name']));
  expect(web.locate([...container, 'image']).source).toMatchObject({ file: 'hr.yaml', line: 3 });
  expect(web.locate(['spec', 'replicas']).source).toMatchObject({ file: 'hr.yaml', line: 8 });
});

describe('options over a folder without a kustomization', () => {
  const files = {
    'app/orders.yaml': application(),
    'app/more.jsonnet': JSON.stringify(configMap('from-jsonnet')),
    'app/sub/kustomization.yaml': { resources: ['a.yaml'], namePrefix: 'sub-' },
    'app/sub/a.yaml': configMap('a'),
  };
  const namesIn = (stdout) => Object.keys(printed(stdout)).filter((id) => /^(?:ConfigMap|Deployment)/.test(id));

  it('come from a Render, whose namespace overrides', () => {
    const kustomize = { namespace: 'prod', nameSuffix: '-eu', commonMetadata: { labels: { team: 'a' } } };
    const spec = { sourceRef: { kind: 'GitRepository', name: 'a' }, path: 'app', kustomize };
    const r = repo({ ...files, 'render.yaml': object('presync.dev/v1', 'Render', 'orders', { spec }) });
    const { stdout, stderr } = r.plugin(['render', '--app', 'render.yaml', '--root', '.']);
    expect(namesIn(stdout), stderr).toEqual([
      'ConfigMap/prod/from-jsonnet-eu',
      'ConfigMap/prod/sub-a-eu',
      'Deployment/prod/orders-eu',
    ]);
    expect(printed(stdout)['Deployment/prod/orders-eu'].metadata.labels.team).toBe('a');
  });

  const generate = (string) =>
    repo(files).plugin(['argocd', 'generate'], {
      cwd: 'app',
      env: {
        ARGOCD_APP_NAME: 'orders',
        ARGOCD_APP_NAMESPACE: 'shop',
        ARGOCD_APP_SOURCE_PATH: 'app',
        ARGOCD_APP_REVISION_SHORT: 'abc1234',
        ARGOCD_APP_PARAMETERS: JSON.stringify([{ name: 'kustomize', string }]),
      },
    });

  it("come from the plugin's parameter, with Argo CD's variables", () => {
    const { stdout, stderr } = generate('images: ["example.com/orders:$ARGOCD_APP_REVISION_SHORT"]');
    expect(stdout, stderr).toContain('image: example.com/orders:abc1234');
  });

  it.each(['imagez: []', 'images: [', '- a', 'namePrefix: a\n---\nnameSuffix: b'])(
    'fail for the parameter %j',
    (text) => {
      const { status, stdout } = generate(text);
      expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    },
  );
});

it.each([
  ['a merge patch', 'kind: Widget\nmetadata: {name: w}\nspec: {more: 1}'],
  ['a JSON patch', '- {op: add, path: /spec/more, value: 1}'],
])("leaves a Render the nulls that Flux's build has after %s", async (_, patch) => {
  const spec = 'spec:\n  empty:\n  written: null\n  list:\n  -\n  - deep:\n  last:\n';
  const r = repo({ 'app/a.yaml': `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n${spec}` });
  const settings = { patches: [{ target: { kind: 'Widget' }, patch }] };
  expect(await built(r, options('render', settings))).toEqual(await built(r, options('flux', settings)));
});
