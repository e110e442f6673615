import { describe, expect, test } from 'vitest';
import { PolicyError } from '../../src/report/errors.ts';
import { crdWith, map } from '../support/crd.ts';
import { config, configMap } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';
import { apiTypes, expandSite, katalog, messagesOf, motif, namesOf, onCreate, showing, site, web } from './support.ts';

const shown = (result) => result.errors[0] ?? result.object('ConfigMap', 'shown').data;

describe('layouts', () => {
  test('all three give the same objects', async () => {
    const imports = [{ motif: 'base' }];
    const rules = { mutation: { rules: [{ field: 'spec.a', default: 'x' }] } };
    const note = [{ name: 'mine', expression: '{{ .spec.a }}' }];
    const lists = (rest) => showing({ a: '{{ mine }}' }, rest);
    const either = [{ field: 'spec.a' }, { field: 'spec.b' }];
    const status = { fields: [{ path: 'a', value: '{{ .not-a.template' }] };
    const current = lists({ labels: { a: 'b' }, or: either });
    const sources = [
      katalog(
        {
          workers: 2,
          imports,
          ...rules,
          operatorBox: {
            default: true,
            status,
            onCreate: lists({ labels: [{ key: 'a', value: 'b' }], anyOf: either }),
          },
        },
        { notes: note },
      ),
      katalog(
        { imports, ...rules, operatorBox: { reconciler: { workers: 2 }, status, onCreate: current } },
        { notes: { functions: note } },
      ),
      katalog(
        { admission: rules, operatorBox: { emit: { status }, reconcile: { workers: 2, imports, onCreate: current } } },
        { notes: { functions: note } },
      ),
    ];
    const base = motif('base', { resources: { serviceAccounts: [{}] } });
    const [first, ...others] = await Promise.all(sources.map((source) => checkApp([source, base, site()])));
    expect([first.findings, first.kinds, shown(first)]).toEqual([[], ['ConfigMap', 'ServiceAccount'], { a: 'x' }]);
    expect(others.map(({ yaml }) => yaml)).toEqual([first.yaml, first.yaml]);
  });

  test('include reads fragments', async () => {
    const entry = {
      mutation: { include: 'parts/rules.yaml', rules: [{ field: 'spec.a', default: 'inline' }] },
      operatorBox: { reconcile: { include: 'parts/hooks.yaml' } },
    };
    const result = await repo({
      '.presync/k.yaml': katalog(entry, {
        notes: { include: 'parts/notes.yaml' },
        profiles: { include: 'parts/profiles.yaml' },
      }),
      '.presync/parts/rules.yaml': { rules: [{ field: 'spec.a', default: 'included' }] },
      '.presync/parts/notes.yaml': { functions: [{ name: 'mine', expression: '{{ .spec.a }}' }] },
      '.presync/parts/profiles.yaml': { profiles: { networkPolicies: [{ name: 'p', policyTypes: ['Egress'] }] } },
      '.presync/parts/hooks.yaml': {
        reconcile: { onCreate: { ...showing({ a: '{{ mine }}' }), networkPolicies: [{ name: 'n', profile: 'p' }] } },
      },
      'app/site.yaml': site(),
    }).check();
    expect([shown(result), result.kinds]).toEqual([{ a: 'included' }, ['ConfigMap', 'NetworkPolicy']]);
  });
});

