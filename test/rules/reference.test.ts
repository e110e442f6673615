import { expect, test } from 'vitest';
import { application, config, configMap, deployment, object, platformConfig, podTemplate } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const bare = (kind, name, namespace = 'shop') => object('v1', kind, name, { metadata: { namespace } });
const KNOWN = ['ConfigMap', 'Secret', 'PersistentVolumeClaim'].map((kind) => bare(kind, 'unrelated'));
const check = (objects, state = [], more = {}) =>
  repo({ 'app/all.yaml': objects, 'state.yaml': [...KNOWN, ...state], ...more }).check({ state: 'state.yaml' });
const volume = (source) => ({
  pod: { volumes: [{ name: 'v', ...source }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});
const needsSecret = (name) => deployment('web', { container: { envFrom: [{ secretRef: { name } }] } });

const OPTIONABLE = [
  ['ConfigMap', (ref) => ({ container: { envFrom: [{ configMapRef: { name: 'x', ...ref } }] } })],
  ['Secret', (ref) => ({ container: { envFrom: [{ secretRef: { name: 'x', ...ref } }] } })],
  [
    'ConfigMap',
    (ref) => ({ container: { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'x', key: 'k', ...ref } } }] } }),
  ],
  [
    'Secret',
    (ref) => {
      const env = [{ name: 'A', valueFrom: { secretKeyRef: { name: 'x', key: 'k', ...ref } } }];
      return { pod: { initContainers: [{ name: 'init', image: 'i', env }] } };
    },
  ],
  ['ConfigMap', (ref) => volume({ configMap: { name: 'x', ...ref } })],
  ['Secret', (ref) => volume({ secret: { secretName: 'x', ...ref } })],
  ['ConfigMap', (ref) => volume({ projected: { sources: [{ configMap: { name: 'x', ...ref } }] } })],
  ['Secret', (ref) => volume({ projected: { sources: [{ secret: { name: 'x', ...ref } }] } })],
];

test.each([
  ...OPTIONABLE,
  ['Secret', () => volume({ azureFile: { secretName: 'x', shareName: 's' } })],
  ['Secret', () => volume({ csi: { driver: 'd', nodePublishSecretRef: { name: 'x' } } })],
  ['PersistentVolumeClaim', () => volume({ persistentVolumeClaim: { claimName: 'x' } })],
])('a %s that a pod needs must be in its namespace (%#)', async (kind, fields) => {
  const web = deployment('web', fields());
  const { findings } = await check(web, [bare(kind, 'x', 'bank')]);
  expect(findings).toMatchObject([{ rule: 'reference.missing', message: expect.stringContaining(`${kind} x`) }]);
  expect(findings[0].source.excerpt ?? '"x"').toContain('"x"');
  const found = await check(web, [bare(kind, 'x')]);
  expect(found.errors).toEqual([]);
  expect(found.unchecked).not.toContain('reference.missing');
});

test.each(OPTIONABLE)('an optional %s need not (%#)', async (_, fields) => {
  expect((await check(deployment('web', fields({ optional: true })))).errors).toEqual([]);
});

test('a volume that nothing mounts only warns, unless it is a claim', async () => {
  const unmounted = (source) => check(deployment('web', { pod: volume(source).pod }));
  expect(await unmounted({ configMap: { name: 'x' } })).toMatchObject({ errors: [], warnings: ['reference.missing'] });
  expect((await unmounted({ persistentVolumeClaim: { claimName: 'x' } })).errors).toEqual(['reference.missing']);
});

test('what the sync brings needs no state; anything else is not checked without it', async () => {
  const web = deployment('web', volume({ configMap: { name: 'x' } }));
  expect((await checkApp([web, configMap('x')])).unchecked).not.toContain('reference.missing');
  const { errors, unchecked } = await checkApp(web);
  expect([errors, unchecked]).toEqual([[], ['reference.missing']]);
});

test('state says nothing of a kind that it holds no object of', async () => {
  const { notChecked } = await repo({ 'app/a.yaml': needsSecret('x'), 's.yaml': configMap('y') }).check({
    state: 's.yaml',
  });
  expect(notChecked[0].reason).toContain('State does not cover Secret in namespace shop');
});

