import { checkPolicyExpressions, checkWebhookConditions } from '../../cel/admission.ts';
import { checkDefinitionRules } from '../../cel/crd/definition.ts';
import { CRD } from '../../kube/kinds.ts';
import { groupOf, isKind, type KubeObject } from '../../kube/object.ts';
import type { SchemaProblem } from '../../kube/schema/problem.ts';
import type { Spend } from '../../source/budget.ts';
import type { ObjectRule } from '../rule.ts';
import { refusalsOf } from './doubts.ts';
import { findingOf } from './fields.ts';

function problemsOf(object: KubeObject, spend: Spend): SchemaProblem[] {
  if (isKind(object, CRD)) return checkDefinitionRules(object, spend);
  if (groupOf(object.apiVersion) !== 'admissionregistration.k8s.io') return [];
  return object.kind === 'ValidatingAdmissionPolicy'
    ? checkPolicyExpressions(object, spend)
    : checkWebhookConditions(object, spend);
}

/** The server compiles the CEL in a CRD, an admission policy or a webhook before it stores the object. */
export const writtenExpressions: ObjectRule = {
  scope: 'object',
  ids: ['output.schema'],
  check(resource, app, { state }) {
    const problems = problemsOf(resource.object, (amount) => app.budget.spend('steps', amount));
    return refusalsOf(resource, { schema: 'built-in', problems }, app, state).map((it) => findingOf(it, resource));
  },
};