describe('dependsOn', () => {
  const entry = (kind, dependsOn) => ({ apiTypes: { ...apiTypes, kind }, dependsOn });
  const other = { ...katalog({}), metadata: { name: 'other' }, spec: { crds: { queue: entry('Queue') } } };

  test.each([
    [['db', 'cache'], ['db'], ''],
    [{ queue: 'healthy', cache: { condition: 'healthy' } }, { db: 'started' }, ''],
    [['cach'], [], `dependsOn names "cach", which is in no Katalog's spec.crds.`],
    [{ site: 'healthy' }, [], 'dependsOn forms a cycle: site -> site.'],
    [['db', 'cache'], ['site'], 'dependsOn forms a cycle: site -> cache -> site.'],
    [['cache'], ['cache'], 'dependsOn forms a cycle: cache -> cache.'],
  ])('%j and %j give %j', async (dependsOn, ofCache, message) => {
    const source = katalog(onCreate(showing({}), { dependsOn }));
    Object.assign(source.spec.crds, { db: entry('Database'), cache: entry('Cache', ofCache) });
    const result = await checkApp([source, other, site()]);
    expect([messagesOf(result), result.errors]).toEqual([message, message ? ['katalog.invalid'] : []]);
  });

  test('every cycle is reported at once', async () => {
    const source = katalog(onCreate(showing({}), { dependsOn: ['site'] }));
    Object.assign(source.spec.crds, { db: entry('Database', ['cache']), cache: entry('Cache', ['db']) });
    const { findings } = await checkApp([source, site()]);
    expect(findings.map(({ message }) => message)).toEqual([
      'dependsOn forms a cycle: site -> site.',
      'dependsOn forms a cycle: db -> cache -> db.',
    ]);
  });
});

describe('mistakes in a Katalog', () => {
  test.each([
    { secrets: [{ data: ['PASSWORD=hunter2'] }] },
    { secrets: [{ data: 'hunter2' }] },
    { deployments: [{ ...web, replicas: '{{ .spec.secrets.db }}' }] },
  ])('%j does not show a password', async (lists) => {
    const { errors, findings } = await expandSite(lists, { secrets: { db: 'hunter2' } });
    expect([errors, JSON.stringify(findings)]).toEqual([['katalog.invalid'], expect.not.stringContaining('hunter2')]);
  });

  test.each([
    [{ configmaps: [{}] }, 'katalog.invalid', 'Did you mean configMaps?'],
    [showing({}, { when: [{ field: 'sepc.tier' }] }), 'katalog.invalid', 'cannot start with "sepc"'],
    [showing({}, { forEach: { field: 'Spec.regions' } }), 'katalog.invalid', 'cannot start with "Spec"'],
    [showing({}, { when: [{ field: 'inputs.tier' }] }), 'katalog.template', 'does not declare'],
    [showing({ a: '{{ .Name }}' }), 'katalog.template', 'cannot read .Name'],
    [{ daemonSets: [web] }, 'katalog.invalid', 'makes nothing of it'],
    [{ deployments: [{ ...web, replica: '{{ .spec.n }}' }] }, 'katalog.invalid', 'Did you mean replicas?'],
    [{ deployments: [{ ...web, replicas: '2x' }] }, 'katalog.invalid', 'must be a whole number'],
    [{ deployments: [{ name: 'a' }] }, 'katalog.invalid', 'image is missing'],
    [{ services: [{ port: 80, type: 'Balancer' }] }, 'katalog.invalid', 'must be one of ClusterIP'],
    [{ limitRanges: [{ limits: [] }] }, 'katalog.invalid', 'no default name'],
    [showing({ a: '{{ .spec.a' }), 'katalog.template', 'unclosed action'],
    [showing({ a: '{{ toLowr .spec.a }}' }), 'katalog.template', 'Did you mean toLower?'],
  ])('%j is found without a resource', async (lists, rule, message) => {
    const result = await checkApp([katalog(onCreate(lists)), configMap('other')]);
    expect([result.errors, messagesOf(result)]).toEqual([[rule], expect.stringContaining(message)]);
  });

  test('a reversed default warns only the apps that use it', async () => {
    const policy = katalog(onCreate(showing({ a: '{{ default .spec.a 2 }}', b: '{{ default 2 .spec.a }}' })));
    const using = await checkApp(site({ a: 5 }), policy);
    expect([shown(using), using.findings.map(({ rule }) => rule)]).toEqual([
      { a: '2', b: '5' },
      ['katalog.reversed-default'],
    ]);
    expect((await checkApp(configMap('other'), policy)).findings).toEqual([]);
  });

  test("Orkestra's test files are left out", async () => {
    const of = (kind) => ({ ...motif('a', { spec: { any: 'thing' } }), kind });
    expect(await checkApp([of('Simulate'), of('E2E'), configMap('c')])).toMatchObject({
      findings: [],
      kinds: ['ConfigMap'],
    });
  });
});

