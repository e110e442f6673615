import { describe, expect, test } from 'vitest';
import { crdWith } from '../support/crd.ts';
import { configMap } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';
import { apiTypes, katalog, komposer, messagesOf, motif, onCreate, showing, site, web } from './support.ts';

const from = (origin) => onCreate(showing({ from: origin }));
const sites = katalog(from('katalog'));
const byName = { registry: [{ url: 'registry.example.com/katalogs/sites@v1', oci: true }] };
const shown = (result) => result.errors[0] ?? result.object('ConfigMap', 'shown').data.from;

describe('a Komposer', () => {
  test("reads a file elsewhere in the root, and that file's own imports from its folder", async () => {
    const result = await repo({
      'lib/sites.yaml': katalog({ imports: [{ motif: './motifs/base.yaml' }] }),
      'lib/motifs/base.yaml': motif('base', { resources: showing({ from: 'motif' }) }),
      'app/all.yaml': [komposer({ files: ['../lib/sites.yaml'] }, { site: { workers: 4 } }), site()],
    }).check();
    expect([result.findings, result.kinds, shown(result)]).toEqual([[], ['ConfigMap'], 'motif']);
  });

  test.each([
    ['a path', { files: ['./sites.yaml'] }],
    ['a registry reference', byName],
    ["a registry's list", { registry: [{ url: 'https://git.example.com/registry', katalog: { sites: {} } }] }],
  ])('takes the place of a Katalog beside it that it names by %s', async (_, imports) => {
    const result = await repo({
      '.presync/sites.yaml': sites,
      '.presync/komposer.yaml': komposer(imports, { site: from('komposer') }),
      'app/site.yaml': site(),
    }).check();
    expect([result.findings, shown(result)]).toEqual([[], 'komposer']);
  });

  test('keeps the settings that it does not override, and can add or disable an entry', async () => {
    const rules = { validation: { rules: [{ field: 'spec.owner', exists: true }] } };
    const check = (crds, resource = site()) => checkApp(resource, [sites, komposer(byName, crds)]);
    expect((await check({ site: rules })).errors).toEqual(['katalog.denied']);
    expect(shown(await check({ site: rules }, site({ owner: 'me' })))).toBe('katalog');
    expect((await check({ site: { enabled: false } })).kinds).toEqual(['Site']);
    const page = { apiTypes: { ...apiTypes, kind: 'Blog' }, ...from('own') };
    expect(shown(await check({ page }, { ...site(), kind: 'Blog' }))).toBe('own');
  });

  test("keeps the Katalog's crdFile when it restates the kind", async () => {
    const spec = { type: 'object', properties: { from: { type: 'string', default: 'crd' } } };
    const result = await repo({
      'lib/crd.yaml': crdWith(spec, { kind: 'Site' }),
      'lib/sites.yaml': katalog({ ...from('{{ .spec.from }}'), crdFile: './crd.yaml' }),
      'app/all.yaml': [komposer({ files: ['../lib/sites.yaml'] }, { site: { apiTypes } }), site()],
    }).check();
    expect(shown(result)).toBe('crd');
  });

  test("adds its forbidden namespaces to the Katalog's", async () => {
    const policy = [
      katalog({ ...from('katalog'), restrictedNamespaces: ['a'] }),
      komposer(byName, { site: { restrictedNamespaces: ['b'] } }),
    ];
    const results = await Promise.all(['a', 'b', 'c'].map((namespace) => checkApp(site({}, { namespace }), policy)));
    expect(results.map(shown)).toEqual(['katalog.denied', 'katalog.denied', 'katalog']);
  });

  test("in an app cannot override or disable the platform's Katalog", async () => {
    const check = (entry) =>
      repo({ '../platform/sites.yaml': sites, 'app/all.yaml': [komposer(byName, { site: entry }), site()] }).check({
        policy: '../platform',
      });
    const overriding = await check(from('komposer'));
    expect([overriding.findings.map(({ rule }) => rule), shown(overriding)]).toEqual([['policy.ignored'], 'katalog']);
    expect(shown(await check({ enabled: false }))).toBe('katalog');
  });

  test.each([
    [{ files: ['./missing.yaml'] }, 'katalog.import', 'there is no file'],
    [{ files: ['../../outside.yaml'] }, 'input.outside-root', 'outside'],
    [{ files: ['https://example.com/sites.yaml'] }, 'katalog.import', 'https://example.com/sites.yaml'],
    [{ files: ['$KATALOG'] }, 'katalog.import', 'environment variable'],
    [{ files: ['./komposer.yaml'] }, 'katalog.import', 'holds no Katalog'],
    [{ files: ['../lib/sites.yaml', '../lib/twin.yaml'] }, 'katalog.import', 'Both "sites" and "twin"'],
    [byName, 'katalog.import', 'no Katalog named "sites"'],
    [{ registry: [{ url: 'sites', useKomposer: true }] }, 'katalog.import', 'takes only Katalogs'],
    [{ helm: [{ chart: 'sites' }] }, 'input.unsupported', 'Helm chart'],
  ])('with the imports %j fails', async (imports, rule, reason) => {
    const result = await repo({
      '../outside.yaml': sites,
      'lib/sites.yaml': sites,
      'lib/twin.yaml': { ...sites, metadata: { name: 'twin' } },
      'app/komposer.yaml': komposer(imports, { site: { workers: 2 } }),
      'app/site.yaml': site(),
    }).check();
    expect(result.errors).toEqual([rule]);
    expect(messagesOf(result)).toContain(reason);
  });

  test('with an override of no entry names the one that was meant', async () => {
    const result = await checkApp(site(), [sites, komposer(byName, { sites: { workers: 2 } })]);
    expect(result.finding('katalog.invalid')).toMatchObject({ field: 'spec.crds.sites', remedy: 'Write site.' });
  });
});

describe("Inrun's kinds", () => {
  const renamed = (document, kind) => ({ ...document, apiVersion: 'inrun.dev/v1', kind });
  const module = renamed(motif('base', { resources: { deployments: [web] } }), 'Module');
  const entry = { operatorBox: { reconcile: { imports: [{ module: 'base' }] } } };

  test.each(['Catalog', 'Blueprint'])("in policy a %s expands, with that operator's selector", async (kind) => {
    const stack = renamed(komposer(byName, {}), 'Stack');
    const result = await checkApp(site(), [module, renamed(katalog(entry), kind), stack]);
    expect(result.findings).toEqual([]);
    expect(result.object('Deployment').spec.selector.matchLabels).toEqual({ 'inrun-owner': 'blog' });
  });

  test('in an app they pass through with their resources', async () => {
    const result = await checkApp([module, renamed(katalog(entry), 'Catalog'), site(), configMap('c')]);
    expect([result.errors, result.kinds]).toEqual([[], ['Catalog', 'ConfigMap', 'Module', 'Site']]);
    expect(result.finding('katalog.not-expanded').remedy).toContain('.presync/');
  });
});
