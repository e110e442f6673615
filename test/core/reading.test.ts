import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { application, configMap, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const thing = (spec) => `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: x}\nspec: ${spec}\n`;
const CONFIG_MAP =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  word: blåbær\n  text: |\n    one\n    two\n';

describe('scalars', () => {
  test.each([
    ['yes', true],
    ['Off', false],
    ['yEs', 'yEs'],
    ['0644', 420],
    ['0o17', 15],
    ['0X1F', 31],
    ['0b11', 3],
    ['089', 89],
    ['-0', 0],
    ['1_000', 1000],
    ['1e3', 1000],
    ['1e999', '1e999'],
    ['1.10', 1.1],
    ['12:30', '12:30'],
    ['2026-01-02', '2026-01-02'],
    ['9007199254740993', 9007199254740993n],
    ['~', null],
    ['"yes"', 'yes'],
    ['!!str 5', '5'],
    ['!!int "5"', 5],
    ['!!binary aGk=', 'hi'],
  ])('%s is read as kubectl reads it', async (text, value) => {
    expect((await checkApp(thing(`\n  v: ${text}`))).object('Thing').spec.v).toBe(value);
  });

  test('keys and string fields keep their text, through aliases too', async () => {
    const pod =
      '{metadata: {labels: {on: &v 1.10}}, spec: {size: *v, containers: [{args: [010, no], env: [{name: A, value: *v}]}]}}';
    expect((await checkApp(thing(pod))).object('Thing').spec).toEqual({
      metadata: { labels: { on: '1.10' } },
      spec: { size: 1.1, containers: [{ args: ['010', 'no'], env: [{ name: 'A', value: '1.10' }] }] },
    });
  });

  test("a custom resource's own args and data keep their types", async () => {
    expect((await checkApp(thing('{args: [1], data: {a: true}}'))).object('Thing').spec).toEqual({
      args: [1],
      data: { a: true },
    });
  });

  test.each(['.inf', '.NaN', '"a\\u0085b"', '"\\ud800"'])(
    '%s, which a host would refuse or change, is an error',
    async (text) => {
      expect((await checkApp(thing(`{v: ${text}}`))).finding('input.invalid')).toMatchObject({
        field: 'spec.v',
        source: { line: 4 },
      });
    },
  );

  test('a quoted "<<" key, which Flux would drop, is an error', async () => {
    expect((await checkApp(thing('{"<<": 1}'))).errors).toEqual(['input.invalid']);
  });

  test('a quoted string or a flow collection may continue at any indentation', async () => {
    const result = await checkApp(thing('\n  a: [\n  1,\n]\n  b: "x\ny"\n  c: .inf'));
    expect(result.finding('input.invalid').source).toMatchObject({ line: 10, column: 6 });
    expect((await checkApp(thing('\n  a: [\n  1,\n]\n  b: "x\ny"'))).object('Thing').spec).toEqual({
      a: [1],
      b: 'x y',
    });
  });

  test('own keys win over merged ones, and earlier maps over later ones', async () => {
    const result = await checkApp(thing('{a: &a {x: 1, z: 1}, b: &b {x: 2, w: 2}, c: {z: 3, <<: [*a, *b]}}'));
    expect(result.object('Thing').spec.c).toEqual({ x: 1, z: 3, w: 2 });
  });

  test('__proto__ is a key like any other', async () => {
    expect((await checkApp(thing('{__proto__: {polluted: 1}}'))).yaml).toContain('"__proto__":\n    polluted: 1');
    expect({}.polluted).toBeUndefined();
  });
});

describe('encodings', () => {
  test.each([
    ['a BOM', `\ufeff${CONFIG_MAP}`],
    ['CRLF', CONFIG_MAP.replaceAll('\n', '\r\n')],
    ['CR', CONFIG_MAP.replaceAll('\n', '\r')],
    ['UTF-16LE', Buffer.from(`\ufeff${CONFIG_MAP}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${CONFIG_MAP}`, 'utf16le').swap16()],
  ])('%s gives the same object', async (_, content) => {
    expect((await checkApp(content)).object('ConfigMap').data).toEqual({ word: 'blåbær', text: 'one\ntwo\n' });
  });

  test('Latin-1 and UTF-16 without a BOM are named, not guessed', async () => {
    const latin = (await checkApp(Buffer.from(CONFIG_MAP, 'latin1'))).finding('input.syntax');
    expect(latin).toMatchObject({ message: expect.stringContaining('UTF-8'), source: { line: 6 } });
    expect((await checkApp(Buffer.from(CONFIG_MAP, 'utf16le'))).finding('input.syntax').message).toContain('UTF-16');
  });
});

describe('syntax', () => {
  test.each([
    ['a repeated key', `${CONFIG_MAP}kind: Secret\n`, 10, /"kind" is repeated/],
    ['a no-break space', 'a:\u00a01\nb: 2\n', 1, /U\+00A0/],
    ['a Markdown fence', '```yaml\na: 1\n```\n', 1, /Markdown/],
    ['an unquoted !', thing('!word'), 4, /quotes/],
    ['a placeholder in a flow map', thing('{name: ${n}}'), 4, /block style/],
    ['a tab', 'a:\n\tb: 1\n', 2, /spaces/],
    ['a merge conflict', `${CONFIG_MAP}<<<<<<< HEAD\na: 1\n=======\n`, 10, /merge conflict/],
    ['a template', thing('{{ .Values.x }}'), 4, /Helm/],
    ['an alias without an anchor', thing('*nothing'), 4, /anchor/],
    ['an alias inside its own anchor', thing('&a [*a]'), 4, /anchor/],
  ])('%s is placed and explained', async (_, text, line, words) => {
    const finding = (await checkApp(text)).finding('input.syntax');
    expect(finding.source).toMatchObject({ file: 'app/all.yaml', line });
    expect(`${finding.message} ${finding.remedy}`).toMatch(words);
  });

  test('a broken document hides no other finding', async () => {
    const result = await repo({ 'app/a.yaml': 'a: [', 'app/b.yaml': application({ port: 8081 }) }).check();
    expect(result.errors).toEqual(['application.reserved-port', 'input.syntax']);
  });

  test.each([
    ['a URL with a password', application({ databse: 'postgres://app:hunter2@db' })],
    ['a data file', 'database: hunter2\n'],
    ['an env entry written as text', application({ env: ['DATABASE=hunter2'] })],
    ['a misspelt env value', application({ env: [{ name: 'DATABASE', vaule: 'hunter2' }] })],
    [
      "a plain pod's env entry",
      deployment('a', { container: { env: ['DATABASE=hunter2', { name: 'A', vaule: 'hunter2' }] } }),
    ],
    ["a Secret's run-together key", 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a:hunter2}\n'],
  ])('%s is not shown', async (_, content) => {
    const { findings } = await checkApp(content);
    expect(findings).not.toEqual([]);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });

  test("nothing of a Secret's text reaches a finding", async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n';
    for (const rest of [
      '  a: "hunter2\\q"\n',
      '  a: *hunter2\n',
      '  a: hunter2\n  a: hunter2\n',
      '  a: [hunter2]\n',
      '  a: |hunter2\n',
    ]) {
      const { findings, ok } = await checkApp(secret + rest);
      expect(ok).toBe(false);
      expect(JSON.stringify(findings)).not.toContain('hunter2');
    }
  });
});