describe('Motifs', () => {
  const inputs = [
    { name: 'a', required: true },
    { name: 'b', default: 'fallback' },
    { name: 'on', type: 'bool' },
  ];
  const importing = (given, resources, spec, reference = 'base') =>
    checkApp([
      katalog({ imports: [{ motif: reference, with: given }] }),
      motif('base', { inputs, resources }),
      site(spec),
    ]);

  test('inputs are values, which functions and conditions can use', async () => {
    const data = { a: '{{ toUpper .inputs.a }}', b: '{{ inputs.b }}', on: '{{ if .inputs.on }}y{{ else }}n{{ end }}' };
    const when = [
      { field: 'inputs.b', equals: 'fallback' },
      { field: 'spec.off', equals: false },
      { field: 'literal', exists: true },
    ];
    const result = await importing({ a: '{{ .spec.a }}', on: '{{ .spec.off }}' }, showing(data, { when }), {
      a: '{{ x }}: "',
      off: false,
    });
    expect(shown(result)).toEqual({ a: '{{ X }}: "', b: 'fallback', on: 'n' });
  });

  test('an input can be a list', async () => {
    const lists = showing({}, { name: '{{ .item }}', forEach: { field: 'inputs.a' } });
    expect(namesOf(await importing({ a: '{{ .spec.names }}' }, lists, { names: ['x', 'y'] }))).toEqual(['x', 'y']);
  });

  test('an input that fails matters only where it is read', async () => {
    const given = { a: '{{ .spec.x.y }}' };
    expect(shown(await importing(given, showing({ b: '{{ .inputs.b }}' })))).toEqual({ b: 'fallback' });
    expect(shown(await importing(given, showing({ a: '{{ .inputs.a }}' })))).toBe('katalog.template');
  });

  test.each([
    'oci://example.com/motifs/base:v1',
    'example.com/base@v1',
    'base:v1',
    'https://example.com/base.git',
    './all.yaml',
  ])('%s resolves', async (reference) => {
    expect((await importing({ a: 1 }, showing({}), {}, reference)).kinds).toEqual(['ConfigMap']);
  });

  test.each([
    [{}, 'base', 'katalog.import', 'requires the input "a"'],
    [{ a: 1, c: 1 }, 'base', 'katalog.import', 'has no input "c"'],
    [{ a: 1 }, 'oci://example.com/other:v1', 'katalog.import', 'no Motif named "other"'],
    [{ a: 1 }, './gone.yaml', 'katalog.import', 'there is no file app/gone.yaml'],
    [{ a: 1 }, '../../m.yaml', 'input.outside-root', 'leads outside the root'],
    [{ a: 1, on: 'maybe' }, 'base', 'katalog.template', 'not of its type, bool'],
  ])('%j of %s is refused', async (given, reference, rule, message) => {
    const result = await importing(given, showing({ on: '{{ .inputs.on }}' }), {}, reference);
    expect([result.errors, messagesOf(result)]).toEqual([[rule], expect.stringContaining(message)]);
  });

  test.each([
    ['base:v2.1.0', '2.1.0', []],
    ['base:1.0.0', 'v1.0.0', []],
    ['base:v1', 'v1.0.0', []],
    ['base:latest', 'v1.0.0', []],
    ['base:v3.0.0', 'v1.0.0', ['katalog.warned']],
  ])('%s takes version %s, with the warnings %j', async (reference, version, warnings) => {
    const at = (it) => motif('base', { metadata: { name: 'base', version: it }, resources: showing({ it }) });
    const result = await repo({
      'app/a.yaml': at('v1.0.0'),
      'app/b.yaml': at('2.1.0'),
      'app/site.yaml': [katalog({ imports: [{ motif: reference }] }), site()],
    }).check();
    expect([shown(result), result.warnings]).toEqual([{ it: version }, warnings]);
  });

  test('reading an undeclared input is a mistake', async () => {
    expect(messagesOf(await importing({ a: 1 }, showing({ a: '{{ .inputs.typo }}' })))).toContain('does not declare');
  });

  test("notes call each other, and the Katalog's replace a Motif's", async () => {
    const note = (name, expression) => ({ name, expression });
    const base = motif('base', {
      notes: [
        note('who', 'motif'),
        note('greet', 'hi {{ who }}'),
        note('off', 'false'),
        note('gone', '{{ .spec.a.b }}'),
      ],
    });
    const lists = showing({ a: '{{ greet }}{{ if off }}!{{ end }}{{ gone }}' });
    const source = katalog(onCreate(lists), { imports: [{ motif: 'base' }], notes: [note('who', 'katalog')] });
    expect(shown(await checkApp([source, base, site()]))).toEqual({ a: 'hi katalog' });
    expect(shown(await expandSite(showing({ a: '{{ loop }}' }), {}, { notes: [note('loop', '{{ loop }}')] }))).toBe(
      'input.limit',
    );
  });
});

