import { ADMISSION_POLICY } from '../../api/admission.ts';
import { checkPolicyExpressions } from '../../cel/admission.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Finding } from '../../report/finding.ts';
import { findingIn } from '../../source/document.ts';
import { type AdmissionPolicy, bindingsOf } from './bindings.ts';
import { unmatchableRules } from './unmatchable.ts';

function expressionFindings({ manifest }: AdmissionPolicy): Finding[] {
  return checkPolicyExpressions(manifest.value, () => {}).map(({ path, message, remedy = '' }) =>
    findingIn(manifest, path, { rule: 'input.unsupported', message: `This expression ${message}.`, remedy }),
  );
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
