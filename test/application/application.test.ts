import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AZURE, application, config, configMap, object, persona, platformConfig } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const CLIENT_ID = '0f0f0f0f-0000-4000-8000-000000000003';
const VAULT = { keyvaultName: 'kv-shop', secrets: [{ name: 'password', env: 'PASSWORD' }] };
const CONTAINER = ['spec', 'template', 'spec', 'containers', 0];
const expand = (spec, settings, metadata) => checkApp(application(spec, metadata), platformConfig(settings));
const identity = (spec = {}, metadata = {}) => object('gap.io/v1', 'Identity', 'orders', { spec, metadata });
const podOf = (result) => result.object('Deployment').spec.template;
const containerOf = (result) => podOf(result).spec.containers[0];

describe('warnings', () => {
  test('a minimal Application has none', async () => {
    expect((await expand({ ingress: { host: 'a.example.com' } })).findings).toEqual([]);
  });

  test.each([
    ['application.reserved-port', 'error', { port: 8081 }],
    ['application.client-id-required', 'error', { azure: { secretProviderClass: VAULT } }],
    [
      'application.protected-field',
      'error',
      { podAnnotations: { 'azure.workload.identity/inject-proxy-sidecar': 'false' } },
    ],
    ['application.ignored-annotations', 'warning', { ingress: { host: 'a.example.com', annotations: { a: 'b' } } }],
    ['application.no-disruption-budget', 'warning', { autoscaling: { minReplicas: 1 } }],
  ])('%s', async (rule, severity, spec) => {
    // A reserved port is also a repeated one, which a waiver of the first must not hide.
    const findings = (await expand(spec)).findings.filter((it) => it.rule !== 'output.schema');
    expect(findings).toMatchObject([{ rule, severity, source: { file: 'app/all.yaml' } }]);
  });

  test('a route needs a Gateway, and an Ingress does not', async () => {
    const ingress = { host: 'a.example.com' };
    expect((await expand({ ingress }, { gateway: undefined })).errors).toEqual(['application.gateway-not-configured']);
    expect(
      (await expand({ ingress: { ...ingress, kind: 'Ingress', annotations: { a: 'b' } } }, { gateway: undefined }))
        .findings,
    ).toEqual([]);
  });

  test('a stopped Application is pinned at zero', async () => {
    const result = await expand({ autoscaling: { minReplicas: 0, maxReplicas: 0 } });
    expect([result.errors, result.object('Deployment').spec.replicas, result.object('PodDisruptionBudget')]).toEqual([
      [],
      0,
      undefined,
    ]);
  });

  test('empty policies give no objects, which Cilium would refuse', async () => {
    expect((await expand({ accessPolicy: { inbound: { rules: [] } }, networkPolicies: {} })).kinds).toEqual(
      (await expand()).kinds,
    );
  });
});

