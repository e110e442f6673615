import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { evaluate } from '../../src/pipeline.ts';
import { Budget } from '../../src/source/budget.ts';
import { redact } from '../../src/state/redact.ts';
import { autoscaler, config, configMap, object, persona } from '../support/objects.ts';
import { checkApp, projectRoot, repo } from '../support/repo.ts';
import { apiTypes, expandSite, katalog, messagesOf, namesOf, onCreate, showing, site, web } from './support.ts';

describe('values', () => {
  test("a resource's text is never parsed or evaluated", async () => {
    const text = '{"a": 1}\n---\n{{ .metadata.name }}';
    const custom = [
      { apiVersion: 'other.io/v1', kind: 'Thing', spec: { a: '{{ .spec.text }}', b: '{{ .spec.json }}' } },
    ];
    const result = await expandSite({ ...showing({ text: '{{ .spec.text }}' }), custom }, { text, json: '{"a": 1}' });
    expect([result.object('ConfigMap').data.text, result.object('Thing').spec]).toEqual([
      text,
      { a: text, b: '{"a": 1}' },
    ]);
  });

  test('in a custom entry get a type where nothing is lost', async () => {
    const given = { n: 3, version: '1.10', map: { a: [1] } };
    const pairs = [
      ['{{ .spec.n }}', 3],
      ['{{ .spec.none | default "true" }}', true],
      ['{{ .spec.n }}.5', 3.5],
      ['{{ .spec.version }}', '1.10'],
      ['{{ .spec.n | toString }}', '3'],
      ['{{ .spec.map }}', given.map],
      ['{{ toJSON .spec.map }}', given.map],
      ['[{{ .spec.n }}]', [3]],
      ['7', '7'],
      [false, false],
    ];
    const spec = { list: pairs.map(([written]) => written), gone: '{{ .spec.none }}' };
    const result = await expandSite(
      { custom: [{ apiVersion: 'other.io/v1', kind: 'Thing', spec, status: { a: 1 } }] },
      given,
    );
    const { metadata, ...thing } = result.object('Thing');
    expect([metadata.name, thing]).toEqual([
      'blog-custom',
      { apiVersion: 'other.io/v1', kind: 'Thing', spec: { list: pairs.map(([, value]) => value) } },
    ]);
  });

  test.each([
    [
      { deployments: [{ ...web, replicas: '{{ .spec.bad }}' }] },
      'katalog.invalid',
      'replicas is "lots", but it must be a whole number',
    ],
    [{ resourceQuotas: [{ name: 'q', hard: { cpu: '{{ .spec.bad }}' } }] }, 'katalog.invalid', 'must be a quantity'],
    [
      { deployments: [{ ...web, replicas: '{{ add .spec.bad 1 }}' }] },
      'katalog.template',
      'add: this string is not a number',
    ],
  ])('that do not fit name the resource and the Katalog: %j', async (lists, rule, message) => {
    const result = await checkApp(site({ bad: 'lots' }), katalog(onCreate(lists)));
    expect(result.findings).toMatchObject([
      {
        rule,
        message: expect.stringContaining(message),
        object: { kind: 'Site', name: 'blog' },
        source: { file: 'app/all.yaml', excerpt: expect.stringContaining('"bad"') },
        related: { file: '.presync/policy.yaml', excerpt: expect.stringContaining('.spec.bad') },
      },
    ]);
  });

  test.each([
    [{ resourceQuotas: [{ name: 'q', hard: { cpu: '{{ .spec.none }}' } }] }, 'must be a quantity'],
    [{ networkPolicies: [{ name: 'n', egress: [{ ports: [{ port: '{{ .spec.none }}' }] }] }] }, 'must be a port'],
    [{ deployments: [{ image: '{{ .spec.none }}' }] }, 'must not be empty'],
    [{ deployments: [{ image: 'a', probes: { liveness: { path: '/' } } }] }, 'needs a port'],
    [{ deployments: [{ ...web, probes: { liveness: { profile: 'fast' } } }] }, 'needs a type'],
    [{ hpa: [{ minReplicas: 2 }] }, 'at least minReplicas'],
    [{ secrets: [{}] }, 'needs data'],
  ])('that are missing are not dropped: %j', async (lists, message) => {
    const result = await expandSite(lists);
    expect([result.errors, messagesOf(result)]).toEqual([['katalog.invalid'], expect.stringContaining(message)]);
  });
});

