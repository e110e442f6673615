import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { standardFunction } from '../../src/expand/katalog/functions/index.ts';
import { executeTemplate } from '../../src/template/evaluator.ts';
import { TemplateFailure } from '../../src/template/failure.ts';
import { parseTemplate } from '../../src/template/parser.ts';
import { functionOf, operandsOf } from '../../src/template/syntax.ts';
import { fromJson } from '../../src/template/values.ts';

export const TABLE_FILE = new URL('fixtures/go-table.jsonl', import.meta.url).pathname;

/** Rows of `[template, what Go prints or null for an error, what we print where we are more lenient]`. */
export const table = readFileSync(TABLE_FILE, 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

export const data = {
  s: 'web',
  u: 'größe 😀',
  e: '',
  n: 3,
  z: 0,
  neg: -42,
  big: 1000000,
  f: 2.5,
  tiny: 0.00001234,
  t: true,
  no: false,
  nul: null,
  l: ['a', 'b', 'c'],
  nums: [1, 2, 3],
  mixed: [1, 'two', null, [3.5], { k: false }],
  none: [],
  m: { b: 1, a: 'x', 'a-b': 'dash', deep: { er: 'est' } },
  blank: {},
  rows: [{ name: 'one', port: 80 }, { name: 'two' }],
  markup: '<a href="x?a=1&b=\'2\'">\\\n\t</a>',
};

/** The output, or the failure. Anything else that is thrown is a bug. */
export function attempt(source, input = data, steps = 1_000_000) {
  let left = steps;
  const spend = (cost) => {
    left -= cost;
    if (left < 0) throw new TemplateFailure('limit', 'out of steps');
  };
  try {
    const template = parseTemplate(source);
    const unknown = operandsOf(template).find(
      (operand) => functionOf(operand) && !standardFunction(functionOf(operand)),
    );
    if (unknown) return new TemplateFailure('syntax', 'unknown function');
    const environment = { functionNamed: standardFunction, spend, nesting: { depth: 0 } };
    return executeTemplate(template, fromJson(input), environment);
  } catch (error) {
    if (error instanceof TemplateFailure) return error;
    throw error;
  }
}

export function outputOf(source, input) {
  const result = attempt(source, input);
  return typeof result === 'string' ? result : null;
}

const words = (text) => fc.constantFrom(...text.split(' '));

export const operands = words(
  '.s .u .e .n .z .neg .f .t .no .nul .l .nums .mixed .none .m .m.a .m.deep .blank .rows .x .x.y $.s "a" "" `r` 1.5 true nil',
);

/** Well-formed templates that call the functions `names`. */
export function templates(names, leaves = operands) {
  const name = fc.constantFrom(...names);
  return fc.letrec((tie) => ({
    operand: fc.oneof({ maxDepth: 2 }, leaves, leaves, tie('group')),
    group: tie('pipeline').map((pipeline) => `(${pipeline})`),
    call: fc.tuple(name, fc.array(tie('operand'), { maxLength: 3 })).map((parts) => parts.flat().join(' ')),
    pipeline: fc
      .tuple(fc.oneof(tie('operand'), tie('call')), fc.array(tie('call'), { maxLength: 1 }))
      .map((parts) => parts.flat().join(' | ')),
    action: fc.tuple(words('{{ {{-'), tie('pipeline'), words('}} -}}')).map((parts) => ` ${parts.join(' ')} `),
    block: fc
      .tuple(words('if with range'), tie('pipeline'), tie('node'), tie('node'))
      .map(([keyword, head, yes, no]) => `{{${keyword} $v := ${head}}}${yes}{{$v}}{{else}}${no}{{end}}`),
    node: fc.oneof({ maxDepth: 2 }, tie('action'), tie('block')),
  })).node;
}

/** Pieces of syntax in any order, so that most are malformed. */
export const soup = fc
  .array(
    fc.oneof(
      words('{{ }} {{- -}} ( ) | := = , . .s .m .a $ $v " ` \' \\ /* */ if else end range with not 1 - 0x .5 e nil'),
      fc.constantFrom(' ', ' ', '\n', '"a"', '}}{{', '{{end}}', '{{else}}'),
    ),
    { maxLength: 8 },
  )
  .map((pieces) => `{{${pieces.join('')}}}`);