describe('invalid fields', () => {
  test.each([
    [{ image: undefined }, 'spec.image', /is missing/],
    [{ port: '8080' }, 'spec.port', /Remove the quotes/],
    [{ colour: 3 }, 'spec.colour', /Fields here: .*autoscaling/],
    [{ replicas: 3 }, 'spec.replicas', /Set spec.autoscaling.minReplicas/],
    [{ volumes: [] }, 'spec.volumes', /Use spec.filesFrom/],
    [{ nodeSelector: { a: 'b' } }, 'spec.nodeSelector', /spec.patches.*\/spec\/template\/spec\/nodeSelector/],
    [{ service: { type: 'NodePort' } }, 'spec.service.type', /kind: Service.*\/spec\/type/],
    [{ service: { port: 8081 } }, 'spec.service.port', /for metrics/],
    [{ ingress: { additionalHosts: ['a.io'] } }, 'spec.ingress.additionalHosts', /no spec.ingress.host/],
    [{ ingress: { host: 'a.io', additionalHosts: ['a.io'] } }, 'spec.ingress.additionalHosts[0]', /used twice/],
    [{ ingress: { host: 'a.io', paths: ['/api/*'] } }, 'spec.ingress.paths[0]', /without a wildcard/],
    [{ ingress: { host: 'a.io', paths: ['/a/../b'] } }, 'spec.ingress.paths[0]', /plain prefix/],
    [{ ingress: { host: 'a.io', paths: ['/a'], kind: 'GRPCRoute' } }, 'spec.ingress.paths', /every call/],
    [{ ingress: { host: 'a.io', tls: {} } }, 'spec.ingress.tls', /the Gateway ends TLS/],
    [{ autoscaling: { minReplica: 3 } }, 'spec.autoscaling.minReplica', /Did you mean minReplicas/],
    [{ runtime: 'node' }, 'spec.runtime', /Write nodejs/],
    [{ resources: { limits: { memory: '1GB' } } }, 'spec.resources.limits.memory', /"1GB", but it must be a quantity/],
    [{ resources: { limits: { Memory: '1Gi' } } }, 'spec.resources.limits.Memory', /must be cpu, memory/],
    [{ resources: { requests: { cpu: '500m' } } }, 'spec.resources.requests.cpu', /200m \(the built-in default\)/],
    [{ resources: { requests: { memory: '64m' } } }, 'spec.resources.requests.memory', /thousandths.*Write 64Mi/],
    [{ autoscaling: { minReplicas: 5 } }, 'spec.autoscaling.minReplicas', /maxReplicas is 4 \(the built-in default\)/],
    [{ autoscaling: { minReplicas: 0 } }, 'spec.autoscaling.minReplicas', /cannot scale to zero/],
    [{ ingress: { host: 'https://a.example.com' } }, 'spec.ingress.host', /without a scheme/],
    [{ livenessProbe: { periodSeconds: 5 } }, 'spec.livenessProbe', /exactly one of httpGet/],
    [{ livenessProbe: { httpGet: { port: 'web' } } }, 'spec.livenessProbe.httpGet.port', /no such port/],
    [{ env: [{ name: 'A' }, { name: 'A' }] }, 'spec.env[1]', /A is used twice/],
    [
      {
        filesFrom: [
          { secret: 'a', mountPath: '/a' },
          { configmap: 'b', mountPath: '/a/' },
        ],
      },
      'spec.filesFrom[1]',
      /used twice/,
    ],
    [{ filesFrom: [{ configMap: 'a' }] }, 'spec.filesFrom[0].configMap', /Rename it to configmap/],
    [{ filesFrom: [{ emptyDir: {} }] }, 'spec.filesFrom[0].mountPath', /must be given/],
    [{ podSecurityContext: { runAsUser: 0 } }, 'spec.podSecurityContext.runAsUser', /never start/],
    [
      { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: '0%' } } },
      'spec.strategy.rollingUpdate.maxSurge',
      /no pod/,
    ],
    [{ azure: { clientId: 'TODO' } }, 'spec.azure.clientId', /GUID/],
  ])('%j', async (spec, field, words) => {
    const result = await expand(spec);
    const finding = result.findings.find((it) => it.field === field);
    expect(result.errors).toEqual(['input.invalid']);
    expect(`${finding?.message} ${finding?.remedy}`).toMatch(words);
  });

  test('all are reported at once', async () => {
    const { findings } = await expand({ port: undefined, runtime: 'go', foo: 1 }, {}, { name: '1st' });
    expect(findings.map(({ field }) => field).sort()).toEqual([
      'metadata.name',
      'spec.foo',
      'spec.port',
      'spec.runtime',
    ]);
  });

  test('null stands for a field that is not set', async () => {
    expect((await expand({ resources: null, ingress: { host: null } })).yaml).toBe((await expand()).yaml);
  });
});