describe('objects of one resource', () => {
  test('onReconcile replaces onCreate, and a repeat within a hook is a duplicate', async () => {
    const operatorBox = { onCreate: showing({ by: 'create' }), onReconcile: showing({ by: 'reconcile' }) };
    expect((await checkApp([katalog({ operatorBox }), site()])).objects).toMatchObject([{ data: { by: 'reconcile' } }]);
    expect((await expandSite({ serviceAccounts: [{}, {}] })).errors).toEqual(['output.duplicate']);
  });

  test("an autoscaler among the app's manifests also takes over replicas", async () => {
    const source = katalog(onCreate({ deployments: [web, { ...web, name: 'fixed' }] }));
    const result = await checkApp([source, site(), autoscaler('web', 1, 2)]);
    expect(['web', 'fixed'].map((name) => result.object('Deployment', name).spec.replicas)).toEqual([undefined, 1]);
  });

  test.each([
    ['one workload', [web], {}, [['web'], []]],
    ['one listener', [web, { ...web, name: 'b', port: 81 }], {}, [['web'], []]],
    [
      'a listener with a long name',
      [
        { ...web, name: 'w'.repeat(63) },
        { ...web, port: 81 },
      ],
      {},
      [['w'.repeat(63)], []],
    ],
    ['two listeners', [web, { ...web, name: 'b' }], {}, [['b', 'web'], ['katalog.shared-selector']]],
    ['a selector', [web, { ...web, name: 'b', labels: { a: 'b' } }], { selector: { a: 'b' } }, [['b'], []]],
  ])('a Service with %s', async (_, deployments, service, outcome) => {
    const result = await expandSite({ deployments, services: [{ port: 80, ...service }] });
    const wanted = Object.entries(result.object('Service').spec.selector);
    const workloads = result.objects.filter(({ kind }) => kind === 'Deployment');
    const objects = workloads.filter(({ spec }) =>
      wanted.every(([key, value]) => spec.template.metadata.labels[key] === value),
    );
    expect([namesOf({ objects }), result.findings.map(({ rule }) => rule)]).toEqual(outcome);
    for (const { spec } of workloads) expect(spec.selector).toEqual({ matchLabels: { 'orkestra-owner': 'blog' } });
  });

  test('a disruption budget without a selector warns', async () => {
    expect((await expandSite({ pdb: [{ minAvailable: 1 }] })).warnings).toEqual(['katalog.shared-selector']);
  });

  test.each([
    { apiVersion: 'v1', kind: 'List', items: [object('v1', 'Pod', 'unseen')] },
    { apiVersion: 'other.io/v1', kind: 'Thing', items: '{{ .spec.objects }}' },
    { apiVersion: 'a/b/c', kind: 'Thing' },
    { apiVersion: 'other.io/v1', kind: '{{ .spec.kind }}' },
  ])('the custom entry %j is not one object', async (entry) => {
    const given = { kind: 'two words', objects: [object('v1', 'Pod', 'unseen')] };
    expect((await expandSite({ custom: [entry] }, given)).errors).toEqual(['katalog.invalid']);
  });

  test('a generated resource is expanded in turn, but not for ever', async () => {
    const making = (kind) =>
      onCreate({ custom: [{ apiVersion: 'example.com/v1', kind, metadata: { name: 'inner' } }] });
    const inner = katalog(onCreate({ serviceAccounts: [{}] }, { apiTypes: { ...apiTypes, kind: 'Account' } }));
    expect(namesOf(await checkApp([katalog(making('Account')), inner, site()]))).toEqual(['inner-sa']);
    expect((await checkApp([katalog(making('Site')), site()])).errors).toEqual(['katalog.invalid']);
  });

  test('a cycle that branches is reported as a cycle, and one that nests as a limit', async () => {
    const again = (spec, rest) => ({ custom: [{ apiVersion: 'example.com/v1', kind: 'Site', spec, ...rest }] });
    const branching = again('{{ .spec }}', { metadata: { name: 'n{{ .item }}' }, forEach: { field: 'spec.list' } });
    expect((await expandSite(branching, { list: [1, 2, 3, 4, 5, 6, 7, 8, 9] })).errors).toEqual(['katalog.invalid']);
    const nested = (value) => Array.from({ length: 30 }).reduce((a) => ({ a }), value);
    expect((await expandSite(again(nested('{{ .spec }}')))).errors).toEqual(['input.limit']);
  });

  test('a resource that is consumed by an entry without lists warns', async () => {
    expect((await checkApp([katalog({}), site(), object('v1', 'ConfigMap', 'c')])).warnings).toEqual([
      'katalog.warned',
    ]);
  });

  test.each([
    [[{ forEach: { field: 'spec.list' } }], /all.yaml:\d+\) makes .*blog-sa for more than one item/],
    [[{}, {}], /blog-sa again, after app\/all.yaml:\d+/],
  ])('the duplicate from %j names its entry', async (serviceAccounts, message) => {
    const { findings } = await expandSite({ serviceAccounts }, { list: [1, 2, 3] });
    expect(findings).toMatchObject([{ rule: 'output.duplicate', message: expect.stringMatching(message) }]);
  });

  test('a name that is too long for the owner label is what has to change', async () => {
    const result = await checkApp([katalog(onCreate(showing({}))), site({}, { name: 'a'.repeat(64) })]);
    expect(result.finding('output.schema').remedy).toContain('metadata.name');
  });

  test('a resource needs a name', async () => {
    const unnamed = { ...site(), metadata: { generateName: 'blog' } };
    expect((await checkApp([katalog(onCreate(showing({}))), unnamed])).errors).toEqual(['input.invalid']);
  });
});