describe('documents', () => {
  test('arrays and Lists are opened, and a finding keeps its line', async () => {
    const list = [configMap('a'), { apiVersion: 'v1', kind: 'List', items: [configMap('b'), { kind: 'ConfigMap' }] }];
    const text = JSON.stringify(list, null, 1);
    const result = await repo({ 'app/list.json': text }).check();
    expect(result.kinds).toEqual(['ConfigMap', 'ConfigMap']);
    expect(text.split('\n')[result.finding('input.invalid').source.line]).toBe('    "kind": "ConfigMap"');
  });

  test('data is skipped with an info, and half an object is an error', async () => {
    const result = await repo({ 'app/a.yaml': configMap('a'), 'app/values.json': '[{"replicas": 2}, 3]' }).check();
    expect(result).toMatchObject({ errors: [], infos: ['input.skipped'] });
    expect((await checkApp(CONFIG_MAP)).infos).toEqual([]);
    expect((await checkApp(CONFIG_MAP.replace('kind', 'Kind'))).finding('input.invalid').remedy).toBe(
      'Write it as kind.',
    );
    expect((await checkApp('apiVersion: v1\nkind: ConfigMap\nmetadata: {}\n')).errors).toEqual(['input.invalid']);
  });

  test.each([
    ['version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 123\n', 'Git LFS pointer'],
    ['../base/deployment.yaml', 'only a path'],
    ['$ANSIBLE_VAULT;1.1;AES256\n6162\n6364\n', 'Ansible'],
    ['apiVersion:v1\nkind:ConfigMap\n', 'one string'],
    ['apiVersion:\u00a0v1\nkind:\u00a0ConfigMap\n', 'one string'],
    [JSON.stringify(JSON.stringify(configMap('b'))), 'one string'],
    [JSON.stringify([CONFIG_MAP]), 'one string'],
  ])('%j stands in for manifests, so it is not data', async (text, words) => {
    const { findings } = await repo({ 'app/a.yaml': configMap('a'), 'app/b.yaml': text }).check();
    expect(findings).toMatchObject([
      { severity: 'error', message: expect.stringContaining(words), source: { file: 'app/b.yaml' } },
    ]);
  });

  test('render says what it left out', () => {
    const notes = { 'app/a.yaml': configMap('a'), 'app/b.yaml': 'Notes on the apiVersion of a.yaml' };
    expect(repo(notes).plugin(['render', 'app'])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/b\.yaml\n.*input\.skipped/),
    });
  });

  test('a named kind that ends in List is an object, and our own group has no unknown kinds', async () => {
    expect((await checkApp(object('example.com/v1', 'AllowList', 'l', { spec: {}, items: null }))).kinds).toEqual([
      'AllowList',
    ]);
    expect((await checkApp(object('presync.dev/v1', 'Waiver', 'w'))).errors).toEqual(['input.invalid']);
    expect((await checkApp(object('presync.dev/v1', 'Snapshot', 's'))).errors).toEqual(['input.invalid']);
  });

  test('items that a host would apply unchecked are refused', async () => {
    const smuggler = object('example.com/v1', 'Box', 'b', { items: [deployment('hidden')] });
    expect((await checkApp(smuggler)).finding('input.invalid').field).toBe('items');
  });

  test.each([
    ['gap.io/v1beta1', 'Application'],
    ['gap.io/v1', 'Aplication'],
    ['gap.io/v1', 'application'],
    ['gap.io/v1', 'Aplicaiton'],
    ['gap.io/v1', 'App'],
    ['dorgu.io/v1', 'Persona'],
    ['orkestra.konductor.io/v1Alpha', 'Katalog'],
    ['gaps.io/v1', 'Application'],
    ['v1', 'Application'],
    ['dorgu.dorgu.io/v1', 'ApplicationPersona'],
    ['presync.dev/v2', 'Config'],
  ])('%s %s is a near miss', async (apiVersion, kind) => {
    const result = await checkApp({ ...application(), apiVersion, kind });
    expect(result.finding('input.invalid').message).toContain('Did you mean');
  });

  test.each(['argoproj.io/v1alpha1', 'app.k8s.io/v1beta1'])(
    'an Application of %s passes through',
    async (apiVersion) => {
      expect(await checkApp({ ...application(), apiVersion })).toMatchObject({ errors: [], kinds: ['Application'] });
    },
  );

  test('only namespaced objects get the destination', async () => {
    const bare = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: 'x' }, ...rest });
    const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } };
    const spec = {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Zone', plural: 'zones' },
      versions: [version],
    };
    const crd = bare('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec });
    const { objects } = await checkApp([
      bare('v1', 'Namespace'),
      bare('v1', 'ConfigMap'),
      bare('example.com/v1', 'Zone'),
      bare('example.com/v1', 'Site'),
      crd,
    ]);
    expect(objects.filter(({ metadata }) => metadata.namespace === 'shop').map(({ kind }) => kind)).toEqual([
      'ConfigMap',
      'Site',
    ]);
  });

  test('a SOPS object is written as it was read', async () => {
    const text =
      'kind: Secret\napiVersion: v1\nmetadata:\n  name: s\nstringData:\n  z: "ENC[z]"\n  a: "ENC[a]"\nsops:\n  mac: "ENC[m]"\n';
    expect(await checkApp(text, undefined, { variables: { values: { a: 'b' } } })).toMatchObject({
      errors: [],
      yaml: `---\n${text}`,
    });
  });
});

