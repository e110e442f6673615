import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ToolError } from '../../src/report/errors.ts';
import { knownFields } from '../../src/source/kustomize/references.ts';
import { remoteTargets } from '../../src/source/kustomize/remote-url.ts';
import { repo } from '../support/repo.ts';

// With no kustomize to be found, a finding proves that the refusal came before the program.
beforeEach(() => void vi.stubEnv('PATH', ''));
afterEach(() => vi.unstubAllEnvs());

const builtIn = (kind, fields) => ({ apiVersion: 'builtin', kind, metadata: { name: 'step' }, ...fields });
const inPlace = (kind, fields) => JSON.stringify(builtIn(kind, fields));
const check = (kustomization, files = {}) => repo({ 'app/kustomization.yaml': kustomization, ...files }).check();

/** Every field from which kustomize loads something. */
const fieldsNaming = (path) => [
  { resources: [path] },
  { bases: [path] },
  { components: [path] },
  { crds: [path] },
  { configurations: [path] },
  { openapi: { path } },
  { patches: [{ path }] },
  { patchesJson6902: [{ path }] },
  { patchesStrategicMerge: [path] },
  { replacements: [{ path }] },
  { configMapGenerator: [{ name: 'a', files: [path] }] },
  { configMapGenerator: [{ name: 'a', files: [`key=${path}`] }] },
  { secretGenerator: [{ name: 'a', envs: [path] }] },
  { secretGenerator: [{ name: 'a', env: path }] },
  { generators: [path] },
  { transformers: [path] },
  { validators: [path] },
  { generators: [inPlace('SecretGenerator', { files: [path] })] },
  { transformers: [inPlace('PatchTransformer', { path })] },
  { transformers: [inPlace('PatchJson6902Transformer', { path })] },
  { transformers: [inPlace('PatchStrategicMergeTransformer', { paths: [path] })] },
  { transformers: [inPlace('ReplacementTransformer', { replacements: [{ path }] })] },
  { transformers: [inPlace('ValueAddTransformer', { targetFilePath: path })] },
  { Resources: [path] },
  { reſources: [path] },
  { patches: [{ PATH: path }] },
];

