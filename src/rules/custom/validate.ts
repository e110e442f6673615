import { ADMISSION_POLICY } from '../../api/admission.ts';
import { findUnsupported } from '../../cel/evaluate.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Finding } from '../../report/finding.ts';
import { findingIn } from '../../source/document.ts';
import { type AdmissionPolicy, bindingsOf, type Expression, expressionsOf } from './bindings.ts';
import { unmatchableRules } from './unmatchable.ts';

function undefinedVariable({ text, path: [, list, index] }: Expression, policy: AdmissionPolicy): string | undefined {
  const visible = policy.value.spec.variables.slice(0, list === 'variables' ? Number(index) : undefined);
  const used = [...text.matchAll(/(?<![\w.'"])variables\.(\w+)/g)].map(([, name]) => name);
  const missing = used.find((name) => !visible.some((variable) => variable.name === name));
  return missing && `variables.${missing} is not defined before its use`;
}

function expressionFindings(policy: AdmissionPolicy): Finding[] {
  return expressionsOf(policy).flatMap((expression) => {
    const reason = findUnsupported(expression.text) ?? undefinedVariable(expression, policy);
    if (!reason) return [];
    return findingIn(policy.manifest, expression.path, {
      rule: 'input.unsupported',
      message: `This expression cannot be evaluated: ${reason}.`,
      remedy: 'Correct it, or rewrite it with the functions that docs/custom-rules.md lists.',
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
