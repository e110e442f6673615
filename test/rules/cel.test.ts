import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkExpression } from '../../src/cel/check.ts';
import { evaluate } from '../../src/cel/evaluate.ts';
import { Meter } from '../../src/cel/meter.ts';
import { DYN } from '../../src/cel/types.ts';
import { toCel } from '../../src/cel/values.ts';
import { Budget, LimitExceeded } from '../../src/source/budget.ts';
import { CEL_SPEC, FAILING_EXPRESSIONS, LATER_EXPRESSIONS, TRUE_EXPRESSIONS } from '../support/cel.ts';

const unknown = (name) => ({ trouble: 'unknown', reason: name });
const metadata = { generation: 1, uid: 'a', creationTimestamp: '2030-01-01T00:00:00Z' };
const inputs = { object: { value: toCel({ metadata, spec: CEL_SPEC }) }, authorizer: unknown('authorizer') };
const run = (expression, budget = new Budget()) =>
  evaluate(expression, { input: (name) => inputs[name], meter: new Meter(budget, 'untyped') });
const check = (expression) => checkExpression(expression, { object: DYN }, 'bool');

describe('an expression', () => {
  it.each([...TRUE_EXPRESSIONS, ...LATER_EXPRESSIONS])('holds: %s', (expression) => {
    expect(check(expression)).toHaveProperty('type');
    expect(run(expression)).toEqual({ value: true });
    expect(run(`!(${expression})`)).toEqual({ value: false });
  });

  it.each(FAILING_EXPRESSIONS)('fails without quoting a value: %s', (expression) => {
    expect(run(expression)).toEqual({ trouble: 'failed', reason: expect.not.stringContaining(CEL_SPEC.text) });
  });

  it.each([
    '1 +',
    'nothing == 1',
    'has(object)',
    'size(?object)',
    `${'!'.repeat(50_000)}true`,
    'object.spec.text.nothing()',
    '_input("object") != null',
  ])('is unsupported (%#)', (expression) => expect(run(expression)).toMatchObject({ trouble: 'unsupported' }));

  it('is unknown only when its value depends on a missing fact', () => {
    const allowed = "authorizer.group('').resource('pods').check('get').allowed()";
    expect(run(allowed)).toEqual(unknown('authorizer'));
    expect(run(`object.missing || ${allowed}`)).toEqual(unknown('authorizer'));
    expect(run(`${allowed} || true`)).toEqual({ value: true });
  });

  const ten = '[0,1,2,3,4,5,6,7,8,9]';
  const doubled = (seed, step) => `[${seed}]${`.map(x, ${step})`.repeat(40)}`;
  it.each([
    ['nested loops', `${`${ten}.all(x, `.repeat(12)}true${')'.repeat(12)} || true`],
    ['a growing string', `${doubled("'ab'", 'x + x')}.size() > 0`],
    ['replacements', `${doubled("'ab'", "x.replace('', x)")}.size() > 0`],
    ['shared lists', `${doubled('[1]', '[x, x]')} == ${doubled('[1]', '[x, x]')}`],
  ])('is stopped on %s', (_, expression) => {
    expect(run(expression)).toEqual(expect.objectContaining({ reason: expect.stringMatching(/million/) }));
  });

  it("draws on the app's budget", () => {
    const budget = new Budget();
    budget.spend('steps', 19_999_900);
    expect(() => run(`${`${ten}.all(x, `.repeat(4)}true${')'.repeat(4)}`, budget)).toThrow(LimitExceeded);
  });

  it.each([
    ["1 + 'a' == 2", 'the operator + does not apply to int and string'],
    ["size(object) == 'a'", 'the operator == does not apply to int and string'],
    ["['a'].all(x, x > 1)", 'the operator > does not apply to string and int'],
    ["'a'.b", 'a value of type string has no fields'],
    ['size(object)', 'its result is of type int, not bool'],
    ['false && other', 'other is not defined'],
  ])('is refused before it runs: %s', (expression, reason) => expect(check(expression)).toMatchObject({ reason }));

  it('never throws, however it is damaged', () => {
    const damaged = fc
      .tuple(
        fc.constantFrom(...TRUE_EXPRESSIONS),
        fc.nat(80),
        fc.nat(8),
        fc.constantFrom('', '(', ',', '.', '?', 'x', "'"),
      )
      .map(([text, at, length, inserted]) => text.slice(0, at) + inserted + text.slice(at + length));
    fc.assert(
      fc.property(damaged, (expression) => {
        check(expression);
        const outcome = run(expression);
        return 'value' in outcome || outcome.reason.length > 0;
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});
