import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pureFunctions } from '../../src/expand/katalog/functions/index.ts';
import { attempt, data, operands, outputOf, soup, table, templates } from './templates.ts';

describe('the table of results from Go', () => {
  test.each(table.map(([source, go, lenient]) => ({ source, go, lenient })))('$source', ({ source, go, lenient }) => {
    expect(outputOf(source)).toBe(go ?? lenient ?? null);
  });
});

describe('bounds', () => {
  test.each([
    ['a long loop', '{{ range 9000000000000 }}{{ end }}'],
    ['nested loops', '{{ range 999 }}{{ range 999 }}{{ range 999 }}x{{ end }}{{ end }}{{ end }}'],
    ['doubling text', '{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}'],
    ['repeat', '{{ repeat "xx" 999999999999 }}'],
    ['replace', '{{ $s := repeat "x" 99999 }}{{ replace $s "x" $s }}'],
    ['join', '{{ $s := repeat "x" 99999 }}{{ join (split $s "") $s }}'],
    ['a width', '{{ printf "%999999999999d" 1 }}'],
    ['a precision', '{{ printf "%.999999999f" 1.5 }}'],
    ['output', '{{ $s := repeat "x" 999999 }}{{ range 9 }}{{ $s }}{{ end }}'],
    ['recursion', '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}'],
    ['parentheses', `{{ ${'('.repeat(50_000)}1${')'.repeat(50_000)} }}`],
    ['blocks', '{{ if 1 }}'.repeat(50_000)],
    ['a chain of else if', `{{ if 0 }}${'{{ else if 0 }}'.repeat(50_000)}{{ end }}`],
    ['deep JSON', '{{ asList (print (repeat "[" 9999) (repeat "]" 9999)) }}'],
  ])('%s is stopped', (_, source) => {
    expect(attempt(source).kind).toBe('limit');
  });

  test('a long flat template is fine', () => {
    expect(attempt('{{ .n }} '.repeat(50_000))).toBe('3 '.repeat(50_000));
  });

  test('keys named like members of a prototype are plain data', () => {
    const input = JSON.parse('{"__proto__": {"a": 1}, "constructor": "c"}');
    expect(attempt('{{ .__proto__.a }} {{ .constructor }} {{ .a }} {{ toJSON . }}', input)).toBe(
      '1 c <no value> {"__proto__":{"a":1},"constructor":"c"}',
    );
  });
});

describe('fuzzing', () => {
  const settles = (source) => {
    const result = attempt(source, data, 20_000);
    return typeof result === 'string' || result.kind !== 'runtime';
  };
  const options = { seed: 20, numRuns: 4000 };

  test('jumbled syntax gives output or a failure', () => {
    fc.assert(fc.property(soup, settles), options);
  });

  test('every function takes any arguments', () => {
    const odd = fc.constantFrom('-1', '1e308', '"1e999"', '9223372036854775807', '"%*.*[1]d"', '"1.2.3"', '"::1/999"');
    const leaves = fc.oneof(operands, odd);
    fc.assert(fc.property(templates([...pureFunctions().keys()], leaves), settles), options);
    for (const [name, { arity }] of pureFunctions()) {
      const args = fc.array(leaves, { minLength: arity, maxLength: arity });
      fc.assert(
        fc.property(args, (list) => settles(`{{ ${name} ${list.join(' ')} }}`)),
        { ...options, numRuns: 150 },
      );
    }
  });

  test('data is printed as it is, and never evaluated', () => {
    const text = fc.oneof(soup, fc.string({ unit: 'grapheme' }));
    fc.assert(
      fc.property(text, (value) => attempt('{{ .value }}', { value }) === value),
      { ...options, numRuns: 500 },
    );
  });
});
