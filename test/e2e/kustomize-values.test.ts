import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { configMap, object } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const JSON_PATCH = { target: { name: '.*' }, patch: '- {op: add, path: /metadata/finalizers, value: [example.com/a]}' };
const MERGE_PATCH = { target: { name: '.*' }, patch: 'kind: Any\nmetadata: {name: any, finalizers: [example.com/a]}' };
const build = (kustomization, files) => repo({ 'app/kustomization.yaml': kustomization, ...files }).check();

describe('a value that goes through kustomize', () => {
  const SCALARS = [
    ...['89014103211118510720', '9007199254740993', '-9223372036854775809', '0.12345678901234567890', '1e21', '1.10'],
    ...['2024-01-02', '2024-1-2', '2024-01-02 03:04:05', '2024-01-02t03:04:05.100+00:00', '2024-01-02T03:04:05+02:00'],
    ...['"2024-01-02T00:00:00Z"', '"a\\Lb\\n\\Pc"', 'a\u2028 b'],
  ];

  it.each([
    ['alone', []],
    ['beside a JSON patch', [JSON_PATCH]],
    ['beside a merge patch', [MERGE_PATCH]],
  ])('is what a plain folder gives, %s', async (_, patches) => {
    const texts = SCALARS.map((scalar, at) => {
      const metadata = `metadata:\n  name: v${at}\n  finalizers: [example.com/a]\n  annotations:\n    a: ${scalar}\n`;
      const map = `apiVersion: v1\nkind: ConfigMap\n${metadata}data:\n  a: ${scalar}\n`;
      return [`app/${at}.yaml`, `${map}---\napiVersion: example.com/v1\nkind: Widget\n${metadata}spec:\n- ${scalar}\n`];
    });
    const files = Object.fromEntries(texts);
    const built = await build({ resources: SCALARS.map((_, at) => `${at}.yaml`), patches }, files);
    expect(built.errors).toEqual([]);
    expect(built.yaml).toEqual((await repo(files).check()).yaml);
  });

  it('keeps the line separators of a generated file', async () => {
    const piece = fc.constantFrom('\u2028', '\u2029', '\n', ' ', "'", '|', 'a', '- ', 'word '.repeat(20).trim());
    const texts = fc.sample(fc.string({ unit: piece, maxLength: 7 }), { seed: 1, numRuns: 400 });
    const data = Object.fromEntries(texts.map((text, at) => [`f${at}`, text]));
    const files = Object.fromEntries(Object.entries(data).map(([name, text]) => [`app/${name}`, text]));
    const result = await build({ configMapGenerator: [{ name: 'g', files: Object.keys(data) }] }, files);
    expect(result.object('ConfigMap').data).toEqual(data);
  });
});

describe('an encrypted patch', () => {
  const sealed = (text) => `ENC[AES256_GCM,data:${btoa(text)},iv:aXY=,tag:dGFn,type:str]`;
  const secret = (stringData) => object('v1', 'Secret', 'db', { stringData });
  const encrypted = (keys, enc, rule = { encrypted_regex: '^(data|stringData)$' }) => ({
    ...secret(Object.fromEntries(keys.map((key) => [key, sealed(key + enc)]))),
    sops: { age: [{ recipient: 'age1example', enc }], mac: sealed(keys.join()), ...rule },
  });
  const patched = (base, patch) =>
    build({ resources: ['a.yaml'], patches: [{ path: 'b.yaml' }] }, { 'app/a.yaml': base, 'app/b.yaml': patch });

  it.each([
    ['an empty Secret', secret({}), encrypted(['password'], 'k')],
    ['every plain value', secret({ password: 'change-me', empty: '' }), encrypted(['password'], 'k')],
    ['every value of another key', encrypted(['password'], 'other'), encrypted(['password'], 'k')],
    ['a file with the same key', encrypted(['user'], 'k'), encrypted(['password'], 'k')],
    ['values outside its rule', secret({ user: 'a' }), encrypted(['password'], 'k', { encrypted_regex: '^password$' })],
  ])('may cover %s', async (_, base, patch) => {
    expect((await patched(base, patch)).errors).toEqual([]);
  });

  it.each([
    ['a plain value', secret({ user: 'orders' }), encrypted(['password'], 'k'), 'app/a.yaml'],
    ['a value of another key', encrypted(['user'], 'other'), encrypted(['password'], 'k'), 'app/a.yaml'],
    ['a plain patch', encrypted(['password'], 'k'), secret({ user: 'orders' }), 'app/b.yaml'],
  ])('is refused beside %s', async (_, base, patch, file) => {
    const { findings } = await patched(base, patch);
    expect(findings).toMatchObject([{ rule: 'input.unsupported', field: 'stringData.user', source: { file } }]);
  });

  it('is not copied into another object', async () => {
    const source = { kind: 'Secret', fieldPath: 'stringData.password' };
    const targets = [{ select: { kind: 'ConfigMap' }, fieldPaths: ['data.greeting'] }];
    const files = { 'app/a.yaml': [encrypted(['password'], 'k'), configMap('c')] };
    const { findings } = await build({ resources: ['a.yaml'], replacements: [{ source, targets }] }, files);
    expect(findings).toMatchObject([{ rule: 'input.unsupported', field: 'data.greeting' }]);
  });
});

describe('a failed build', () => {
  const PASSWORD = 'xq7-Zebra-9931';
  const HOLDERS = {
    literals: { secretGenerator: [{ name: 'db', literals: [`pw=${PASSWORD}`] }] },
    envs: { secretGenerator: [{ name: 'db', envs: ['db.env'] }] },
    files: { secretGenerator: [{ name: 'db', files: ['pw=long.txt'] }] },
    manifest: { resources: ['secret.yaml'] },
  };
  const target = { kind: 'Secret' };
  const BREAKS = {
    'a key that is no text': { patches: [{ target, patch: 'kind: Secret\nmetadata: {name: db, labels: {2024: x}}' }] },
    'a control character': { patches: [{ target, patch: 'kind: Secret\nmetadata: {name: db}\ntype: "\\x7f"' }] },
    'a lost name': { patches: [{ target, patch: '- {op: remove, path: /metadata/name}' }] },
    'a path through a value': {
      commonLabels: { a: 'b' },
      patches: [{ target, patch: '- {op: copy, from: /data/pw, path: /metadata/labels}' }],
    },
    'a split': {
      replacements: [
        {
          source: { ...target, fieldPath: 'data.pw', options: { delimiter: '!', index: 3 } },
          targets: [{ select: target }],
        },
      ],
    },
    'a repeated key': { configMapGenerator: [{ name: 'c', envs: ['db.env', 'db.env'] }] },
    'a line that is no pair': { configMapGenerator: [{ name: 'c', envs: ['bad.env'] }] },
  };

  it.each(Object.keys(BREAKS))('shows no secret after %s', async (name) => {
    const files = {
      'app/db.env': `pw=${PASSWORD}\n`,
      'app/bad.env': Buffer.from(`${PASSWORD}\xff\n`, 'latin1'),
      'app/long.txt': PASSWORD + '.'.repeat(5000),
      'app/secret.yaml': object('v1', 'Secret', 'db', { data: { pw: btoa(PASSWORD) } }),
    };
    for (const holder of Object.values(HOLDERS)) {
      const { findings } = await build({ ...holder, ...BREAKS[name] }, files);
      expect(findings[0].message).toMatch(/^kustomize failed/);
      expect(JSON.stringify(findings)).not.toMatch(new RegExp(`Zebra|${btoa(PASSWORD).slice(4, 12)}|90 101 98`));
    }
  });
});
