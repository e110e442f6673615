import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { evaluate, MOST_COST } from '../../src/cel/evaluate.ts';
import { toCel } from '../../src/cel/values.ts';
import { CEL_SPEC, FAILING_EXPRESSIONS, LATER_EXPRESSIONS, TRUE_EXPRESSIONS } from '../support/cel.ts';

const unknown = (name) => ({ trouble: 'unknown', reason: name });
const run = (expression) =>
  evaluate(expression, {
    input: (name) => (name === 'object' ? { value: toCel({ spec: CEL_SPEC }) } : unknown(name)),
    variable: unknown,
    budget: { left: MOST_COST },
  });

describe('an expression', () => {
  it.each([...TRUE_EXPRESSIONS, ...LATER_EXPRESSIONS])('holds: %s', (expression) => {
    expect(run(expression)).toEqual({ value: true });
    expect(run(`!(${expression})`)).toEqual({ value: false });
  });

  it.each(FAILING_EXPRESSIONS)('fails without quoting a value: %s', (expression) => {
    expect(run(expression)).toEqual({ trouble: 'failed', reason: expect.not.stringContaining(CEL_SPEC.text) });
  });

  it.each([
    '1 +',
    'nothing == 1',
    "url('https://example.com').getHost() == ''",
    'object.spec.text.nothing()',
    '_input("object") != null',
  ])('is unsupported: %s', (expression) => expect(run(expression)).toMatchObject({ trouble: 'unsupported' }));

  it('is unknown only when its value depends on a missing fact', () => {
    const allowed = "authorizer.group('').resource('pods').check('get').allowed()";
    expect(run(allowed)).toEqual(unknown('authorizer'));
    expect(run("request.userInfo.username == 'a'")).toEqual(unknown('request.userInfo'));
    expect(run(`${allowed} || true`)).toEqual({ value: true });
  });

  const ten = '[0,1,2,3,4,5,6,7,8,9]';
  const doubled = (seed, step) => `[${seed}]${`.map(x, ${step})`.repeat(40)}`;
  it.each([
    ['nested loops', `${`${ten}.all(x, `.repeat(12)}true${')'.repeat(12)} || true`],
    ['a growing string', `${doubled("'ab'", 'x + x')}.size() > 0`],
    ['replacements', `${doubled("'ab'", "x.replace('', x)")}.size() > 0`],
    ['shared lists', `${doubled('[1]', '[x, x]')} == ${doubled('[1]', '[x, x]')}`],
  ])('runs out of budget on %s', (_, expression) => {
    expect(run(expression)).toEqual({ trouble: 'unsupported', reason: `it takes more than ${MOST_COST} steps` });
  });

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
        const outcome = run(expression);
        return 'value' in outcome || outcome.reason.length > 0;
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});
