import { CLOCK_KEYS } from '../../../api/katalog/conditions.ts';
import { readBoolean } from '../../../api/katalog/scalars.ts';
import type { Value } from '../../../template/values.ts';
import { type Comparison, comparisonsOf, conditionsOf, operandFault, satisfies } from '../comparisons.ts';
import { isStated, isTemplate, type Part, partAt, textIn } from '../part.ts';
import { attempt, PlacedFailure, placing, type Scope } from './scope.ts';

/** A failure stands for "cannot tell", and matters only where the other conditions leave the answer open. */
export type Verdict = boolean | PlacedFailure;

export function allOf(verdicts: readonly Verdict[]): Verdict {
  return !verdicts.includes(false) && (verdicts.find((verdict) => verdict !== true) ?? true);
}

function anyOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.length === 0 || verdicts.includes(true) || (verdicts.find((verdict) => verdict !== false) ?? false);
}

export function isNegated(condition: Part): boolean {
  return readBoolean(textIn(condition, 'negate')) === true;
}

/** What a condition or a rule tests. In a Motif, as in Orkestra, a `field` that is no path into the data is plain text. */
export function subjectOf(scope: Scope, condition: Part): Value {
  const field = partAt(condition, 'field');
  if (isTemplate(field.value)) return scope.value(field);
  const path = textIn(field);
  return condition.owner.kind === 'Motif' && !scope.knows(path) ? path : scope.lookUp(path, field);
}

export function compare(scope: Scope, subject: Value, { operator, operand }: Comparison): boolean {
  const text = scope.text(operand);
  const fault = operandFault(operator, text);
  if (fault) throw new PlacedFailure(text === '' ? 'absent' : 'evaluation', `${operator} takes ${fault}`, operand);
  return placing(operand, () => satisfies(subject, operator, text, scope.charge));
}

function verdictOf(scope: Scope, condition: Part): Verdict {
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
export function passes(scope: Scope, guarded: Part): Verdict {
  const { all, any } = conditionsOf(guarded);
  const judge = (condition: Part): Verdict => verdictOf(scope, condition);
  return allOf([...all.map(judge), anyOf(any.map(judge))]);
}
