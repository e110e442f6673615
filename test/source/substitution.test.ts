import { describe, expect, it } from 'vitest';
import { UsageError } from '../../src/report/errors.ts';
import { Redaction } from '../../src/source/redaction.ts';
import { postBuildVariablesInGit } from '../../src/source/substitution/post-build.ts';
import { variablesFromOptions } from '../../src/source/substitution/variables.ts';
import { application, configMap, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const withVariables = (text, values, secret) => checkApp(text, undefined, { variables: { values, secret } });
const widget = (spec) => `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n${spec}\n`;
const settings = (data, metadata) => object('v1', 'ConfigMap', 'settings', { metadata, data });

describe('substitution', () => {
  it.each([
    ['3', 3],
    ['yes', true],
    ['0644', 420],
    ['', null],
    ['false', false],
    ['9007199254740993', 9007199254740993n],
    ['2027-01-01', '2027-01-01'],
    ['[a, b]', '[a, b]'],
    ['a: b # c', 'a: b # c'],
  ])('reads %j as a plain scalar only in a whole, unquoted placeholder', async (x, typed) => {
    const result = await withVariables(
      widget('  whole: ${x}\n  quoted: "${x}"\n  part: ${x}${e}\n  block: |-\n    ${x}'),
      { x, e: '' },
    );
    expect(result.object('Widget').spec).toEqual({ whole: typed, quoted: x, part: x, block: x });
  });

  it.each(['0123', '1.10', 'no', 'null', '', '.inf'])('keeps %j as text where Kubernetes wants a string', async (x) => {
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  ${key}: ${x}\n';
    expect((await withVariables(text, { x, key: 'on' })).object('ConfigMap').data).toEqual({ on: x });
  });

  it('fills names, removes newlines from values, and marks the output for Flux', async () => {
    const result = await withVariables(settings({ a: '<${x}> $${x}' }, { name: 'c-${env}' }), {
      x: 'a\nb: c\n',
      env: 'prod',
    });
    expect(result.objects).toEqual([
      settings({ a: '<ab: c> ${x}' }, { name: 'c-prod', annotations: { [SWITCH]: 'disabled' } }),
    ]);
  });

  it('does nothing without variables', async () => {
    const untouched = settings({ a: '${x:=d} $$' });
    expect((await withVariables(untouched, {})).objects).toEqual([untouched]);
  });

  it.each(['labels', 'annotations'])('is disabled by %s', async (field) => {
    const result = await withVariables(settings({ a: '${unset} $$' }, { [field]: { [SWITCH]: 'disabled' } }), {
      x: '1',
    });
    expect(result.object('ConfigMap').data).toEqual({ a: '${unset} $$' });
  });

  it('leaves SOPS objects and data alone', async () => {
    const encrypted = object('v1', 'Secret', 's', { stringData: { a: '${x}' }, sops: { mac: 'ENC[x]' } });
    const result = await withVariables([encrypted, { note: '${unset}' }], { x: '1' });
    expect([result.errors, result.objects]).toEqual([[], [encrypted]]);
  });

  it('reports each fault at its line, and nothing that follows from them', async () => {
    const result = await withVariables(widget('  a: ${imag}\n  b: x ${a.b}\n  ${key}: 1\n  d: ${image:2:-1}'), {
      image: 'nginx',
    });
    expect(result.findings.map(({ rule, source, message }) => [rule, source.line, message])).toEqual([
      ['input.variable', 5, 'The variable "imag" is not set. Did you mean image?'],
      ['input.variable', 6, expect.stringContaining('character 3')],
      ['input.variable', 7, 'The variable "key" is not set.'],
      ['input.variable', 8, expect.stringContaining('negative')],
    ]);
  });

  it('refuses keys that become the same, and bad names even if unused', async () => {
    expect((await withVariables(settings({ a: '1', '${x}': '2' }), { x: 'a' })).errors).toEqual(['input.variable']);
    expect((await withVariables(configMap('c'), { 'a-b': '1' })).errors).toEqual(['input.variable']);
  });

  it('keeps a key called __proto__ as data', async () => {
    const result = await withVariables(widget('  ${x}: {polluted: true}'), { x: '__proto__' });
    expect(Object.keys(result.object('Widget').spec)).toEqual(['__proto__']);
  });

  it('bounds growth', async () => {
    const bomb = settings({ a: `${'${x//a/'.repeat(8)}a${'}'.repeat(8)}` });
    expect((await withVariables(bomb, { x: 'a'.repeat(1000) })).errors).toEqual(['input.limit']);
  });
});

describe('secret variables', () => {
  it.each([
    ['as it is', '${pw}', 'hunter two', 'hunter'],
    ['in another case', '${pw^^}', 'hunter two', 'HUNTER'],
    ['with quotes in it', '${pw}', 'a" \\b', 'a\\"'],
    ['cut short', `${'x'.repeat(76)} \${pw}`, 'qzj and more', 'qzj'],
    ['short, inside a word', 'a b${pw}', 'qz', 'qz'],
  ])('never show a value %s', async (_, image, pw, revealing) => {
    const messageWith = async (secret) =>
      (await withVariables(application({ image }), { pw }, secret)).finding('input.invalid').message;
    expect(await messageWith([])).toContain(revealing);
    expect(await messageWith(['pw'])).not.toContain(revealing);
    expect(await messageWith(['pw'])).toMatch(/^spec.image is ".*\*\*\*/);
  });

  it('are hidden in the names of objects, and reach the output whole', async () => {
    const twin = configMap('${pw}');
    const result = await withVariables([twin, twin], { pw: 'hunter2' }, ['pw']);
    expect(result.finding('output.duplicate').object.name).toBe('***');
    expect(JSON.stringify(result.findings)).not.toContain('hunter2');
    expect(result.objects[0].metadata.name).toBe('hunter2');
  });

  it('do not blank every letter of a report when they are short', () => {
    expect(new Redaction(['a', '']).apply('a cat is "a"')).toBe('*** cat is "***"');
  });
});

describe('variable files', () => {
  const read = (content, assignments = []) => variablesFromOptions([repo({ vars: content }).path('vars')], assignments);
  const values = { tag: '1.10', url: 'https://a/?b=c#d', empty: '' };

  it.each([
    ['assignments', '# Prod.\ntag=1.10 # pinned\n\nexport url="https://a/?b=c#d"\nempty=\n'],
    ['assignments from Windows', Buffer.from('\ufefftag = 1.10\r\nurl=https://a/?b=c#d\r\nempty=""', 'utf16le')],
    ['YAML', 'tag: 1.10\nurl: https://a/?b=c#d\nempty:\n'],
    ['JSON', JSON.stringify(values)],
    ['a ConfigMap', settings(values)],
  ])('may hold %s', (_, content) => {
    expect(read(content)).toEqual({ values, secret: [] });
  });

  it("marks a Secret's values, unless --var replaces them", () => {
    const secret = object('v1', 'Secret', 's', {
      data: { a: btoa('one'), b: btoa('two') },
      stringData: { c: 'three' },
    });
    expect(read(secret, [['b', 'open']])).toEqual({ values: { a: 'one', b: 'open', c: 'three' }, secret: ['a', 'c'] });
  });

  it.each([
    ['a=1\nb\n', 'vars:2'],
    ['a="1\n', 'quote'],
    ['a:\n  b: 1\n', 'map or a list'],
    ['a: 1\na: 2\n', 'repeated'],
    ['a-b=1\n', 'cannot name'],
    ['just words', 'NAME=VALUE'],
    [application(), 'only a ConfigMap'],
    [object('v1', 'Secret', 's', { data: { a: 'not base64!' } }), 'base64'],
    [object('v1', 'Secret', 's', { sops: { mac: 'x' } }), 'SOPS'],
  ])('refuses %j', (content, reason) => {
    expect(() => read(content)).toThrow(UsageError);
    expect(() => read(content)).toThrow(reason);
  });
});

describe('substitution by Flux', () => {
  const byFlux = (objects, variables) => checkApp(objects, undefined, { variables: { byFlux: {}, ...variables } });

  it('leaves an unset variable empty, with a warning', async () => {
    const result = await byFlux(settings({ a: 'a${u}b', b: '<${u}>' }), { values: { x: '1' } });
    expect([result.errors, result.findings.map(({ rule }) => rule)]).toEqual([[], ['input.unset-variable']]);
    expect(result.object('ConfigMap').data).toEqual({ a: 'ab', b: '<>' });
  });

  it('makes a number of a quoted placeholder, which a ConfigMap cannot hold', async () => {
    expect((await byFlux(settings({ a: '${x}' }), { values: { x: '80' } })).errors).toEqual(['output.schema']);
    expect((await byFlux(settings({ a: '${q}${x}${q}' }), { values: { x: '80', q: '"' } })).errors).toEqual([]);
  });

  it('refuses a value that breaks the YAML', async () => {
    const result = await byFlux(settings({ a: '${x}' }), { values: { x: 'a: b' } });
    expect(result.finding('input.variable').field).toBe('data.a');
  });

  it('substitutes without a variable only if told to', async () => {
    const filled = async (mode) =>
      (await byFlux(settings({ a: '${u:=d}' }), { values: {}, byFlux: mode })).object('ConfigMap').data.a;
    expect([await filled({}), await filled({ always: true })]).toEqual(['${u:=d}', 'd']);
  });

  it('puts a stand-in for what is encrypted or may be in a missing object', async () => {
    const secret = object('v1', 'Secret', 's', { stringData: { A: 'ENC[a]', B: 'ENC[b]' }, sops: { mac: 'ENC[m]' } });
    const filled = async (objects) =>
      (await byFlux(settings({ a: '${A^^} ${B} ${C:=c}' }), postBuildVariablesInGit(objects, { B: 'b' }))).object(
        'ConfigMap',
      ).data.a;
    expect(await filled([secret])).toBe('presync-unknown-a b c');
    expect(await filled([undefined])).toBe('presync-unknown-a b presync-unknown-c');
  });
});

it('refuses a dotenv file of variables that SOPS has encrypted', () => {
  const r = repo({ 'vars.env': 'URL=ENC[AES256_GCM,data:YQ==]\nsops_mac=ENC[AES256_GCM,data:YQ==]\n' });
  expect(() => variablesFromOptions([r.path('vars.env')], [])).toThrow(/encrypted with SOPS/);
});