describe('a kustomization, before the program starts', () => {
  it.each(fieldsNaming('../../outside.yaml'))('cannot leave the root by %j', async (kustomization) => {
    expect((await check(kustomization, { '../outside.yaml': 'a: b' })).errors).toEqual(['input.outside-root']);
  });

  it.each(fieldsNaming('https://example.invalid/a.yaml'))('cannot fetch %j', async (kustomization) => {
    expect((await check(kustomization)).errors).toEqual(['input.unsupported']);
  });

  it.each([
    'github.com/example/repo/base?ref=v1',
    'git@example.invalid:example/repo.git',
    'ssh://git@example.invalid/repo',
    'git::https://example.invalid/repo',
    'file:///repo//base',
    'oci://example.invalid/base',
  ])('takes %s for remote', async (url) => {
    const result = await check(`namespace: shop\nresources:\n- ${url}\n`);
    expect(result.findings).toMatchObject([
      { rule: 'input.unsupported', field: 'resources[0]', source: { file: 'app/kustomization.yaml', line: 3 } },
    ]);
  });

  it("does not repeat a URL's token", async () => {
    const result = await check({ resources: ['https://me:t0ken@example.invalid/a.git?key=t0ken'] });
    expect(result.errors).toEqual(['input.unsupported']);
    expect(JSON.stringify(result.findings)).not.toContain('t0ken');
  });

  it('cannot leave the root by an absolute path or a link, from any base', async () => {
    const r = repo({
      'app/kustomization.yaml': { resources: ['../base'] },
      '../outside/kustomization.yaml': { resources: [] },
    });
    r.write({ 'base/kustomization.yml': { resources: ['link', r.path('../outside')] } });
    symlinkSync('../../outside', r.path('base/link'));
    const finding = { rule: 'input.outside-root', source: { file: 'base/kustomization.yml' } };
    expect((await r.check()).findings).toMatchObject([finding, finding]);
  });

  it.each([
    ['a chart that is not at hand', { helmCharts: [{ name: 'redis', repo: 'https://example.invalid' }] }],
    ['a chart, by the old field', { helmChartInflationGenerator: [{ chartName: 'redis' }] }],
    ['the Helm plugin', { generators: [inPlace('HelmChartInflationGenerator', { name: 'redis' })] }],
    ['a function', { transformers: ['function.yaml'] }],
    ['a function in a folder', { validators: ['listed'] }],
    ['plugins that are patched', { transformers: ['patched'] }],
  ])('refuses %s', async (_, kustomization) => {
    const result = await check(kustomization, {
      'app/function.yaml': { apiVersion: 'example.com/v1', kind: 'PatchTransformer', metadata: { name: 'run' } },
      'app/step.yaml': builtIn('HashTransformer'),
      'app/listed/kustomization.yaml': { resources: ['../function.yaml'] },
      'app/patched/kustomization.yaml': { resources: ['../step.yaml'], namePrefix: 'a' },
    });
    expect(result.errors).toEqual(['input.unsupported']);
  });

  it('reports every mistake at once, each at its line', async () => {
    const result = await check('resources:\n- gone.yaml\n- broken.yaml\n- plain\nnamePrefx: a\n', {
      'app/broken.yaml': 'a: 1\na: 2\n',
      'app/plain/a.yaml': 'a: b',
    });
    expect(
      result.findings.map(({ source, message, remedy }) => `${source.file}:${source.line} ${message} ${remedy}`),
    ).toEqual([
      expect.stringMatching(/^app\/broken.yaml:2 .*repeated/),
      expect.stringMatching(/^app\/kustomization.yaml:2 .*does not exist/),
      expect.stringMatching(/^app\/kustomization.yaml:4 .*no kustomization/),
      expect.stringMatching(/^app\/kustomization.yaml:5 .*Did you mean namePrefix/),
    ]);
  });

  it.each([
    ['an empty file', '', {}],
    ['a list', '- a.yaml', {}],
    ['two kustomizations', { resources: [] }, { 'app/Kustomization': { resources: [] } }],
  ])('reports %s', async (_, kustomization, files) => {
    expect((await check(kustomization, files)).errors).toEqual(['input.invalid']);
  });

  it('bounds aliases in a resource, and a circle of plugin folders', async () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
    const bomb = await check({ resources: ['a.yaml'] }, { 'app/a.yaml': ['a0: &a0 x', ...levels].join('\n') });
    expect(bomb.errors).toEqual(['input.limit']);
    const circle = await check({ transformers: ['steps'] }, { 'app/steps/kustomization.yaml': { resources: ['.'] } });
    expect(circle.errors).toEqual(['input.limit']);
  });

  it('gives findings or reaches the program, whatever the fields hold', async () => {
    const text = fc.constantFrom(
      '',
      '.',
      '..',
      '/',
      'a.yaml',
      'k=',
      '=',
      'a\0',
      'x'.repeat(5000),
      '[',
      '[1]',
      'a: b',
      '*a',
      '../app',
    );
    const key = fc.constantFrom('path', 'patch', 'target', 'files', 'envs', 'kind', 'items', '__proto__');
    const value = fc.jsonValue({ maxDepth: 1 });
    const field = fc.oneof(value, fc.array(fc.oneof(text, value, fc.dictionary(key, fc.oneof(text, fc.array(text))))));
    const r = repo({ 'app/a.yaml': builtIn('PatchTransformer', { path: 'a.yaml' }) });
    const survives = async (kustomization) => {
      r.write({ 'app/kustomization.yaml': kustomization });
      const outcome = await r.check().then(({ errors }) => errors[0], String);
      expect(outcome).toMatch(/^input\.|needs kustomize/);
    };
    await fc.assert(
      fc.asyncProperty(fc.dictionary(fc.constantFrom(...knownFields()), field, { maxKeys: 4 }), survives),
      { seed: 1, numRuns: 400 },
    );
  });

  it('cannot give a verdict without the program', async () => {
    await expect(check({ resources: [] })).rejects.toThrow(ToolError);
  });
});

it('refuses an env file that SOPS has encrypted, whose ciphertext would become the values', async () => {
  const sealed = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
  const files = { 'app/db.env': `PASSWORD=${sealed}\nsops_mac=${sealed}\n` };
  const { findings } = await check({ secretGenerator: [{ name: 'db', envs: ['db.env'] }] }, files);
  expect(findings).toMatchObject([{ rule: 'input.unsupported', field: 'secretGenerator[0].envs[0]' }]);
});

