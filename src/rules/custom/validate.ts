import { ADMISSION_POLICY } from '../../api/admission.ts';
import { checkExpression } from '../../cel/check.ts';
import { refuse } from '../../cel/trouble.ts';
import { type CelType, DYN } from '../../cel/types.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Finding } from '../../report/finding.ts';
import { findingIn } from '../../source/document.ts';
import { type AdmissionPolicy, bindingsOf, type Expression, expressionsOf } from './bindings.ts';
import { unmatchableRules } from './unmatchable.ts';

const INPUTS = { object: DYN, oldObject: DYN, request: DYN, params: DYN, namespaceObject: DYN, authorizer: DYN };

function faultOf({ text, path: [, list, index, field] }: Expression, policy: AdmissionPolicy): string | undefined {
  const visible = policy.value.spec.variables.slice(0, list === 'variables' ? Number(index) : undefined);
  const variables: CelType = {
    name: 'map',
    field: (name) =>
      visible.some((it) => it.name === name) ? DYN : refuse(`variables.${name} is not defined before its use`),
  };
  const result = list === 'variables' ? 'dyn' : field === 'messageExpression' ? 'string' : 'bool';
  const checked = checkExpression(text, { ...INPUTS, variables }, result);
  return 'trouble' in checked ? checked.reason : undefined;
}

function expressionFindings(policy: AdmissionPolicy): Finding[] {
  return expressionsOf(policy).flatMap((expression) => {
    const reason = faultOf(expression, policy);
    if (!reason) return [];
    return findingIn(policy.manifest, expression.path, {
      rule: 'input.unsupported',
      message: `This expression cannot be evaluated: ${reason}.`,
      remedy: 'Correct it, or rewrite it with the functions that docs/cel.md lists.',
    });
  });
}

/** What `plugin policy check` says about admission policies, before any object meets them. */
export function validateAdmissionPolicies(policy: Policy): readonly Finding[] {
  const { bound, unbound, dangling } = bindingsOf(policy);
  return [
    ...policy.objects(ADMISSION_POLICY).flatMap(expressionFindings),
    ...unmatchableRules(bound, policy),
    ...unbound.map(({ manifest, value }) =>
      findingIn(manifest, ['metadata', 'name'], {
        rule: 'policy.ignored',
        message: `No binding names the policy ${value.metadata.name}, so it is not enforced.`,
        remedy: `Add a ValidatingAdmissionPolicyBinding with policyName: ${value.metadata.name}.`,
      }),
    ),
    ...dangling.map(({ manifest, value }) =>
      findingIn(manifest, ['spec', 'policyName'], {
        rule: 'input.invalid',
        message: `There is no ValidatingAdmissionPolicy named ${value.spec.policyName}.`,
        remedy: 'Correct policyName, or add the policy.',
      }),
    ),
  ];
}
