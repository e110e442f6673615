import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ToolError } from '../../src/report/errors.ts';
import { scanImports } from '../../src/source/jsonnet/imports.ts';
import { programWithImports } from '../support/jsonnet.ts';
import { repo } from '../support/repo.ts';

const settings = (data, name = 'settings') =>
  `{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: '${name}' }, data: ${data} }`;
const check = (code, files = {}, jsonnet = {}) => repo({ 'app/main.jsonnet': code, ...files }).check({ jsonnet });
const dataOf = (result) => result.object('ConfigMap')?.data ?? result.findings;

afterEach(() => vi.unstubAllEnvs());

describe('jsonnet', () => {
  it('takes an object, nested arrays and Lists, and leaves out null', async () => {
    const result = await check(
      `[${settings('{}', 'a')}, null, [{ apiVersion: 'v1', kind: 'List', items: [${settings('{}', 'b')}] }]]`,
      {
        'app/other.JSONNET': settings('{}', 'c'),
      },
    );
    expect(result.objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toEqual([
      'shop/a',
      'shop/b',
      'shop/c',
    ]);
  });

  it('does not take an imported .jsonnet for an entry', async () => {
    const result = await check(`(import 'common.jsonnet') + { data: { code: importstr 'embedded.jsonnet' } }`, {
      'app/common.jsonnet': settings("error 'abstract'"),
      'app/embedded.jsonnet': 'import "/not/ours"\r\n',
    });
    expect([result.errors, dataOf(result)]).toEqual([[], { code: 'import "/not/ours"\r\n' }]);
  });

  it('resolves imports as jsonnet itself does', async () => {
    const r = repo({
      'app/main.jsonnet': settings(`{
        beside: import 'near', lastLibrary: import 'both', linkedFolder: import 'short/main', linkedFile: import 'link',
        shadowed: import '../lib/x', shadow: import 'lib/x', raw: importstr '../lib/x', lazy:: import 'absent',
      }`),
      ...{ 'app/near': '"app"', 'one/near': '"one"', 'one/both': '"one"', 'two/both': '"two"' },
      ...{ 'two/long/path/main': 'import "sibling"', 'two/long/path/sibling': '"sibling"' },
      ...{ 'lib/x': 'import "near"', 'lib/near': '"lib"', 'app/lib/x': '"app/lib"' },
    });
    symlinkSync('long/path', r.path('two/short'));
    symlinkSync('../lib/x', r.path('app/link'));
    const direct = spawnSync('jsonnet', ['-J', 'one', '-J', 'two', 'app/main.jsonnet'], {
      cwd: r.root,
      encoding: 'utf8',
    });
    expect(dataOf(await r.check({ jsonnet: { libraries: ['one', 'two'] } }))).toEqual(JSON.parse(direct.stdout).data);
  });

  it('takes ".." in a linked folder from where the link leads, unlike go-jsonnet', async () => {
    const r = repo({
      'app/main.jsonnet': settings("{ a: import 'short/main' }"),
      'lib/path/main': 'import "../sibling"',
      'lib/sibling': '"sibling"',
    });
    symlinkSync('../lib/path', r.path('app/short'));
    expect(dataOf(await r.check())).toEqual({ a: 'sibling' });
  });

  it('finds lib and vendor beside a jsonnetfile.json', async () => {
    const files = { 'jsonnetfile.json': '{}', 'lib/a': '"lib"', 'vendor/a': '"vendor"', 'vendor/b': '"vendor"' };
    expect(dataOf(await check(settings("{ a: import 'a', b: import 'b' }"), files))).toEqual({ a: 'lib', b: 'vendor' });
  });

  it('passes variables as strings, however long or odd', async () => {
    const [long, odd] = ['x'.repeat(200_000), '--help "é"\n$(a)'];
    const code = `function(env, zone='a') ${settings("{ env: env, zone: zone, long: std.extVar('long') }")}`;
    const result = await check(code, {}, { externalVariables: { long }, topLevelArguments: { env: odd } });
    expect(dataOf(result)).toEqual({ env: odd, zone: 'a', long });
  });

  it('takes its options from the command line', () => {
    const r = repo({
      'app/-main.jsonnet': `function(b) ${settings("{ a: std.extVar('a'), b: b, c: import 'c' }")}`,
      'libs/c': '"3"',
    });
    const { stdout } = r.plugin(
      ['render', '-o', 'json', '--root', '..', '-J', '../libs', '--ext-str', 'a=1', '--tla-str', 'b=2'],
      { cwd: 'app' },
    );
    expect(JSON.parse(stdout).items[0].data).toEqual({ a: '1', b: '2', c: '3' });
  });

  it("takes its options from Argo CD's parameters", () => {
    const r = repo({
      'app/main.jsonnet': `function(b) ${settings("{ all: std.extVar('a') + b + (import 'c') + '${d}' }")}`,
      'libs/c': '"3"',
    });
    const parameters = [
      { name: 'jsonnet-ext-vars', map: { a: '1' } },
      { name: 'jsonnet-tlas', map: { b: '2' } },
      { name: 'jsonnet-libs', array: ['libs'] },
      { name: 'vars', map: { d: '4' } },
    ];
    const env = {
      ARGOCD_APP_NAME: 'app',
      ARGOCD_APP_SOURCE_PATH: 'app',
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
    };
    const { stdout, stderr } = r.plugin(['argocd', 'generate'], { cwd: 'app', env });
    expect(stdout, stderr).toContain('all: "1234"');
  });

  it('sees nothing of the environment or of where the repo is, and leaves no file behind', async () => {
    const r = repo({
      'app/main.jsonnet': settings('{ file: std.thisFile }'),
      'other/main.jsonnet': 'import "x"',
      '../libs/x': '[]',
    });
    mkdirSync(r.path('../tmp'));
    vi.stubEnv('TMPDIR', r.path('../tmp'));
    vi.stubEnv('JSONNET_PATH', r.path('../libs'));
    expect(dataOf(await r.check())).toEqual({ file: 'app/main.jsonnet' });
    expect((await r.check({ paths: ['other'] })).finding('input.invalid').message).toContain(
      'The import "x" is no file',
    );
    expect(readdirSync(r.path('../tmp'))).toEqual([]);
    vi.stubEnv('TMPDIR', r.path('../gone'));
    await expect(r.check()).rejects.toThrow('TMPDIR');
  });

  it('reads files as Windows saves them', async () => {
    const code = `\ufeff${settings('{ text: |||\n  a\n\n  b\n||| }')}`.replaceAll('\n', '\r\n');
    for (const encoding of ['utf8', 'utf16le'])
      expect(dataOf(await check(Buffer.from(code, encoding)))).toEqual({ text: 'a\n\nb\n' });
  });

  it('places an error in its file, with the line of the entry that led there', async () => {
    const result = await check("\n(import '../lib/f.libsonnet')(0)", {
      'lib/f.libsonnet': "function(n)\n\n  assert n > 0 : 'n must be positive'; n",
      'app/second.jsonnet': "std.trace('noise', 1) +\n{ a: }",
    });
    expect(result.findings).toMatchObject([
      { rule: 'input.syntax', source: { file: 'app/second.jsonnet', line: 2 } },
      {
        message: 'jsonnet failed: n must be positive.',
        source: { file: 'lib/f.libsonnet', line: 3 },
        related: { file: 'app/main.jsonnet', line: 2 },
      },
    ]);
  });

  it.each([
    ["std.extVar('tag')", '--ext-str'],
    ['function(tag) []', '--tla-str'],
    [`std.manifestYamlDoc(${settings('{}')})`, 'Return the objects'],
    [`{ app: { settings: ${settings('{}')} } }`, 'std.objectValues'],
  ])('says how to mend %s', async (code, remedy) => {
    const result = await check(code, { 'app/fine.jsonnet': settings('{}', 'fine') });
    expect(result.infos).toEqual([]);
    expect(result.findings[0]).toMatchObject({
      severity: 'error',
      remedy: expect.stringContaining(remedy),
      source: { file: 'app/main.jsonnet' },
    });
  });

  it.each([
    ['time', 'local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(60)', '10 s'],
    ['memory', "local f(s, n) = if n == 0 then s else f(s + s, n - 1); std.length(f('xxxxxxxx', 40))", '1 GiB'],
    ['nesting', 'local f(n) = if n == 0 then [] else [f(n - 1)]; f(150)', 'nested'],
  ])('bounds %s', async (_, code, limit) => {
    expect((await check(code)).findings).toMatchObject([
      { rule: 'input.limit', message: expect.stringContaining(limit), source: { file: 'app/main.jsonnet' } },
    ]);
  });

  it("gives up at the host's deadline", async () => {
    const r = repo({ 'app/main.jsonnet': 'local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(60)' });
    await expect(r.check({ deadline: Date.now() + 500 })).rejects.toThrow(ToolError);
  });

  it('reads the very files that the scan finds', () => {
    const programs = fc.sample(programWithImports, { seed: 3, numRuns: 2000 }).map(({ text }) => text);
    const r = repo({ a: '<a>', b: '<b>', 'all.jsonnet': `[${programs.join(',')}]` });
    const evaluated = JSON.parse(spawnSync('jsonnet', ['all.jsonnet'], { cwd: r.root, encoding: 'utf8' }).stdout);
    const read = evaluated.map((items) => items.flatMap((item) => /^<([ab])>$/.exec(item)?.[1] ?? []));
    expect(programs.map((text) => scanImports(text).map(({ target }) => target))).toEqual(read);
  });
});
