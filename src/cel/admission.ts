import { type JsonObject, listAt, type Path, stringAt } from '../kube/json.ts';
import type { SchemaProblem } from '../kube/schema/problem.ts';
import type { Spend } from '../source/budget.ts';
import { checkExpression, notCompiling } from './check.ts';
import { refuse } from './trouble.ts';
import { type CelType, DYN } from './types.ts';

const REQUEST = { object: DYN, oldObject: DYN, request: DYN, authorizer: DYN };

/** Where a policy has expressions, and the type that each must have. */
const POLICY_EXPRESSIONS = [
  ['variables', 'expression', 'dyn'],
  ['matchConditions', 'expression', 'bool'],
  ['validations', 'expression', 'bool'],
  ['validations', 'messageExpression', 'string'],
  ['auditAnnotations', 'valueExpression', 'string'],
] as const;

interface Site {
  readonly path: Path;
  readonly inputs: Readonly<Record<string, CelType>>;
  readonly result: string;
}

function checkAt(object: JsonObject, { path, inputs, result }: Site, spend: Spend): SchemaProblem[] {
  const expression = stringAt(object, ...path)?.trim();
  spend(expression?.length ?? 0);
  const checked = expression && checkExpression(expression, inputs, result);
  return checked && 'trouble' in checked ? [notCompiling(path, checked)] : [];
}

/** The expressions of a ValidatingAdmissionPolicy that do not compile. A variable sees only those before it. */
export function checkPolicyExpressions(policy: JsonObject, spend: Spend): SchemaProblem[] {
  const positions = new Map(
    listAt(policy, 'spec', 'variables')
      .map((it, index) => [stringAt(it, 'name'), index] as const)
      .reverse(),
  );
  const before = (end: number): CelType => ({
    name: 'map',
    field: (name) =>
      (positions.get(name) ?? end) < end ? DYN : refuse(`variables.${name} is not defined before its use`),
  });
  return POLICY_EXPRESSIONS.flatMap(([list, field, result]) =>
    listAt(policy, 'spec', list).flatMap((_, index) => {
      const inputs = {
        ...REQUEST,
        params: DYN,
        namespaceObject: DYN,
        variables: before(list === 'variables' ? index : Infinity),
      };
      return checkAt(policy, { path: ['spec', list, index, field], inputs, result }, spend);
    }),
  );
}

export function checkWebhookConditions(configuration: JsonObject, spend: Spend): SchemaProblem[] {
  return listAt(configuration, 'webhooks').flatMap((webhook, index) =>
    listAt(webhook, 'matchConditions').flatMap((_, at) => {
      const path = ['webhooks', index, 'matchConditions', at, 'expression'];
      return checkAt(configuration, { path, inputs: { ...REQUEST, namespaceObject: DYN }, result: 'bool' }, spend);
    }),
  );
}
