import { describe, expect, test } from 'vitest';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { admissionPolicy } from '../support/admission.ts';
import { crdWith, map, widget } from '../support/crd.ts';
import { DEFINITION_CASES, RANGE, RULE_CASES, ruled, UPDATE_CASES } from '../support/crd-rules.ts';
import { checkApp, repo } from '../support/repo.ts';

const named = (spec, name, metadata) => widget(spec, { metadata: { name, namespace: 'shop', ...metadata } });
const all = (values, prefix) => values.map((value, index) => named(value, `${prefix}-${index}`));
const refusedIn = ({ findings }) => [
  ...new Set(findings.filter(({ severity }) => severity === 'error').map(({ object }) => object.name)),
];
const update = (objects, old, options) =>
  repo({ 'app/all.yaml': objects, 'state.yaml': old }).check({ state: 'state.yaml', ...options });

test.each(RULE_CASES)('a new object: %s', async (_, schema, accepted, refused) => {
  const report = await checkApp([crdWith(schema), ...all(accepted, 'good'), ...all(refused, 'bad')]);
  expect(refusedIn(report)).toEqual(refused.map((_, index) => `bad-${index}`));
});

test.each(UPDATE_CASES)('an update: %s', async (...[, schema, old, accepted, refused]) => {
  const objects = [...all(accepted, 'good'), ...all(refused, 'bad')];
  const report = await update(
    [crdWith(schema), ...objects],
    objects.map(({ metadata }) => named(old, metadata.name)),
  );
  expect(refusedIn(report)).toEqual(refused.map((_, index) => `bad-${index}`));
});

test.each(DEFINITION_CASES)('a CRD with %s', async (_, schema, says) => {
  const { findings } = await checkApp(crdWith(schema));
  expect(findings.map(({ message }) => message)).toEqual(says ? [expect.stringContaining(says)] : []);
});

test("a finding has the rule's field and its computed message", async () => {
  const rule = {
    rule: 'self.min <= self.max',
    fieldPath: '.min',
    messageExpression: "'%d is too much'.format([self.min])",
  };
  const { findings } = await checkApp([crdWith(ruled(RANGE, rule)), widget({ min: 2, max: 1 })]);
  expect(findings).toMatchObject([{ field: 'spec.min', message: 'spec.min breaks a rule of its CRD: 2 is too much.' }]);
});

test('a value of the wrong type is one finding', async () => {
  expect((await checkApp([crdWith(RANGE), widget({ min: 'a', max: 1 })])).findings).toHaveLength(1);
});

test('a rule that cannot be run here is not checked', async () => {
  const report = await checkApp(widget(1), crdWith(ruled({ type: 'integer' }, 'self.isPrime()')));
  expect(report).toMatchObject({ findings: [], unchecked: ['output.schema'] });
});

test('an admission policy in an app must compile', async () => {
  const { findings } = await checkApp(admissionPolicy('rule', ['has(object.spec)', 'variables.none']));
  expect(findings).toMatchObject([{ rule: 'output.schema', field: 'spec.validations[1].expression' }]);
});

describe('a rule about updates', () => {
  const crd = crdWith(ruled(map({ a: { type: 'integer' }, b: { type: 'integer' } }), 'self == oldSelf'));
  const verdict = ({ findings }) =>
    findings.filter(({ rule }) => rule === 'output.schema').map(({ severity }) => severity);
  const changed = (annotations) => [crd, named({ a: 2 }, 'one', { annotations })];
  const old = named({ a: 1 }, 'one');

  test('is not checked without the old object', async () => {
    const { notChecked } = await checkApp(named({}, 'one'), crd);
    expect(notChecked).toMatchObject([{ rule: 'output.immutable', object: { kind: 'Widget' } }]);
  });

  test.each([
    ['fails a plain update', {}, ['error']],
    ['spares a hook', { 'argocd.argoproj.io/hook': 'PreSync' }, []],
    ['spares a forced object', { 'kustomize.toolkit.fluxcd.io/force': 'enabled' }, []],
  ])('%s', async (_, annotations, expected) => {
    expect(verdict(await update(changed(annotations), old))).toEqual(expected);
  });

  test('only warns in a host that hides its options', async () => {
    expect(verdict(await update(changed(), old, { host: ARGO_CD }))).toEqual(['warning']);
  });

  test('only warns of a field that something in the cluster may have set', async () => {
    const live = named({ a: 2, b: 1 }, 'one', { uid: 'a' });
    expect(verdict(await update(changed(), live))).toEqual(['warning']);
  });
});