describe('what needs an operator', () => {
  const generated = { secrets: [{ name: 'key', data: { a: '{{ randomHex 8 }}' } }], ...showing({}) };
  const supplied = object('v1', 'Secret', 'key');
  const waiver = (fields) =>
    config({ waivers: [{ owner: 'shop', reason: 'made by hand', expires: '2999-01-01', ...fields }] });

  test.each([
    [generated, 'Secret key'],
    [{ secrets: [{ once: true, data: { a: 'b' } }] }, 'Secret blog-secret'],
    [{ secrets: [{ rotateAfter: '30d', data: { a: 'b' } }] }, 'Secret blog-secret'],
    [{ secrets: [{ tls: {} }] }, 'Secret blog-secret'],
    [{ configMaps: [{ fromConfigMap: 'a' }] }, 'ConfigMap blog-config'],
    [{ ingresses: [{ serviceName: 'a', servicePort: 80, tls: { create: true } }] }, 'Secret blog-tls'],
    [{ deployments: [{ ...web, autoscale: { max: 3 } }] }, 'Deployment web'],
    [showing({ a: '{{ get . "children" "deployment" }}' }), 'ConfigMap shown'],
    [showing({ a: '{{ .metadata.uid }}' }), 'ConfigMap shown'],
    [showing({}, { name: 'c-{{ .status.id }}' }), 'Site blog'],
    [showing({}, { forEach: { field: 'external.regions' } }), 'Site blog'],
    [{ ...showing({}), external: [{ name: 'flags' }] }, 'Site blog'],
  ])('%j is a finding about the %s', async (lists, subject) => {
    const { findings } = await expandSite(lists);
    expect(findings.map(({ rule, object: { kind, name } }) => `${rule} ${kind} ${name}`)).toEqual([
      `katalog.runtime-only ${subject}`,
    ]);
  });

  test.each([
    { onDelete: { jobs: [web] } },
    { default: false },
    { reconcile: { hooks: { location: 'a' } } },
    { constructor: { location: 'a' } },
  ])('%j does too', async (box) => {
    expect((await checkApp([katalog({ operatorBox: { onCreate: showing({}), ...box } }), site()])).errors).toEqual([
      'katalog.runtime-only',
    ]);
  });

  test('the app or state can supply the object', async () => {
    const source = katalog(onCreate(generated));
    expect((await checkApp([source, site(), supplied])).findings).toEqual([]);
    const result = await repo({ 'app/all.yaml': [source, site()], 'state.yaml': supplied }).check({
      state: 'state.yaml',
    });
    expect([result.findings, result.kinds]).toEqual([[], ['ConfigMap']]);
  });

  const tracked = (app, of = '/Secret:shop/key') => ({ 'argocd.argoproj.io/tracking-id': `${app}:${of}` });
  const byFlux = (name) => ({ 'kustomize.toolkit.fluxcd.io/name': name });

  test.each([
    [{ annotations: tracked('app') }, true],
    [{ annotations: tracked('team_app') }, true],
    [{ labels: { 'app.kubernetes.io/instance': 'app' } }, true],
    [{ labels: byFlux('app') }, true],
    [{ labels: byFlux('like-its-sibling') }, true],
    [{ labels: { ...byFlux('renamed'), 'orkestra-owner': 'blog' } }, true],
    [{ labels: byFlux('secrets') }, false],
    [{ labels: { 'orkestra-owner': 'blog' } }, false],
    [{ annotations: tracked('app', 'external-secrets.io/ExternalSecret:shop/key') }, false],
    [{ labels: byFlux('app'), ownerReferences: [{ kind: 'ExternalSecret', name: 'key' }] }, false],
    [{ annotations: { ...tracked('app'), 'argocd.argoproj.io/sync-options': 'Prune=false' } }, false],
    [{ labels: byFlux('app'), annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } }, false],
  ])('a live object with %j is one that the host would prune: %s', async (metadata, isPruned) => {
    const source = [katalog(onCreate(generated)), site()];
    const [sibling] = (await checkApp(source)).objects;
    const marked = (it, more) => redact({ ...it, metadata: { ...it.metadata, ...more } });
    const state = [marked(supplied, metadata), marked(sibling, { labels: byFlux('like-its-sibling') })];
    const scratch = repo({ 'app/all.yaml': source, 'state.yaml': state });
    const { findings } = await scratch.check({ state: 'state.yaml' });
    expect(findings.map(({ message }) => message)).toEqual(isPruned ? [expect.stringContaining('would prune it')] : []);
    scratch.write({ 'app/key.yaml': supplied });
    expect((await scratch.check({ state: 'state.yaml' })).findings).toEqual([]);
  });

  test('only a waiver that names the rule and the object leaves it out', async () => {
    const app = [katalog(onCreate(generated)), site()];
    expect(await checkApp(app, waiver({ rule: 'katalog.runtime-only', name: 'key' }))).toMatchObject({
      errors: [],
      kinds: ['ConfigMap'],
    });
    const ofKind = async (kind) =>
      (await checkApp(app, waiver({ rule: 'katalog.runtime-only', kind, name: 'key' }))).errors;
    expect([await ofKind('Secret'), await ofKind('Deployment')]).toEqual([[], ['katalog.runtime-only']]);
    expect((await checkApp(app, waiver({ rule: '*', name: 'key' }))).errors).toEqual(['katalog.runtime-only']);
  });
});

