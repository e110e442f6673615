import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { application, configMap, deployment, object, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const builtIn = (kind, fields) => ({ apiVersion: 'builtin', kind, metadata: { name: kind.toLowerCase() }, ...fields });
const podOf = (result) => result.object('Deployment').spec.template.spec;
const overlay = (base, kustomization, files = {}) =>
  repo({
    'base/kustomization.yaml': { resources: ['app.yaml'] },
    'base/app.yaml': base,
    'app/kustomization.yaml':
      typeof kustomization === 'string' ? kustomization : { resources: ['../base'], ...kustomization },
    ...files,
  });

const ORDERS = `apiVersion: gap.io/v1
kind: Application
metadata:
  name: orders
spec:
  image: example.com/orders:1.0
  port: 8080
  autoscaling:
    minReplicas: 2
`;

describe('kustomize', () => {
  it('gives the objects that kustomize itself builds', async () => {
    const r = overlay(
      [deployment('web', { container: { envFrom: [{ configMapRef: { name: 'files' } }] } }), configMap('plain')],
      {
        resources: ['linked', 'me@home.yaml'],
        components: ['../component'],
        namespace: 'prod',
        namePrefix: 'p-',
        labels: [{ pairs: { tier: 'web' } }],
        images: [{ name: 'example.com/main', newTag: '2.0' }],
        replicas: [{ name: 'web', count: 3 }],
        configMapGenerator: [{ name: 'files', files: ['crlf.txt', 'logo=../shared/logo.bin'], envs: ['a.env'] }],
        secretGenerator: [{ name: 'keys', literals: ['a=b'] }],
        patchesStrategicMerge: [JSON.stringify({ ...configMap('plain'), data: { added: 'in place' } })],
        patches: [{ path: 'patch.json', target: { kind: 'Deployment' } }],
        transformers: [
          'steps',
          JSON.stringify(
            builtIn('AnnotationsTransformer', {
              annotations: { last: 'in place' },
              fieldSpecs: [{ path: 'metadata/annotations', create: true }],
            }),
          ),
        ],
      },
      {
        'app/me@home.yaml': { apiVersion: 'v1', kind: 'List', items: [configMap('listed')] },
        'app/crlf.txt': 'a\r\nb\r\n',
        'app/a.env': 'A=1\n',
        'app/patch.json': '[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]',
        'app/not-listed.yaml': configMap('not-listed'),
        'app/steps/kustomization.yaml': { resources: ['step.yaml'] },
        'app/steps/step.yaml': builtIn('PatchTransformer', { path: 'last.yaml', target: { kind: 'ConfigMap' } }),
        'app/last.yaml': {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name: 'any', annotations: { last: 'in a file' } },
        },
        'shared/logo.bin': Buffer.from([0, 255, 1]),
        'component/kustomization.yaml': {
          apiVersion: 'kustomize.config.k8s.io/v1alpha1',
          kind: 'Component',
          commonAnnotations: { by: 'component' },
        },
      },
    );
    symlinkSync('../base', r.path('app/linked'));
    const built = execFileSync('kustomize', ['build', '--load-restrictor', 'LoadRestrictionsNone', 'app'], {
      cwd: r.root,
      encoding: 'utf8',
      stdio: 'pipe',
    });
    const expected = parseAllDocuments(built).map((document) => document.toJS());
    const result = await r.check();
    expect(result.errors).toEqual([]);
    expect(result.objects).toHaveLength(5);
    expect(result.objects).toEqual(expect.arrayContaining(expected));
  });

  it("reaches an Application's image from any level, and its references to generated objects", async () => {
    const spec = {
      env: [
        { name: 'A', valueFrom: { configMapKeyRef: { name: 'c', key: 'a' } } },
        { name: 'B', valueFrom: { secretKeyRef: { name: 's', key: 'a' } } },
      ],
      envFrom: [{ configMapRef: { name: 'c' } }, { secretRef: { name: 's' } }],
      filesFrom: [
        { configmap: 'c' },
        { secret: 's', mountPath: '/s' },
        { azureFile: { shareName: 'share', secretName: 's' }, mountPath: '/a' },
      ],
      imagePullSecrets: [{ name: 's' }],
    };
    const generators = {
      configMapGenerator: [{ name: 'c', literals: ['a=1'] }],
      secretGenerator: [{ name: 's', literals: ['a=1'] }],
    };
    const result = await overlay(
      application(spec),
      { namespace: 'shop', images: [{ name: 'mirror.example.com/orders', newTag: '2.0' }], ...generators },
      {
        'base/kustomization.yaml': {
          resources: ['app.yaml'],
          images: [{ name: 'example.com/orders', newName: 'mirror.example.com/orders' }],
        },
      },
    ).check();
    const pod = JSON.stringify(podOf(result));
    const uses = (kind) => pod.split(`"${result.object(kind).metadata.name}"`).length - 1;
    expect(podOf(result).containers[0].image).toBe('mirror.example.com/orders:2.0');
    expect([uses('ConfigMap'), uses('Secret')]).toEqual([3, 5]);
  });

  it.each([true, false])("agrees with a repo's own configuration of the image, with create: %s", async (create) => {
    const kustomization = { configurations: ['fields.yaml'], images: [{ name: 'example.com/orders', newTag: '2.0' }] };
    const result = await overlay(ORDERS, kustomization, {
      'app/fields.yaml': { images: [{ kind: 'Application', path: 'spec/image', create }] },
    }).check();
    expect(podOf(result).containers[0].image).toBe('example.com/orders:2.0');
  });

  it.each([
    ['the base', 'resources: [../base]\nnamePrefix: ""\n', 'base/app.yaml', 9],
    ['a merge patch', 'resources: [../base]\npatches: [{path: merge.yaml}]\n', 'app/merge.yaml', 5],
    [
      'a JSON patch',
      'resources: [../base]\npatches: [{path: ops.yaml, target: {kind: Application}}]\n',
      'app/ops.yaml',
      3,
    ],
    [
      'a patch in place',
      'resources: [../base]\npatches:\n- target: {name: ord.*}\n  patch: \'[{"op": "add", "path": "/spec/autoscaling", "value": {"minReplicas": 1}}]\'\n',
      'app/kustomization.yaml',
      4,
    ],
  ])('places a finding in %s', async (_, kustomization, file, line) => {
    const result = await overlay(ORDERS, kustomization, {
      '.presync/persona.yaml': persona({ scaling: { minReplicas: 3 } }),
      'app/merge.yaml':
        'apiVersion: gap.io/v1\nkind: Application\nmetadata: {name: orders}\nspec:\n  autoscaling: {minReplicas: 1}\n',
      'app/ops.yaml': '- op: replace\n  path: /spec/autoscaling/minReplicas\n  value: 1\n',
    }).check();
    expect(result.finding('persona.replicas-below-min').source).toMatchObject({ file, line });
  });

  it('finds a renamed object among others, and a value that the kustomization sets', async () => {
    const base = `${ORDERS}---\n${ORDERS.replace('name: orders', 'name: orders-api').replace('port', 'prot')}`;
    const renamed = await overlay(base, { namePrefix: 'p-' }).check();
    expect(renamed.findings.find(({ field }) => field === 'spec.prot').source).toMatchObject({
      file: 'base/app.yaml',
      line: 17,
    });
    const retagged = await overlay(
      ORDERS,
      'resources: [../base]\nimages:\n- {name: example.com/orders, newTag: a b}\n',
    ).check();
    expect(retagged.finding('input.invalid').source).toMatchObject({ file: 'app/kustomization.yaml', line: 3 });
  });

  it('keeps text as it was typed, and the quotes around a placeholder', async () => {
    const env = (...pairs) =>
      `  env:\n${pairs.map(([name, value]) => `  - name: ${name}\n    value: ${value}\n`).join('')}`;
    const base = `${ORDERS.replace('8080', '${port}')}${env(['A', '1.10'], ['B', '0644'], ['C', '2027-01-02'], ['D', '${id}'])}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: w}
spec: {quoted: "\${port}"}
`;
    const patch = '- op: add\n  path: /spec/env/0\n  value: {name: E, value: 2.50}\n';
    const result = await overlay(base, {
      patches: [{ patch, target: { kind: 'Application' } }],
      configMapGenerator: [{ name: 'c', literals: ['a=${id}'] }],
    }).check({
      variables: { values: { port: '9000', id: '0123' } },
    });
    const [container] = podOf(result).containers;
    expect(Object.fromEntries(container.env.map(({ name, value }) => [name, value]))).toMatchObject({
      A: '1.10',
      B: '0644',
      C: '2027-01-02',
      D: '0123',
      E: '2.50',
    });
    expect([
      container.ports[0].containerPort,
      result.object('Widget').spec.quoted,
      result.object('ConfigMap').data.a,
    ]).toEqual([9000, '9000', '0123']);
  });

  it('keeps the origin annotation only for a kustomization that asks for it', async () => {
    const result = await overlay(configMap('c'), { buildMetadata: ['originAnnotations'] }).check();
    expect(result.objects[0].metadata.annotations).toEqual({
      'config.kubernetes.io/origin': 'path: ../base/app.yaml\n',
    });
  });

  it('names the kustomization that failed, and no scratch folder', async () => {
    const result = await overlay(
      configMap('c'),
      {},
      {
        'base/kustomization.yaml': {
          resources: ['app.yaml'],
          patches: [{ patch: JSON.stringify(configMap('absent')) }],
        },
      },
    ).check();
    expect(result.findings).toMatchObject([{ rule: 'input.syntax', source: { file: 'base/kustomization.yaml' } }]);
    expect(result.findings[0].message).toMatch(/^kustomize failed: no .*absent/);
    expect(result.findings[0].message).not.toContain('presync-');
  });

  it.each([
    ['a literal', { secretGenerator: [{ name: 's', literals: ['a=hunter2', 'hunter3'] }] }],
    ['a repeated key', { secretGenerator: [{ name: 's', literals: ['a=hunter2', 'a=hunter3'] }] }],
    ['a nameless Secret', { resources: ['nameless.yaml'] }],
    ['an env file', { secretGenerator: [{ name: 's', envs: ['bad.env'] }] }],
    [
      'a patch',
      {
        patches: [
          { target: { kind: 'Secret' }, patch: '[{"op": "wrong", "path": "/stringData/a", "value": "hunter2"}]' },
        ],
      },
    ],
    ['a patch that cannot be parsed', { patches: [{ patch: 'kind: Secret\nstringData: {a: hunter2\n' }] }],
  ])('shows no secret when %s fails the build', async (_, kustomization) => {
    const result = await overlay(object('v1', 'Secret', 'other', { stringData: { a: 'hunter4' } }), kustomization, {
      'app/nameless.yaml': { apiVersion: 'v1', kind: 'Secret', stringData: { a: 'hunter2' } },
      'app/bad.env': Buffer.from('a=hunter2\xff\n', 'latin1'),
    }).check();
    expect(result.errors).toEqual([expect.stringMatching(/^input\./)]);
    expect(JSON.stringify(result.findings)).not.toMatch(/hunter|104 117 110/);
  });

  it('does not let text that looks like a patch be read as a path', async () => {
    const r = repo({ '../outside.yaml': { ...configMap('c'), data: { leaked: 'yes' } } });
    const disguised = `a: b${'/..'.repeat(20)}${r.path('../outside.yaml')}`;
    r.write({
      'app/c.yaml': configMap('c'),
      'app/kustomization.yaml': { resources: ['c.yaml'], patchesStrategicMerge: [disguised] },
    });
    expect((await r.check()).errors).toEqual(['input.syntax']);
  });

  it.each([
    ['images:\n- name: a\n  newTag: 1.10', 4, 'Put the value in quotes.'],
    ['commonLabels:\n  a: b\n  live: yes', 4, 'Put the value in quotes.'],
    ['configMapGenerator:\n- name: g\n  options: {labels: {a: 1}}', 4, 'Put the value in quotes.'],
    ['patches:\n- target: {name: c}\n  patch: "- op: add\\n path: /a"', 4, 'Correct'],
    ['patches:\n- patch: "- {op: add, path: /a, value: 1}"', 3, 'Correct'],
    ['components: ../component', 2, 'Write it as a list.'],
    ['patches:\n- target: {name: c}\n  patch: \'[{"op": "replace", "path": "/a/b", "value": 1}]\'', 4, 'Correct'],
    [`patches:\n- patch: '${JSON.stringify(configMap('absent'))}'`, 3, 'Correct'],
  ])('gives the line at which %j fails', async (text, line, remedy) => {
    const component = { 'component/kustomization.yaml': { kind: 'Component' } };
    const result = await overlay(configMap('c'), `resources: [../base]\n${text}\n`, component).check();
    expect(result.findings).toMatchObject([
      { source: { file: 'app/kustomization.yaml', line }, remedy: expect.stringContaining(remedy) },
    ]);
  });

  it('names the file that repeats an object', async () => {
    const result = await overlay(
      configMap('c'),
      { resources: ['../base', 'again.yaml'] },
      { 'app/again.yaml': configMap('c') },
    ).check();
    expect(result.findings).toMatchObject([
      { source: { file: 'app/again.yaml' }, remedy: expect.stringContaining('one of the two') },
    ]);
  });

  it('reports a circle of bases', async () => {
    const result = await overlay(configMap('c'), {}, { 'base/kustomization.yaml': { resources: ['../app'] } }).check();
    expect(result.finding('input.syntax').message).toContain('cycle detected');
  });
});

it('keeps a persona matched to an Application that gets a prefix', async () => {
  const objects = [application(), persona({ scaling: { minReplicas: 3 } })];
  const result = await overlay(objects, 'resources: [../base]\nnamePrefix: eu-\n').check();
  expect(result.finding('persona.replicas-below-min')).toMatchObject({ object: { name: 'eu-orders' } });
});