describe('the CRD', () => {
  const crd = crdWith(
    map({ size: { type: 'integer', default: 2 }, tier: { type: 'string' } }, { required: ['tier'] }),
    { kind: 'Site' },
  );
  const lists = showing({ size: '{{ .spec.size }}', where: '{{ .metadata.namespace }}' });
  const check = (resource, entry, definition = crd) =>
    repo({ 'app/crd.yaml': definition, 'app/all.yaml': [katalog(onCreate(lists, entry)), resource] }).check();

  const warningsAbout = async (rest, entry) => {
    const app = [
      katalog(onCreate({ configMaps: [{ name: 'a', ...rest }, { name: 'b' }] }, entry)),
      site({ tier: 'a' }),
    ];
    const { findings } = await checkApp([...app, crd]);
    return findings.map(({ rule, remedy }) => `${rule}: ${remedy}`);
  };

  test.each([
    { when: [{ field: 'spec.teir' }] },
    { or: [{ field: '.spec.tiers.a' }] },
    { forEach: { field: 'spec.tiers' } },
  ])('shows that %j is misspelt, which would leave the object out', async (rest) => {
    expect(await warningsAbout(rest)).toEqual(['katalog.warned: Write spec.tier.']);
  });

  test('allows its own fields, those of other kinds, and those that the Katalog sets', async () => {
    const when = (field) => ({ when: [{ field }] });
    expect(await warningsAbout(when('spec.tier'))).toEqual([]);
    expect(await warningsAbout(when('spec.database'))).toEqual([]);
    expect(await warningsAbout(when('spec.tiers'), { normalize: { spec: { tiers: 'a' } } })).toEqual([]);
    const mutation = { rules: [{ field: 'spec.tiers', default: 'a' }] };
    expect(await warningsAbout(when('spec.tiers'), { mutation })).toEqual([]);
  });

  test('gives defaults, and is emitted unless it is a crdFile', async () => {
    const byFile = await check(site({ tier: 'a' }), { apiTypes: undefined, crdFile: 'crd.yaml' });
    expect([shown(byFile).size, byFile.kinds]).toEqual(['2', ['ConfigMap']]);
    const byKind = await check(site({ tier: 'a' }));
    expect([shown(byKind).size, byKind.kinds]).toEqual(['2', ['ConfigMap', 'CustomResourceDefinition']]);
  });

  test('refuses a resource that does not fit, with every reason', async () => {
    const result = await check(site({ size: 'big', teir: 'a' }));
    expect(result.findings.map(({ rule, field }) => `${rule} ${field}`).sort()).toEqual(
      ['size', 'teir', 'tier'].map((key) => `input.invalid spec.${key}`),
    );
    expect(messagesOf(result)).toContain('Did you mean tier?');
  });

  test('does not miss a field that a mutation fills in', async () => {
    expect((await check(site(), { mutation: { rules: [{ field: 'spec.tier', default: 'a' }] } })).errors).toEqual([]);
  });

  test("can make the resource cluster-scoped, whose objects go to the app's namespace", async () => {
    const result = await check(
      site({ tier: 'a' }, { namespace: 'ignored' }),
      {},
      { ...crd, spec: { ...crd.spec, scope: 'Cluster' } },
    );
    expect([shown(result).where, result.object('ConfigMap').metadata.namespace]).toEqual(['', 'shop']);
  });
});