describe('origins', () => {
  test('say who set each value of the example', async () => {
    const { report, apps } = await evaluate({
      apps: [appFromCommandLine({ root: join(projectRoot, 'examples/katalog'), paths: ['apps/shop'] })],
    });
    const originOf = (kind, ...path) => {
      const { by, written, detail } = apps[0].app.resources.find((it) => it.object.kind === kind).origin(path);
      return [by, detail, written.document.locate(written.path).source.excerpt.trim()];
    };
    const container = ['Deployment', 'spec', 'template', 'spec', 'containers', 0];
    expect(report.findings).toEqual([]);
    expect([
      originOf(...container, 'image'),
      originOf(...container, 'resources', 'limits', 'cpu'),
      originOf(...container, 'readinessProbe', 'httpGet', 'path'),
      originOf('HorizontalPodAutoscaler', 'spec', 'minReplicas'),
      originOf('HorizontalPodAutoscaler', 'spec', 'maxReplicas'),
      originOf('Ingress', 'spec', 'rules', 0, 'host'),
      originOf('Service', 'spec', 'type').slice(0, 1),
    ]).toEqual([
      ['user', 'through .presync/web-server.yaml:17', 'image: registry.example.com/shop:7.1'],
      ['profile', 'medium, chosen by spec.size', 'resources: {profile: "{{ .inputs.size }}"}'],
      ['katalog', 'web-server', 'readiness: {path: /healthz, profile: fast}'],
      ['profile', 'up-to-requested', 'minReplicas: 2'],
      ['user', 'through .presync/websites.yaml:10', 'maxReplicas: 6'],
      ['user', 'through .presync/websites.yaml:35', 'hosts: [shop.example.com, shop.example.org]'],
      ['built-in default'],
    ]);
  });

  test("lead another rule's finding to the field of the resource", async () => {
    const source = katalog(onCreate({ deployments: [{ ...web, name: 'orders', replicas: '{{ .spec.copies }}' }] }));
    const result = await checkApp([site({ copies: 1 }), persona({ scaling: { minReplicas: 2 } })], source);
    expect(result.finding('persona.replicas-below-min')).toMatchObject({
      remedy: expect.stringContaining('spec.copies'),
      source: { excerpt: expect.stringContaining('"copies"') },
    });
  });
});

