import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { LIST_DEFAULTS } from '../src/cli/editor-schema/descriptions/katalog-lists.ts';
import { EDITABLE_KINDS, editorSchemaOf } from '../src/cli/editor-schema/index.ts';
import { expandSite, katalog, onCreate, showing, site, web } from './katalog/support.ts';
import { crdWith, map } from './support/crd.ts';
import { application } from './support/objects.ts';
import { plugin, projectRoot, repo } from './support/repo.ts';

const schemaOf = (name) => editorSchemaOf(EDITABLE_KINDS.find(({ kind }) => kind === name));

function compile(schema) {
  const type = z.fromJSONSchema(schema);
  return (value) => type.safeParse(value).error?.issues ?? [];
}

test('every kind has a draft 7 schema, which accepts the examples', () => {
  const validators = new Map();
  for (const type of EDITABLE_KINDS) validators.set(`${type.group}/${type.kind}`, compile(editorSchemaOf(type)));
  const folder = join(projectRoot, 'examples');
  const checked = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.yaml'))
    .flatMap((file) =>
      parseAllDocuments(readFileSync(join(folder, file), 'utf8'), { merge: true, logLevel: 'error' }).map((it) => [
        file,
        it.toJS(),
      ]),
    )
    .filter(([, value]) => !JSON.stringify(value).includes('${'))
    .flatMap(([file, value]) => {
      const validate = validators.get(`${value?.apiVersion?.split('/')[0]}/${value?.kind}`);
      return validate ? [{ file, errors: validate(value) }] : [];
    });
  expect(checked.length).toBeGreaterThan(5);
  expect(checked.filter(({ errors }) => errors.length > 0)).toEqual([]);
});

test("an editor's schema refuses mistakes, but not text that is read as typed", () => {
  const validate = compile(JSON.parse(plugin(['schema', 'application']).stdout));
  expect(validate(application({ env: [{ name: 'A', value: 1.1 }], args: [true] }, { labels: { version: 2 } }))).toEqual(
    [],
  );
  expect(validate(application({ prot: 80 }))).toHaveLength(1);
  expect(validate(application({ port: 70_000 }))).toHaveLength(1);
  expect(validate({ ...application(), apiVersion: 'gap.io/v2' })).toHaveLength(1);
  expect(plugin(['schema', 'Pod'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Application, ') });
});

test("every field of an Application's spec is described, and has its default", () => {
  const { properties } = schemaOf('Application').properties.spec;
  expect(Object.keys(properties).filter((name) => !properties[name].description)).toEqual([]);
  expect(properties.autoscaling.properties.minReplicas.default).toBe(2);
  expect(properties.resources.properties.limits.default).toEqual({ cpu: '200m', memory: '256Mi' });
});

test("a Katalog's schema takes a template for a list, but no other text", () => {
  const validate = compile(schemaOf('Katalog'));
  const withArgs = (args) => validate(katalog(onCreate({ deployments: [{ ...web, args }] }))).length;
  expect([['a'], '{{ .spec.args }}', 'a'].map(withArgs)).toEqual([0, 0, 1]);
});

test("the defaults that a Katalog's schema shows are those that are rendered", async () => {
  const claim = { storageSize: '1Gi' };
  const least = {
    deployments: { image: web.image },
    replicaSets: { image: web.image },
    statefulSets: { image: web.image, volumeClaimTemplates: [claim] },
    jobs: { image: web.image },
    cronJobs: { image: web.image, schedule: '@daily' },
    services: { port: 80 },
    ingresses: { serviceName: 'blog-svc', servicePort: 80 },
    secrets: { data: { a: 'b' } },
    hpa: {},
    persistentVolumeClaims: { name: 'a', storage: '1Gi' },
    persistentVolumes: { name: 'a', capacity: '1Gi', hostPath: '/a' },
  };
  const stated = ([list, { volumeClaimTemplates: ofClaim, ...defaults }]) => [
    list,
    [{ ...least[list], ...defaults, ...(ofClaim && { volumeClaimTemplates: [{ ...claim, ...ofClaim }] }) }],
  ];
  const bare = await expandSite(Object.fromEntries(Object.entries(least).map(([list, entry]) => [list, [entry]])));
  expect(bare.objects).toHaveLength(Object.keys(LIST_DEFAULTS).length);
  expect((await expandSite(Object.fromEntries(Object.entries(LIST_DEFAULTS).map(stated)))).objects).toEqual(
    bare.objects,
  );
});

describe('a kind that a Katalog expands', () => {
  const mutation = { rules: [{ field: 'spec.replicas', default: 2, valueType: 'int' }] };
  const printed = (...policy) => JSON.parse(repo({ '.presync/all.yaml': policy }).plugin(['schema', 'site']).stdout);

  test('has the schema of its CRD, in which what a rule fills in is not required', () => {
    const properties = {
      image: { type: 'string', description: 'The image.' },
      replicas: { type: 'integer', minimum: 0, exclusiveMinimum: true },
      port: { 'x-kubernetes-int-or-string': true },
      extra: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    };
    const crd = crdWith(map(properties, { required: ['image', 'replicas'] }), { kind: 'Site' });
    const schema = printed(crd, katalog(onCreate(showing({}), { mutation })));
    expect(schema.properties.spec.properties).toMatchObject({ image: properties.image, replicas: { default: 2 } });
    const validate = compile(schema);
    expect(validate(site({ image: 'a', port: 'http', extra: { any: 1 } }))).toEqual([]);
    for (const spec of [{}, { image: 'a', imgae: 'a' }, { image: 'a', replicas: 0 }, { image: 'a', port: true }])
      expect(validate(site(spec)), JSON.stringify(spec)).toHaveLength(1);
  });

  test('whose CRD is missing says so', () => {
    const result = repo({ '.presync/k.yaml': katalog({ crdFile: 'crd.yaml' }) }).plugin(['schema', 'Site']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('there is no file .presync/crd.yaml') });
  });

  test('without a CRD has the fields that the Katalog reads', () => {
    const lists = showing({ a: '{{ .spec.db.name }}' }, { when: [{ field: 'spec.public' }] });
    expect(printed(katalog(onCreate(lists, { mutation }))).properties.spec).toEqual({
      properties: { db: { properties: { name: {} } }, public: {}, replicas: { default: 2 } },
    });
  });
});