describe('folders', () => {
  const names = ({ objects }) => objects.map(({ metadata }) => metadata.name);

  test('are read at every depth and in any letter case, less dot-files and ignored files', async () => {
    const result = await repo({
      '.presyncignore': '*.draft.yaml\nvendor/\n',
      'app/a.YML': configMap('a'),
      'app/deep/er/b.json': JSON.stringify(configMap('b')),
      'app/deep/.presyncignore': '!keep.draft.yaml\n',
      'app/deep/keep.draft.yaml': configMap('c'),
      'app/x.draft.yaml': '[',
      'app/vendor/x.yaml': '[',
      'app/.argocd-source.yaml': '[',
      'app/notes.txt': '[',
    }).check();
    expect([result.errors, names(result)]).toEqual([[], ['a', 'b', 'c']]);
  });

  test('overlapping paths read a file once', async () => {
    const result = await repo({ 'app/a.yaml': configMap('a') }).check({ paths: ['app', 'app/a.yaml', './app/'] });
    expect([result.errors, names(result)]).toEqual([[], ['a']]);
  });

  test('a link is followed inside the root', async () => {
    const files = repo({ 'app/a.yaml': configMap('a'), 'shared/b.yaml': configMap('b') });
    symlinkSync('../shared', files.path('app/shared'));
    expect(names(await files.check())).toEqual(['a', 'b']);
  });

  test.each([
    ['out of the root', '../../outside.yaml', 'link.yaml', 'input.outside-root'],
    ['to nothing', 'gone', 'link', 'input.invalid'],
    ['to nothing, with a dot in its name,', '../releases/v1.2', 'v1.2', 'input.invalid'],
    ['to a folder out of the root', '../..', 'example.com', 'input.outside-root'],
    ['to itself', 'link.yaml', 'link.yaml', 'input.invalid'],
    ['to its own folder', '..', 'link', 'input.invalid'],
  ])('a link %s fails the render until it is gone', async (_, target, name, rule) => {
    const files = repo({ 'app/a.yaml': configMap('a'), '../outside.yaml': configMap('outside') });
    symlinkSync(target, files.path(`app/${name}`));
    const result = await files.check();
    expect([result.errors, names(result)]).toEqual([[rule], ['a']]);
    rmSync(files.path(`app/${name}`));
    expect((await files.check()).errors).toEqual([]);
  });
});