test('one object named twice is one finding', async () => {
  const web = deployment('web', { ...OPTIONABLE[1][1](), ...OPTIONABLE[5][1]() });
  expect((await check(web)).findings).toHaveLength(1);
});

test.each([
  ['external-secrets.io/v1', 'ExternalSecret', 'maker', { target: { name: 'x' } }],
  ['external-secrets.io/v1', 'ExternalSecret', 'x', {}],
  ['bitnami.com/v1alpha1', 'SealedSecret', 'x', {}],
  ['cert-manager.io/v1', 'Certificate', 'maker', { secretName: 'x' }],
  ['secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', 'maker', { secretObjects: [{ secretName: 'x' }] }],
  [
    'storage.azure.com/v1api20230101',
    'StorageAccount',
    'maker',
    { operatorSpec: { secrets: { key1: { name: 'x' } } } },
  ],
  ['kafka.strimzi.io/v1beta2', 'KafkaUser', 'x', {}],
  ['objectbucket.io/v1alpha1', 'ObjectBucketClaim', 'x', {}],
  ['example.com/v1', 'Database', 'maker', { writeConnectionSecretToRef: { name: 'x' } }],
])('the Secret that a %s %s makes counts, and no other', async (apiVersion, kind, name, spec) => {
  const maker = object(apiVersion, kind, name, { spec });
  expect((await check([needsSecret('x'), maker])).errors).toEqual([]);
  expect((await check([needsSecret('y'), maker])).errors).toEqual(['reference.missing']);
});

test("a StatefulSet's claims, and the root certificate, come by themselves", async () => {
  const set = deployment('db', {
    serviceName: 'db',
    volumeClaimTemplates: [
      {
        metadata: { name: 'v' },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      },
    ],
    ...volume({ persistentVolumeClaim: { claimName: 'placeholder' } }),
  });
  const backup = deployment('backup', volume({ persistentVolumeClaim: { claimName: 'v-db-0' } }));
  const trusting = deployment('web', volume({ configMap: { name: 'kube-root-ca.crt' } }));
  expect((await check([{ ...set, kind: 'StatefulSet' }, backup, trusting])).errors).toEqual([]);
});

test('a Secret that a Job may create is not checked', async () => {
  const template = podTemplate('certgen', {
    container: { args: ['create', '--secret-name=x'] },
    pod: { restartPolicy: 'Never' },
  });
  const { errors, unchecked } = await check([
    needsSecret('x'),
    object('batch/v1', 'Job', 'certgen', { spec: { template } }),
  ]);
  expect([errors, unchecked]).toEqual([[], ['reference.missing']]);
});

test.each([
  ['create', [], ['reference.missing']],
  ['get', ['reference.missing'], []],
])('a Secret beside a workload that may %s Secrets', async (verb, errors, unchecked) => {
  const rbac = (kind, fields) => object('rbac.authorization.k8s.io/v1', kind, 'init', fields);
  const objects = [
    rbac('Role', { rules: [{ apiGroups: [''], resources: ['secrets'], verbs: [verb] }] }),
    rbac('RoleBinding', {
      roleRef: { kind: 'Role', name: 'init' },
      subjects: [{ kind: 'ServiceAccount', name: 'init' }],
    }),
    bare('ServiceAccount', 'init'),
    deployment('controller', { pod: { serviceAccountName: 'init' } }),
  ];
  expect(await check([needsSecret('x'), ...objects])).toMatchObject({ errors, unchecked });
});

test('a file that cannot be read causes no false alarm', async () => {
  expect((await check(needsSecret('x'), [], { 'app/secret.yaml': 'a: [' })).errors).toEqual(['input.syntax']);
});

test("an Application's own objects satisfy it, and its mistakes are placed in its file", async () => {
  const policy = { '.presync/policy.yaml': platformConfig() };
  expect((await check(application(), [], policy)).errors).toEqual([]);
  const { findings } = await check(application({ envFrom: [{ configMapRef: { name: 'gone' } }] }), [], policy);
  expect(findings.find(({ rule }) => rule === 'reference.missing').remedy).toContain('spec.envFrom[0]');
});

