import { CLOCK_KEYS } from '../../../api/katalog/conditions.ts';
import { readBoolean } from '../../../api/katalog/scalars.ts';
import { katalogRoleOf } from '../../../api/katalog.ts';
import type { Value } from '../../../template/values.ts';
import { type ConditionTest, comparisonsOf, conditionsOf, operandFault, satisfies } from '../comparisons.ts';
import { isStated, isTemplate, type Part, partAt, textIn } from '../part.ts';
import { attempt, PlacedFailure, placing, type TemplateScope } from './scope.ts';

/** A failure stands for "cannot tell", and matters only where the other conditions leave the answer open. */
export type ConditionResult = boolean | PlacedFailure;

export function allOf(verdicts: readonly ConditionResult[]): ConditionResult {
  return !verdicts.includes(false) && (verdicts.find((verdict) => verdict !== true) ?? true);
}

function anyOf(verdicts: readonly ConditionResult[]): ConditionResult {
  return verdicts.length === 0 || verdicts.includes(true) || (verdicts.find((verdict) => verdict !== false) ?? false);
}

export function isNegated(condition: Part): boolean {
  return readBoolean(textIn(condition, 'negate')) === true;
}

/** What a condition or a rule tests. In a Motif, as in Orkestra, a `field` that is no path into the data is plain text. */
export function subjectOf(scope: TemplateScope, condition: Part): Value {
  const field = partAt(condition, 'field');
  if (isTemplate(field.value)) return scope.value(field);
  const path = textIn(field);
  return katalogRoleOf(condition.owner) === 'Motif' && !scope.knows(path) ? path : scope.lookUp(path, field);
}

export function compare(scope: TemplateScope, subject: Value, { operator, operand }: ConditionTest): boolean {
  const text = scope.text(operand);
  const fault = operandFault(operator, text);
  if (fault) throw new PlacedFailure(text === '' ? 'absent' : 'evaluation', `${operator} takes ${fault}`, operand);
  return placing(operand, () => satisfies(subject, operator, text, scope.spend));
}

function verdictOf(scope: TemplateScope, condition: Part): ConditionResult {
  const clock = CLOCK_KEYS.find((key) => isStated(partAt(condition, key).value));
  if (clock) return new PlacedFailure('runtime', `the clock (${clock})`, condition);
  const outcome = attempt(() => {
    const subject = subjectOf(scope, condition);
    return comparisonsOf(condition).every((comparison) => compare(scope, subject, comparison));
  });
  if (outcome instanceof PlacedFailure && outcome.kind !== 'absent') return outcome;
  return (outcome === true) !== isNegated(condition);
}

/** Whether the `when` and the `or` of `guarded` both pass. */
export function passes(scope: TemplateScope, guarded: Part): ConditionResult {
  const { all, any } = conditionsOf(guarded);
  const judge = (condition: Part): ConditionResult => verdictOf(scope, condition);
  return allOf([...all.map(judge), anyOf(any.map(judge))]);
}