test('a broken link that cannot have been a folder is passed over', async () => {
  const files = repo({ 'app/a.yaml': configMap('a') });
  symlinkSync('gone', files.path('app/README.md'));
  expect((await files.check()).errors).toEqual([]);
});

test('a merge key may have the tag that yq writes', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: &x {a: b}}\ndata:\n  !!merge <<: *x\n';
  expect((await checkApp(text)).object('ConfigMap').data).toEqual({ a: 'b' });
});

test('a line that is indented too little keeps its own columns and text', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {a: b,\nc: -d-}\n';
  expect((await checkApp(text)).finding('output.schema').source).toMatchObject({
    line: 6,
    column: 4,
    excerpt: 'c: -d-}',
  });
});

test('a folder more than 100 deep is refused, unless it is ignored', async () => {
  const files = repo({ 'app/a.yaml': configMap('a'), [`app/${'a/'.repeat(99)}b.yaml`]: configMap('b') });
  expect((await files.check()).kinds).toEqual(['ConfigMap', 'ConfigMap']);
  files.write({ [`app/${'a/'.repeat(100)}c.yaml`]: configMap('c') });
  expect((await files.check()).errors).toEqual(['input.limit']);
  files.write({ '.presyncignore': 'app/a/' });
  expect((await files.check()).errors).toEqual([]);
});

