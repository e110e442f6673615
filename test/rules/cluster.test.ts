import { describe, expect, it } from 'vitest';
import { isFromRegistry } from '../../src/rules/cluster/registry.ts';
import { clusterPersona, namespace } from '../support/admission.ts';
import { application, configMap, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const NOTHING = { enforceNonRoot: false, disallowPrivileged: false, podSecurityStandard: 'privileged' };
const only = (security) => clusterPersona({ policies: { security: { ...NOTHING, ...security } } });
const secured = (securityContext, pod) => deployment('web', { container: { securityContext }, pod });
const nonRootPod = { securityContext: { runAsNonRoot: true } };
const restricted = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

describe('a ClusterPersona', () => {
  it.each([
    ['cluster.non-root', only({ enforceNonRoot: true }), secured({}, nonRootPod), secured({})],
    [
      'cluster.non-root',
      only({ enforceNonRoot: true }),
      secured({ runAsNonRoot: true }),
      secured({ runAsNonRoot: false }, nonRootPod),
    ],
    [
      'cluster.non-root',
      only({ enforceNonRoot: true }),
      secured({ runAsUser: 1 }, nonRootPod),
      secured({ runAsUser: 0 }, nonRootPod),
    ],
    [
      'cluster.read-only-root',
      only({ enforceReadOnlyRoot: true }),
      secured({ readOnlyRootFilesystem: true }),
      secured({}),
    ],
    [
      'cluster.read-only-root',
      only({ enforceReadOnlyRoot: true }),
      secured({}, { os: { name: 'windows' } }),
      secured({}, { os: { name: 'linux' } }),
    ],
    [
      'cluster.privileged',
      only({ disallowPrivileged: true }),
      secured({ privileged: false }),
      secured({}, { initContainers: [{ name: 'init', image: 'a', securityContext: { privileged: true } }] }),
    ],
    [
      'cluster.registry',
      only({ allowedRegistries: ['example.com/'] }),
      deployment('web'),
      deployment('web', { container: { image: 'nginx' } }),
    ],
    [
      'cluster.registry',
      only({ allowedRegistries: ['example.com/*'] }),
      deployment('web', { pod: { volumes: [{ name: 'a', emptyDir: {} }] } }),
      deployment('web', { pod: { volumes: [{ name: 'a', image: { reference: 'example.org/data' } }] } }),
    ],
    [
      'cluster.pod-security',
      only({ podSecurityStandard: 'baseline' }),
      secured({}),
      secured({}, { hostNetwork: true }),
    ],
    [
      'cluster.pod-security',
      only({ podSecurityStandard: 'restricted' }),
      secured(restricted),
      secured({ ...restricted, capabilities: {} }),
    ],
    [
      'cluster.labels',
      clusterPersona({ conventions: { requiredLabels: ['team'] } }),
      configMap('a', { labels: { team: 'x' } }),
      configMap('a'),
    ],
    [
      'cluster.annotations',
      clusterPersona({ conventions: { requiredAnnotations: ['owner'] } }),
      configMap('a', { annotations: { owner: 'x' } }),
      configMap('a', { labels: { owner: 'x' } }),
    ],
    [
      'cluster.naming',
      clusterPersona({ conventions: { namingPattern: '^shop-' } }),
      [configMap('shop-a'), namespace('a')],
      configMap('a-shop-a'),
    ],
    [
      'cluster.naming',
      clusterPersona({ conventions: { namespacePrefix: 'sh' } }),
      configMap('a'),
      configMap('a', { namespace: 'other' }),
    ],
    [
      'cluster.naming',
      clusterPersona({ conventions: { namespacePrefix: 'sh' } }),
      namespace('shop'),
      namespace('other'),
    ],
  ])('enforces %s (%#)', async (rule, persona, passing, failing) => {
    expect((await checkApp(passing, persona)).findings).toEqual([]);
    const { findings } = await checkApp(failing, persona);
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
      { rule, source: { file: 'app/all.yaml' }, related: { file: '.presync/policy.yaml' } },
    ]);
  });

  it("takes the CRD's defaults only when security is there", async () => {
    const workload = secured({ privileged: true });
    expect((await checkApp(workload, clusterPersona({ policies: {} }))).errors).toEqual([]);
    expect((await checkApp(workload, clusterPersona({ policies: { security: {} } }))).errors).toEqual([
      'cluster.non-root',
      'cluster.pod-security',
      'cluster.privileged',
    ]);
  });

  it("is narrowed by each object's own namespace", async () => {
    const persona = clusterPersona(
      { conventions: { requiredLabels: ['team'] } },
      { annotations: { 'presync.dev/for-namespaces': 'pay-*' } },
    );
    const { findings } = await checkApp([configMap('a'), configMap('b', { namespace: 'pay-eu' })], persona);
    expect(findings.map((it) => it.object.name)).toEqual(['b']);
  });

  it("is not replaced by an app's namesake, which is not emitted", async () => {
    const files = {
      '../policy/persona.yaml': only({ enforceNonRoot: true }),
      'app/all.yaml': [only({}), deployment('web')],
    };
    expect(await repo(files).check({ policy: '../policy' })).toMatchObject({
      errors: ['cluster.non-root'],
      kinds: ['Deployment'],
    });
  });

  it('reports an Application once, and takes its labels and annotations for all its objects', async () => {
    const persona = clusterPersona({
      conventions: { requiredLabels: ['team'], requiredAnnotations: ['owner'], namingPattern: '^[a-z]+$' },
    });
    const errorsOf = async (source) =>
      (await checkApp(source, persona)).findings.filter((it) => it.severity === 'error');
    expect(await errorsOf(application({}, { labels: { team: 'a' }, annotations: { owner: 'a' } }))).toEqual([]);
    expect((await errorsOf(application())).map((it) => it.rule)).toEqual(['cluster.annotations', 'cluster.labels']);
  });

  it('lists pods that it cannot follow as not checked', async () => {
    const operated = object('example.com/v1', 'Database', 'a', { spec: { pod: { containers: [{ name: 'a' }] } } });
    expect((await checkApp(operated, only({ enforceNonRoot: true }))).unchecked).toContain('cluster.non-root');
  });

  it.each([
    { conventions: { namingPattern: '(?=a)' } },
    { conventions: { namingPattern: '{team}-{app}' } },
    { policies: { security: { allowedRegistries: ['https://example.com'] } } },
    { resourceQuotas: { maxCPUPerNamespace: 'lots' } },
  ])('is refused with %j', async (spec) => {
    expect((await checkApp(configMap('a'), clusterPersona(spec))).errors).toEqual(['input.invalid']);
  });

  it('only warns of a field that it does not know', async () => {
    expect(await checkApp(configMap('a'), clusterPersona({ novelty: 1 }))).toMatchObject({
      errors: [],
      warnings: ['input.unknown-field'],
    });
  });
});

it.each([
  [
    'ghcr.io/acme',
    ['ghcr.io/acme/a:1', 'GHCR.io/acme/a/b@sha256:00', 'ghcr.io/acme:1'],
    ['ghcr.io/acme-evil/a', 'ghcr.io.example.com/acme/a'],
  ],
  ['docker.io', ['nginx', 'acme/a:1', 'index.docker.io/acme/a'], ['docker.io.example.com/a', 'localhost/a']],
  ['docker.io/library', ['nginx:1', 'docker.io/nginx'], ['acme/nginx']],
  ['acme', ['acme/a'], ['acme', 'example.com/acme/a']],
  ['example.com:5000', ['example.com:5000/a:1'], ['example.com/a', 'example.com:5000']],
  ['*.azurecr.io', ['acme.azurecr.io/a'], ['example.com/acme.azurecr.io/a', 'azurecr.io/a']],
])('the registry %s admits only its own images', (registry, own, foreign) => {
  expect([...own, ...foreign].filter((image) => isFromRegistry(image, registry))).toEqual(own);
});