describe('what kustomize would lose without a word', () => {
  const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
  const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12\n`;
  const generator = (field) => ({ configMapGenerator: [{ name: 'g', [field]: ['a'] }] });

  it.each([
    ['a document after "..."', { resources: ['a'] }, `${MAP}... # end\n\n${MAP}`, 'app/a:4'],
    ['a patch after "..."', { patches: [{ path: 'a' }] }, `${MAP}...\n${MAP}`, 'app/a:4'],
    ['a kustomization after "..."', 'resources: [a]\n...\nnamePrefix: b\n', MAP, 'app/kustomization.yaml:2'],
    ['a second kustomization', 'resources: [a]\n---\nnamePrefix: b\n', MAP, 'app/kustomization.yaml:3'],
    ['a second configuration', { configurations: ['a'] }, 'images: []\n---\nimages: []\n', 'app/a:3'],
    ['U+0085 in a generated file', generator('files'), 'a\nb\u0085', 'app/a:2'],
    ['an LFS pointer as a file', generator('files'), LFS, 'app/a:'],
    ['an LFS pointer as envs', generator('envs'), LFS.replaceAll('\n', '\r\n'), 'app/a:'],
    ['an LFS pointer as a resource', { resources: ['a'] }, LFS, 'app/a:1'],
    ['a file that git-crypt has locked', generator('files'), '\0GITCRYPT\0abc', 'app/a:'],
  ])('is an error: %s', async (_, kustomization, content, place) => {
    const { findings } = await check(kustomization, { 'app/a': content });
    expect(findings.map(({ severity, source }) => `${severity} ${source.file}:${source.line ?? ''}`)).toEqual([
      `error ${place}`,
    ]);
  });

  it('does not include an end mark before a separator or at the end', async () => {
    await expect(check({ resources: ['a'] }, { 'app/a': `${MAP}...\n---\n${MAP}...\n# end\n` })).rejects.toThrow(
      ToolError,
    );
  });
});

describe('a kustomization under another name', () => {
  const MAP = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
  const NAMED = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', metadata: { name: 'a' } };

  it.each(['Kustomization.yaml', 'kustomization.YML', 'kustomization', 'kustomisation.yaml', 'kustomization.json'])(
    'is refused as %s',
    async (name) => {
      for (const header of [{}, NAMED]) {
        const { findings } = await repo({
          [`app/${name}`]: { ...header, resources: ['../base'] },
          'app/a.yaml': MAP,
        }).check();
        expect(findings).toMatchObject([{ rule: 'input.invalid', remedy: expect.stringContaining('Rename it') }]);
      }
    },
  );

  it('is not a manifest that happens to have such a name', async () => {
    expect((await repo({ 'app/Kustomization.yaml': MAP }).check()).kinds).toEqual(['ConfigMap']);
  });
});

it.each([
  ['github.com/org/repo/a/b?ref=v1', ['git https://github.com/org/repo v1 a/b']],
  ['https://host.invalid/org/repo?version=v1', ['git https://host.invalid/org/repo v1 .', 'file']],
  ['https://host.invalid/a/b/c.git//d', ['git https://host.invalid/a/b/c.git  d']],
  ['https://host.invalid/org/site.github.io/d', ['git https://host.invalid/org/site.github.io  d', 'file']],
  ['https://host.invalid/org/project/_git/repo/d', ['git https://host.invalid/org/project/_git/repo  d']],
  ['git::ssh://git@host.invalid:22/org/repo/d', ['git ssh://git@host.invalid:22/org/repo  d']],
  ['https://host.invalid/org/repo/v1/install.yaml?token=a', ['file']],
  ['https://host.invalid/install', ['file']],
  ['file:///repo//base', []],
])('reads the address %s as kustomize does', (url, expected) => {
  const described = ({ ref, path }) => (ref.type === 'git' ? `git ${ref.url} ${ref.revision ?? ''} ${path}` : 'file');
  expect(remoteTargets(url, true).map(described)).toEqual(expected);
});