describe('which Katalog expands a resource', () => {
  const saying = (who, entry, root) => katalog(onCreate(showing({ who }), entry), root);
  const underPlatform = (policy, app) =>
    repo({ '../policy/all.yaml': [config({}), ...policy], 'app/all.yaml': app }).check({ policy: '../policy' });

  test("an app cannot replace the platform's Katalog, its Motif or its CRD", async () => {
    const base = (who) => motif('base', { resources: showing({ who, size: '{{ .spec.size }}' }) });
    const crd = crdWith(map({ size: { type: 'string', default: 'huge' } }), { kind: 'Site' });
    const result = await underPlatform(
      [katalog({ imports: [{ motif: 'base' }] }), base('platform')],
      [saying('app'), base('app'), crd, site()],
    );
    expect([shown(result), result.warnings]).toEqual([{ who: 'platform', size: '' }, ['policy.ignored']]);
  });

  test("a fault in the platform's is an error of policy", async () => {
    await expect(underPlatform([katalog(onCreate({ typo: [] }))], [site()])).rejects.toThrow(PolicyError);
  });

  test('selectors and scopes choose among several, and two that fit are an error', async () => {
    const scoped = saying(
      'scoped',
      {},
      { metadata: { name: 'other', annotations: { 'presync.dev/for-namespaces': 'team-*' } } },
    );
    const policy = [scoped, saying('labelled', { labelSelector: { by: 'label' } })];
    const labels = { by: 'label' };
    expect(shown(await checkApp(site({}, { namespace: 'team-a' }), policy))).toEqual({ who: 'scoped' });
    expect(shown(await checkApp(site({}, { labels }), policy))).toEqual({ who: 'labelled' });
    expect(shown(await checkApp(site({}, { labels, namespace: 'team-a' }), policy))).toBe('katalog.invalid');
  });

  test.each([{ enabled: false }, { namespace: 'other' }, { fieldSelector: { 'metadata.name': 'other' } }])(
    '%j lets the resource pass through',
    async (entry) => {
      expect((await checkApp(site(), saying('a', entry))).kinds).toEqual(['Site']);
    },
  );

  test.each([{ apiVersion: 'example.com/v2' }, { kind: 'Sites' }, { apiVersion: 'exmple.com/v1' }])(
    '%j is a near miss',
    async (typo) => {
      expect((await checkApp({ ...site(), ...typo }, saying('a'))).errors).toEqual(['input.invalid']);
    },
  );

  test("a built-in kind is emitted as well, and is no near miss of a custom kind's namesake", async () => {
    const watching = saying('{{ .data.greeting }}', { apiTypes: { kind: 'ConfigMap' }, labelSelector: { copy: 'me' } });
    const result = await checkApp([configMap('a', { labels: { copy: 'me' } }), configMap('b')], watching);
    expect([namesOf(result), shown(result)]).toEqual([['a', 'b', 'shown'], { who: 'hello' }]);
    expect(
      (await checkApp(configMap('a'), saying('a', { apiTypes: { ...apiTypes, kind: 'ConfigMap' } }))).findings,
    ).toEqual([]);
  });

  test("presync's own kinds cannot be claimed", async () => {
    const claiming = saying('a', { apiTypes: { group: 'gap.io', version: 'v1', kind: 'Application' } });
    expect((await checkApp([claiming, configMap('a')])).errors).toEqual(['katalog.invalid']);
  });
});