describe('identity', () => {
  const platform = (spec) =>
    repo({ 'app/a.yaml': application(), '../policy/c.yaml': config(spec) }).check({ policy: '../policy' });

  test('platform policy must say whether there is Azure', async () => {
    expect((await platform({})).errors).toEqual(['application.not-onboarded']);
    const elsewhere = await platform({ application: { azure: false } });
    expect([elsewhere.findings, elsewhere.object('UserAssignedIdentity'), containerOf(elsewhere).env]).toEqual([
      [],
      undefined,
      undefined,
    ]);
  });

  test('without policy it is left out with a warning, unless it is asked for', async () => {
    expect(await checkApp(application())).toMatchObject({
      errors: [],
      warnings: ['application.identity-not-configured'],
    });
    expect((await checkApp(application({ azure: { clientId: CLIENT_ID } }))).errors).toEqual([
      'application.not-onboarded',
    ]);
    expect((await checkApp(identity())).errors).toEqual(['application.not-onboarded']);
  });

  test.each([
    ['a resource group', {}, { namespace: 'bank' }],
    ['an issuer', { oidcIssuer: undefined }, {}],
    ['a tenant', { tenantId: undefined }, {}],
  ])('it is not onboarded without %s', async (_, azure, metadata) => {
    const result = await expand(
      { azure: { clientId: CLIENT_ID, secretProviderClass: VAULT } },
      { azure: { ...AZURE, ...azure } },
      metadata,
    );
    expect(result.errors).toEqual(['application.not-onboarded']);
  });

  test('an Identity gives the same objects as an Application', async () => {
    const azure = { clientId: CLIENT_ID, secretProviderClass: VAULT };
    const alone = await checkApp(identity({ azure }), platformConfig());
    expect(alone.objects).toHaveLength(4);
    expect((await expand({ azure })).objects).toEqual(expect.arrayContaining(alone.objects));
  });

  test('Azure names are valid, and differ wherever cluster, namespace or name does', async () => {
    const part = fc.constantFrom('a', 'a-b', 'b-c', 'c', 'x'.repeat(63), `${'x'.repeat(62)}y`);
    const owners = fc.sample(fc.tuple(fc.constantFrom('dev', 'prod'), part, part), { seed: 1, numRuns: 60 });
    const settings = platformConfig({ azure: { ...AZURE, resourceGroups: { '*': AZURE.resourceGroups['shop*'] } } });
    const names = new Set();
    for (const [cluster, namespace, name] of owners) {
      const result = await checkApp(identity({}, { namespace, name }), settings, { cluster });
      names.add(result.object('UserAssignedIdentity').spec.azureName);
    }
    expect(names.size).toBe(new Set(owners.map(String)).size);
    for (const name of names) expect(name).toMatch(/^[a-z][\w-]{2,119}$/);
  });

  test('policy can keep the names of an existing identity, and let previews be deleted', async () => {
    const result = await expand(
      {},
      {
        azure: {
          ...AZURE,
          onDelete: 'delete',
          adopt: { 'shop/orders': { identity: 'old-id', credential: 'old-trust' } },
        },
      },
    );
    const { spec, metadata } = result.object('UserAssignedIdentity');
    expect([spec.azureName, metadata.annotations]).toEqual(['old-id', undefined]);
    expect(result.object('FederatedIdentityCredential').spec.azureName).toBe('old-trust');
  });

  test("a team's metadata reaches neither the Azure operator nor the selector", async () => {
    const metadata = {
      labels: { app: 'other' },
      annotations: { 'serviceoperator.azure.com/credential-from': 'admin' },
    };
    const result = await expand({}, {}, metadata);
    expect(result.object('UserAssignedIdentity')).toEqual((await expand()).object('UserAssignedIdentity'));
    expect(podOf(result).metadata.labels.app).toBe('orders');
  });

  test('the names that operators write to are taken', async () => {
    expect((await checkApp([application(), configMap('orders-identity')], platformConfig())).errors).toEqual([
      'output.duplicate',
    ]);
    const withVault = application({ azure: { clientId: CLIENT_ID, secretProviderClass: VAULT } });
    expect((await checkApp([withVault, object('v1', 'Secret', 'orders-keyvault')], platformConfig())).errors).toEqual([
      'output.duplicate',
    ]);
  });
});

describe('defaults and origins', () => {
  const defaults = { resources: { limits: { cpu: '1', memory: '1Gi' } }, livenessProbe: { httpGet: { port: 'http' } } };

  test("the app's value wins over the platform's, and that over the built-in one", async () => {
    const result = await expand(
      { resources: { limits: { cpu: '2' } }, livenessProbe: { tcpSocket: { port: 80 } } },
      { defaults },
    );
    expect(containerOf(result).resources).toEqual({
      requests: { cpu: '100m', memory: '128Mi' },
      limits: { cpu: '2', memory: '1Gi' },
    });
    expect(containerOf(result).livenessProbe).toEqual({ tcpSocket: { port: 80 } });

    const { origin } = result.apps[0].app.resources.find(({ object }) => object.kind === 'Deployment');
    const by = (...path) => origin([...CONTAINER, 'resources', ...path]).by;
    expect([by('limits', 'cpu'), by('limits', 'memory'), by('requests', 'cpu')]).toEqual([
      'user',
      'platform default',
      'built-in default',
    ]);
  });

  test("a finding about a default points at the document's start and names the field to set", async () => {
    const result = await checkApp(application(), [
      platformConfig({ defaults }),
      persona({ resources: { limits: { memory: '512Mi' } } }),
    ]);
    expect(result.finding('persona.memory-limit')).toMatchObject({
      message: expect.stringContaining('1Gi (the platform default)'),
      remedy: 'Set spec.resources.limits.memory to 512Mi or less.',
      source: { file: 'app/all.yaml', line: 2 },
    });
  });
});