test('patterns that would backtrack for long are refused', async () => {
  const patterns = Array.from({ length: 1000 }, (_, index) => `**/a/**/a/**/a/**/a/**/${index}`).join('\n');
  const files = repo({ '.presyncignore': patterns, [`${'a/'.repeat(90)}a.yaml`]: configMap('a') });
  const { findings } = await files.check({ paths: ['a/'.repeat(90)] });
  expect(findings).toMatchObject([{ rule: 'input.limit', source: { file: '.presyncignore' } }]);
});

describe('output', () => {
  test('an object needs a name in Flux and in a folder', async () => {
    const hook = { ...configMap('a'), metadata: { generateName: 'hook-' } };
    for (const options of [{ host: FLUX }, { toFolder: true }])
      expect((await checkApp(hook, undefined, options)).errors).toEqual(['output.no-name']);
  });

  test('an encrypted object should name its namespace, unless Argo CD applies it', async () => {
    const warnings = async (namespace, host) => {
      const secret = object('v1', 'Secret', 'db', { metadata: { namespace }, sops: { mac: 'ENC[m]' } });
      return (await checkApp(secret, undefined, { host })).warnings;
    };
    expect(await warnings(undefined, FLUX)).toEqual(['output.no-namespace']);
    expect([await warnings('shop', FLUX), await warnings(undefined, ARGO_CD)]).toEqual([[], []]);
  });

  test('an empty app fails unless that is allowed, and only for want of another error', async () => {
    expect((await checkApp('# nothing\n')).errors).toEqual(['output.empty']);
    expect((await checkApp('# nothing\n', undefined, { allowEmpty: true })).errors).toEqual([]);
    expect((await checkApp('a: [')).errors).toEqual(['input.syntax']);
  });

  test('a duplicate names both places, across versions and default namespaces', async () => {
    const again = { ...configMap('a'), metadata: { name: 'a' } };
    const finding = (await repo({ 'app/a.yaml': configMap('a'), 'app/b.yaml': again }).check()).finding(
      'output.duplicate',
    );
    expect([finding.source.file, finding.related.file]).toEqual(['app/b.yaml', 'app/a.yaml']);
    expect((await checkApp([configMap('a'), configMap('a', { namespace: 'other' })])).errors).toEqual([]);
  });

  test('hooks that share a generateName are no duplicates', async () => {
    const hook = { ...configMap('a'), metadata: { generateName: 'hook-' } };
    expect(await checkApp([hook, hook])).toMatchObject({ errors: [], kinds: ['ConfigMap', 'ConfigMap'] });
  });

  test('the order of files and keys does not change the bytes', async () => {
    const reversed = (value) => Object.fromEntries(Object.entries(value).reverse());
    const objects = [configMap('b'), deployment('a'), configMap('a')];
    expect((await checkApp(objects.toReversed().map(reversed))).yaml).toBe((await checkApp(objects)).yaml);
  });
});
