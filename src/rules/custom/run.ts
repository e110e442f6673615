import type { AdmissionPolicySpec } from '../../api/admission.ts';
import { type Activation, type CelResult, evaluate, MOST_COST, type Trouble } from '../../cel/evaluate.ts';
import type { Path } from '../../kube/json.ts';
import { SECRET } from '../../kube/kinds.ts';
import { isKind } from '../../kube/object.ts';
import type { Request } from './request.ts';

const LONGEST_MESSAGE = 5 * 1024;

type Validation = AdmissionPolicySpec['validations'][number];

/** A validation that came out false. */
export interface FailedValidation {
  readonly expression: string;
  readonly message: string | undefined;
}

export interface Objection {
  readonly cause: FailedValidation | Trouble;
  /** The expression's place in the policy. */
  readonly path: Path;
  /** The field of the object that the expression read last, which is nearly always the one at fault. */
  readonly field: Path;
}

export interface PolicyRun {
  readonly objections: readonly Objection[];
  readonly cost: number;
}

/** Variables are evaluated on first use, and each sees only those before it. */
function scopeOf(
  { variables }: AdmissionPolicySpec,
  input: Activation['input'],
  budget: Activation['budget'],
): Activation {
  const outcomes = new Map<number, CelResult>();
  const before = (end: number): Activation => ({
    input,
    budget,
    variable(name) {
      budget.left -= variables.length / 16;
      const index = variables.findIndex((variable) => variable.name === name);
      const variable = index < end ? variables[index] : undefined;
      if (!variable) return { trouble: 'unsupported', reason: `variables.${name} is not defined before its use` };
      const outcome = outcomes.get(index) ?? evaluate(variable.expression, before(index));
      outcomes.set(index, outcome);
      return outcome;
    },
  });
  return before(variables.length);
}

function test(expression: string, scope: Activation): boolean | Trouble {
  const outcome = evaluate(expression, scope);
  if ('trouble' in outcome) return outcome;
  return typeof outcome.value === 'boolean'
    ? outcome.value
    : { trouble: 'failed', reason: 'the result is neither true nor false' };
}

function messageOf({ message, messageExpression }: Validation, scope: Activation): string | undefined {
  const outcome = messageExpression ? evaluate(messageExpression, scope) : undefined;
  const text = outcome && 'value' in outcome && typeof outcome.value === 'string' ? outcome.value.trim() : '';
  return text !== '' && text.length <= LONGEST_MESSAGE && !text.includes('\n') ? text : message?.trim();
}

/** One policy on one object with one value of `params`. */
export function runPolicy(spec: AdmissionPolicySpec, request: Request, params: CelResult): PolicyRun {
  const budget = { left: MOST_COST };
  const input = (name: string): CelResult => (name === 'params' ? params : request.input(name));
  const scope = scopeOf(spec, input, budget);
  const done = (objections: readonly Objection[]): PolicyRun => ({
    objections,
    cost: MOST_COST - Math.max(budget.left, 0),
  });
  // An error, a computed message or a computed key could quote a Secret's data.
  const isSecret = isKind(request.object, SECRET);
  const discreet = (trouble: Trouble): Trouble =>
    isSecret && trouble.trouble === 'failed' ? { ...trouble, reason: 'an expression fails on this Secret' } : trouble;

  const lastFieldRead = (expression: string): Path => {
    let last: Path = [];
    const object = {
      value: request.watched((path) => {
        last = path;
      }),
    };
    evaluate(
      expression,
      scopeOf(spec, (name) => (name === 'object' ? object : input(name)), budget),
    );
    return isSecret ? last.slice(0, 1) : last;
  };

  const conditions = spec.matchConditions.map(({ expression }) => test(expression, scope));
  if (conditions.includes(false)) return done([]);
  const undecided = conditions.flatMap((cause, index) =>
    typeof cause === 'boolean'
      ? []
      : [{ cause: discreet(cause), path: ['spec', 'matchConditions', index, 'expression'], field: [] }],
  );
  if (undecided.length > 0) return done(undecided);

  return done(
    spec.validations.flatMap((validation, index) => {
      const { expression } = validation;
      const result = test(expression, scope);
      if (result === true) return [];
      const cause = result
        ? discreet(result)
        : { expression, message: isSecret ? validation.message : messageOf(validation, scope) };
      const isAboutObject = result === false || result.trouble === 'failed';
      return [
        {
          cause,
          path: ['spec', 'validations', index, 'expression'],
          field: isAboutObject ? lastFieldRead(expression) : [],
        },
      ];
    }),
  );
}