const annotated = (it, annotations) => ({ ...it, metadata: { ...it.metadata, annotations } });

test('an Ingress makes its certificate only if it names an issuer', async () => {
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  const ingress = object('networking.k8s.io/v1', 'Ingress', 'web', {
    spec: { defaultBackend, tls: [{ secretName: 'x' }] },
  });
  expect((await check([needsSecret('x'), ingress])).errors).toEqual(['reference.missing']);
  expect((await check([needsSecret('x'), annotated(ingress, { 'cert-manager.io/issuer': 'a' })])).errors).toEqual([]);
});

test('policy adds what its own controllers make', async () => {
  const names = ['{spec.secret|metadata.name}-{spec.users.*.name}-*'];
  const policy = {
    '.presync/policy.yaml': config({ creates: { 'Database.example.com': [{ kind: 'Secret', names }] } }),
  };
  const maker = object('example.com/v1', 'Database', 'db', { spec: { users: [{ name: 'a' }, { name: 'b' }] } });
  expect((await check([needsSecret('db-b-login'), maker], [], policy)).errors).toEqual([]);
  expect((await check([needsSecret('db-c-login'), maker], [], policy)).errors).toEqual(['reference.missing']);
});

test('a missing namespace is an error, but the destination only warns', async () => {
  const other = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'other' } };
  const inNamespace = (namespace) =>
    repo({ 'app/a.yaml': configMap('a', { namespace }), 's.yaml': other }).check({ state: 's.yaml' });
  expect(await inNamespace('bank')).toMatchObject({ errors: ['reference.missing'] });
  expect(await inNamespace('shop')).toMatchObject({ errors: [], warnings: ['reference.missing'] });
  expect(await inNamespace('other')).toMatchObject({ findings: [] });
});

test.each([
  ['that is there', { stringData: { k: 'v' } }, [], []],
  ['that is not', { stringData: { other: 'v' } }, ['reference.key'], []],
  ['of an empty Secret', {}, [], ['reference.key']],
])('a key %s', async (_, content, errors, unchecked) => {
  const web = deployment('web', volume({ secret: { secretName: 'x', items: [{ key: 'k', path: 'k' }] } }));
  expect(await checkApp([web, object('v1', 'Secret', 'x', content)])).toMatchObject({ errors, unchecked });
});

const wave = (number) => ({ 'argocd.argoproj.io/sync-wave': `${number}` });
const preInstall = (weight) => ({
  'helm.sh/hook': 'pre-install',
  'helm.sh/hook-weight': `${weight}`,
  'helm.sh/hook-delete-policy': 'hook-succeeded',
});

test.each([
  [wave(0), wave(1), ['reference.order']],
  [wave(1), wave(1), []],
  [preInstall(0), {}, ['reference.order']],
  [preInstall(0), preInstall(1), ['reference.order']],
  [preInstall(1), preInstall(0), []],
  [{ 'helm.sh/hook': 'test' }, { 'helm.sh/hook': 'test' }, []],
])('a workload with %o that needs a Secret with %o', async (own, its, warnings) => {
  const objects = [annotated(needsSecret('x'), own), annotated(bare('Secret', 'x'), its), configMap('kept')];
  expect(await check(objects)).toMatchObject({ errors: [], warnings });
  expect((await check(objects, [bare('Secret', 'x')])).warnings).toEqual([]);
});

test('a Secret that is deleted with its hook serves no Deployment', async () => {
  expect((await check([needsSecret('x'), annotated(bare('Secret', 'x'), preInstall(0))])).errors).toEqual([
    'reference.missing',
  ]);
});

test.each([
  [{}, ['fleet.shared-object']],
  [{ 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }, []],
])('an object of two apps, with %o', async (annotations, warnings) => {
  const scratch = repo({ 'one/a.yaml': configMap('a'), 'two/a.yaml': configMap('a', { annotations }) });
  expect((await scratch.check({ apps: [{ paths: ['one'] }, { paths: ['two'] }] })).warnings).toEqual(warnings);
});