describe('patches', () => {
  const patched = (kind, ...patch) => expand({ patches: [{ target: { kind }, patch }] });

  test('all six operations work, and change one place only', async () => {
    const result = await patched(
      'Deployment',
      { op: 'test', path: '/spec/progressDeadlineSeconds', value: 600 },
      { op: 'replace', path: '/spec/progressDeadlineSeconds', value: 60 },
      { op: 'add', path: '/metadata/labels/example.com~1tier', value: 'gold' },
      {
        op: 'copy',
        from: '/spec/template/spec/topologySpreadConstraints/0/maxSkew',
        path: '/spec/revisionHistoryLimit',
      },
      { op: 'move', from: '/spec/revisionHistoryLimit', path: '/spec/minReadySeconds' },
      { op: 'remove', path: '/spec/template/spec/topologySpreadConstraints/0' },
    );
    const { metadata, spec } = result.object('Deployment');
    expect(result.findings).toEqual([]);
    expect([spec.progressDeadlineSeconds, spec.minReadySeconds, spec.revisionHistoryLimit]).toEqual([60, 1, undefined]);
    expect(spec.template.spec.topologySpreadConstraints).toHaveLength(1);
    expect(
      [metadata, spec.template.metadata, result.object('Service').metadata].map(
        ({ labels }) => labels['example.com/tier'],
      ),
    ).toEqual(['gold', undefined, undefined]);
  });

  test('the rules see the result, and findings follow items that a patch moved', async () => {
    const sidecar = { name: 'side', image: 'side', resources: { limits: { cpu: '1', memory: '2Gi' } } };
    const spec = {
      resources: { limits: { memory: '3Gi' } },
      patches: [
        {
          target: { kind: 'Deployment' },
          patch: [{ op: 'add', path: '/spec/template/spec/containers/0', value: sidecar }],
        },
      ],
    };
    const { findings } = await checkApp(application(spec), [
      platformConfig(),
      persona({ resources: { limits: { memory: '1Gi' } } }),
    ]);
    expect(findings.map(({ remedy, source }) => [remedy, source.excerpt.trim()])).toEqual([
      ['Set spec.resources.limits.memory to 1Gi or less.', '"memory": "3Gi"'],
      ['Set spec.patches[0].patch[0].value.resources.limits.memory to 1Gi or less.', '"memory": "2Gi"'],
    ]);
  });

  test.each([
    ['UserAssignedIdentity', { op: 'replace', path: '/spec/azureName', value: 'theirs' }],
    ['FederatedIdentityCredential', { op: 'replace', path: '/spec/owner/name', value: 'theirs' }],
    ['Deployment', { op: 'add', path: '/spec/selector/matchLabels/v', value: 'x' }],
    ['Deployment', { op: 'replace', path: '/spec/template/metadata', value: {} }],
    ['Deployment', { op: 'replace', path: '/metadata/labels/app.kubernetes.io~1name', value: 'x' }],
    [
      'Deployment',
      {
        op: 'add',
        path: '/spec/template/metadata/annotations/azure.workload.identity~1inject-proxy-sidecar',
        value: 'true',
      },
    ],
    ['Service', { op: 'move', from: '/spec/selector', path: '/metadata/annotations' }],
    ['ServiceAccount', { op: 'replace', path: '/metadata/namespace', value: 'other' }],
  ])('%s %j is protected', async (kind, operation) => {
    expect((await patched(kind, operation)).errors).toContain('application.protected-field');
  });

  test.each([
    ['Deploymnt', { op: 'remove', path: '/spec/strategy' }],
    ['Deployment', { op: 'replace', path: '/spec/replicas', value: 1 }],
    ['Deployment', { op: 'add', path: '/spec/a/b', value: 1 }],
    ['Deployment', { op: 'add', path: '/spec/template/spec/containers/5', value: {} }],
    ['Deployment', { op: 'test', path: '/kind', value: 'Pod' }],
    ['Deployment', { op: 'add', path: '/spec/paused' }],
    ['Deployment', { op: 'remove', path: '/metadata' }],
    ['Deployment', { op: 'add', path: '/__proto__/polluted', value: 1 }],
    ['Deployment', { op: 'add', path: '/toString/polluted', value: 1 }],
  ])('%s %j is an error, never skipped', async (kind, operation) => {
    expect((await patched(kind, operation)).errors).toEqual(['input.invalid']);
    expect([{}.polluted, {}.toString.polluted]).toEqual([undefined, undefined]);
  });

  test('copies that double the object hit the limit', async () => {
    const doubling = Array.from({ length: 40 }, (_, index) => ({ op: 'copy', from: '/spec', path: `/spec/x${index}` }));
    expect((await patched('Deployment', ...doubling)).errors).toEqual(['input.limit']);
  });
});