describe('cost', () => {
  test('the steps spent grow in line with the number of resources', async ({ onTestFinished }) => {
    const spy = vi.spyOn(Budget.prototype, 'spend');
    onTestFinished(() => spy.mockRestore());
    const policy = katalog(
      onCreate({ deployments: [{ ...web, name: '{{ .metadata.name }}' }], services: [{ port: 80 }] }),
    );
    const spent = async (count) => {
      spy.mockClear();
      const { objects } = await checkApp(
        Array.from({ length: count }, (_, index) => site({}, { name: `s${index}` })),
        policy,
      );
      expect(objects).toHaveLength(2 * count);
      return spy.mock.calls.reduce((sum, [meter, amount = 1]) => sum + (meter === 'steps' ? amount : 0), 0);
    };
    expect(await spent(200)).toBeLessThanOrEqual(10 * (await spent(20)));
  });

  test('a template that never ends meets the limit', async () => {
    expect((await expandSite(showing({ a: '{{ range 9000000000 }}{{ end }}' }))).errors).toEqual(['input.limit']);
  });
});

test('a Katalog with any one value replaced gives findings or objects, and never an exception', async () => {
  const root = join(projectRoot, 'test/golden/katalog');
  const [source, resource] = ['.presync/stores.yaml', 'app/store.yaml'].map((file) =>
    parse(readFileSync(join(root, file), 'utf8')),
  );
  const pathsOf = (value) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[key], ...pathsOf(value[key]).map((rest) => [key, ...rest])])
      : [];
  const odd = [
    null,
    '',
    -1,
    true,
    [],
    [null],
    [[]],
    {},
    { constructor: 1 },
    '{{ .spec }}',
    '{{ .spec.a.b }}',
    '{{ .status.a }}',
    '{{ .spec.none }}',
    '{{',
  ];
  const scratch = repo();
  for (const [path, value] of fc.sample(fc.tuple(fc.constantFrom(...pathsOf(source)), fc.constantFrom(...odd)), {
    seed: 4,
    numRuns: 80,
  })) {
    const broken = structuredClone(source);
    path.slice(0, -1).reduce((holder, key) => holder[key], broken)[path.at(-1)] = value;
    scratch.write({ 'app/all.yaml': [broken, resource, configMap('other')] });
    const { ok, errors } = await scratch.check();
    expect(ok).toBe(errors.length === 0);
  }
});
