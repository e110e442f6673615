import type { AdmissionPolicySpec } from '../../api/admission.ts';
import { once } from '../../api/kind.ts';
import {
  type Activation,
  type CelResult,
  evaluate,
  evaluateCondition,
  evaluateMessage,
  unwrap,
} from '../../cel/evaluate.ts';
import { Meter } from '../../cel/meter.ts';
import { refuse, type Trouble } from '../../cel/trouble.ts';
import { LazyMap } from '../../cel/values.ts';
import type { Path } from '../../kube/json.ts';
import { SECRET } from '../../kube/kinds.ts';
import { isKind } from '../../kube/object.ts';
import type { Budget } from '../../source/budget.ts';
import { cached } from '../collections.ts';
import type { Request } from './request.ts';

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

/** Variables are evaluated on first use, and each sees only those before it. */
function activationOf({ variables }: AdmissionPolicySpec, input: Activation['input'], meter: Meter): Activation {
  const results = new Map<number, CelResult>();
  const before = (end: number): Activation => {
    const value = once(
      () =>
        new LazyMap((name) => {
          meter.work(variables.length);
          const index = variables.findIndex((variable) => variable.name === name);
          const variable = index < end ? variables[index] : undefined;
          if (!variable) refuse(`variables.${name} is not defined before its use`);
          return unwrap(cached(results, index, () => evaluate(variable.expression, before(index))));
        }),
    );
    return { meter, input: (name) => (name === 'variables' ? { value: value() } : input(name)) };
  };
  return before(variables.length);
}

/** One policy on one object with one value of `params`. */
export function runPolicy(spec: AdmissionPolicySpec, request: Request, params: CelResult, budget: Budget): Objection[] {
  const input: Activation['input'] = (name) => (name === 'params' ? params : request.input(name));
  const scope = activationOf(spec, input, new Meter(budget, 'untyped'));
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
      activationOf(spec, (name) => (name === 'object' ? object : input(name)), new Meter(budget, 'untyped')),
    );
    return isSecret ? last.slice(0, 1) : last;
  };

  const conditions = spec.matchConditions.map(({ expression }) => evaluateCondition(expression, scope));
  if (conditions.includes(false)) return [];
  const undecided = conditions.flatMap((cause, index) =>
    typeof cause === 'boolean'
      ? []
      : [{ cause: discreet(cause), path: ['spec', 'matchConditions', index, 'expression'], field: [] }],
  );
  if (undecided.length > 0) return undecided;

  return spec.validations.flatMap((validation, index) => {
    const { expression } = validation;
    const result = evaluateCondition(expression, scope);
    if (result === true) return [];
    const cause = result
      ? discreet(result)
      : {
          expression,
          message: (!isSecret && evaluateMessage(validation.messageExpression, scope)) || validation.message?.trim(),
        };
    const isAboutObject = result === false || result.trouble === 'failed';
    return [
      {
        cause,
        path: ['spec', 'validations', index, 'expression'],
        field: isAboutObject ? lastFieldRead(expression) : [],
      },
    ];
  });
}
