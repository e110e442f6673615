import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUILT_IN_PROFILES } from '../../src/expand/katalog/built-in-profiles.ts';
import { pureFunctions } from '../../src/expand/katalog/functions/index.ts';
import { configMap } from '../support/objects.ts';
import { plugin, projectRoot, repo } from '../support/repo.ts';
import { katalog, motif, onCreate, showing, web } from './support.ts';

const validate = (files) => repo(files).plugin(['katalog', 'validate', ...Object.keys(files)]);
const page = (name) => readFileSync(join(projectRoot, 'docs', name), 'utf8');

test('katalog validate summarises the example as the manual shows', () => {
  const { status, stdout } = plugin(['katalog', 'validate', 'examples/katalog/.presync']);
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining('  inputs   : 3\n  resources: deployments(1), services(1), pdb(1)\n  profiles : pdb(1)\n'),
  ]);
  expect(page('katalog.md')).toContain(stdout);
});

test('it skips templated fields, and checks the others', () => {
  const withReplicas = (replicas) => validate({ 'k.yaml': katalog(onCreate({ deployments: [{ ...web, replicas }] })) });
  expect(withReplicas('{{ .spec.n }}').status).toBe(0);
  expect(withReplicas('two')).toMatchObject({ status: 1, stdout: expect.stringContaining('katalog.invalid') });
});

test('a warning is shown, and passes', () => {
  const result = validate({ 'm.yaml': motif('base', { profiles: { pdb: [{ name: 'rolling', minAvailable: 1 }] } }) });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining('katalog.profile-shadow') });
});

test('a Motif can use the notes of a Katalog that is validated with it', () => {
  const base = motif('base', { resources: showing({ a: '{{ mine }}' }) });
  const importing = katalog({ imports: [{ motif: 'base' }] }, { notes: [{ name: 'mine', expression: 'a' }] });
  expect([validate({ 'm.yaml': base }).status, validate({ 'm.yaml': base, 'k.yaml': importing }).status]).toEqual([
    1, 0,
  ]);
});

test('a file without a Katalog is no pass', () => {
  expect(validate({ 'c.yaml': configMap('a') })).toMatchObject({ status: 2, stdout: '' });
  expect(validate({ 'k.yaml': { ...katalog({}), kind: 'Katalg' } }).status).toBe(1);
});

test('the manual names every function and every built-in profile', () => {
  const missing = (text, names) => names.filter((name) => !new RegExp(`[\` ]${name}[\` ]`).test(text));
  expect(missing(page('katalog-templates.md'), [...pureFunctions().keys()])).toEqual([]);
  expect(missing(page('katalog.md'), Object.values(BUILT_IN_PROFILES).flatMap(Object.keys))).toEqual([]);
});
