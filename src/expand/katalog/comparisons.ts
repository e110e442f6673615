import { type Operator, SHORTHANDS } from '../../api/katalog/conditions.ts';
import { readBoolean } from '../../api/katalog/scalars.ts';
import { goPattern } from '../../kube/schema/pattern.ts';
import type { Spend } from '../../source/budget.ts';
import { needsRuntime } from '../../template/failure.ts';
import { costOf, numberOf, textOf, typeName, type Value } from '../../template/values.ts';
import { TESTED_TYPES } from './functions/conversions.ts';
import { type Part, partAt, partsIn, textIn } from './part.ts';

export interface ConditionTest {
  readonly operator: Operator;
  readonly operand: Part;
}

const NUMERIC: ReadonlySet<Operator> = new Set(['gt', 'lt', 'gte', 'lte', 'between', 'notBetween']);
const TYPES = [...TESTED_TYPES.values()];

/** The conditions that must all hold, and those of which one must. */
export function conditionsOf(guarded: Part): { readonly all: Part[]; readonly any: Part[] } {
  return { all: partsIn(guarded, 'when'), any: [...partsIn(guarded, 'or'), ...partsIn(guarded, 'anyOf')] };
}

/** Every test that a condition or a validation rule states. Without one, the field has to exist. */
export function comparisonsOf(condition: Part): ConditionTest[] {
  const found: ConditionTest[] = [];
  for (const [key, operator] of Object.entries(SHORTHANDS)) {
    const operand = partAt(condition, key);
    if (operand.value !== undefined) found.push({ operator, operand });
  }
  const operand = partAt(condition, 'value');
  for (const key of ['exists', 'notExists']) {
    const wanted = readBoolean(textIn(condition, key));
    if (wanted !== undefined) found.push({ operator: wanted === (key === 'exists') ? 'exists' : 'notExists', operand });
  }
  const operator = textIn(condition, 'operator') as Operator | '';
  const repeatsShorthand = operand.value === undefined && found.length > 0;
  if (operator && !repeatsShorthand) found.push({ operator, operand });
  return found.length > 0 ? found : [{ operator: operand.value === undefined ? 'exists' : 'equals', operand }];
}

function boundsOf(operand: string): (bigint | number | undefined)[] {
  return operand.split(',', 3).map(numberOf);
}

/** What `operator` needs of its operand, if `operand` is not that. */
export function operandFault(operator: Operator, operand: string): string | undefined {
  if (operator === 'regex') return goPattern(operand) ? undefined : 'a regular expression in RE2 syntax';
  if (operator === 'typeOf') return TYPES.includes(operand) ? undefined : `one of ${TYPES.join(', ')}`;
  if (!NUMERIC.has(operator)) return undefined;
  const isRange = operator === 'between' || operator === 'notBetween';
  const bounds = boundsOf(operand);
  if (bounds.length === (isRange ? 2 : 1) && !bounds.includes(undefined)) return undefined;
  return isRange ? 'two numbers, as in "1,10"' : 'a number';
}

function compareNumber(operator: Operator, value: bigint | number, operand: string): boolean {
  const [bound = 0, upper = 0] = boundsOf(operand);
  switch (operator) {
    case 'gt':
      return value > bound;
    case 'lt':
      return value < bound;
    case 'gte':
      return value >= bound;
    case 'lte':
      return value <= bound;
    default:
      return (value >= bound && value <= upper) === (operator === 'between');
  }
}

function compareAsText(operator: Operator, text: string, operand: string): boolean {
  const isNegated = operator.startsWith('not');
  switch (operator) {
    case 'exists':
    case 'notExists':
      return (text !== '') !== isNegated;
    case 'prefix':
    case 'notPrefix':
      return text.startsWith(operand) !== isNegated;
    case 'suffix':
    case 'notSuffix':
      return text.endsWith(operand) !== isNegated;
    case 'contains':
    case 'notContains':
      return text.includes(operand) !== isNegated;
    case 'in':
    case 'notIn':
      return operand.split(',').some((item) => item.trim() === text) !== isNegated;
    case 'regex':
      return goPattern(operand)?.matcher(text).find() ?? false;
    default:
      return (text === operand) !== isNegated;
  }
}

/** In a condition, a field that is missing or is no number counts as 0. */
export function satisfies(value: Value, operator: Operator, operand: string, spend: Spend): boolean {
  if (operator === 'unique') needsRuntime('the other resources in the cluster (unique)');
  if (operator.startsWith('type')) return typeName(value) === (TESTED_TYPES.get(operator) ?? operand);
  spend(1 + costOf(value) + costOf(operand));
  if (NUMERIC.has(operator)) return compareNumber(operator, numberOf(value) ?? 0, operand);
  const text = textOf(value);
  if (operator === 'regex') spend(Math.ceil((text.length * operand.length) / 16));
  return compareAsText(operator, text, operand);
}

/** A validation rule is stricter than a condition: most of its tests fail on a field that is missing. */
export function canTest(value: Value, operator: Operator): boolean {
  if (NUMERIC.has(operator)) return numberOf(value) !== undefined;
  const allowsMissing =
    ['equals', 'notEquals', 'notExists', 'unique'].includes(operator) || operator.startsWith('type');
  return allowsMissing || (value ?? '') !== '';
}
