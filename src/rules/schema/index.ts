import type { KubeObject } from '../../kube/object.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';
import { checksFor } from '../../kube/validation/index.ts';
import type { Rule, RuleFamily } from '../rule.ts';
import { schemaFields } from './fields.ts';
import { servedKinds } from './kinds.ts';
import { objectSize } from './size.ts';

/** A custom resource, a CRD, an admission policy or a webhook. */
function mayInvolveCel({ apiVersion, kind }: KubeObject): boolean {
  return /^(?:apiextensions|admissionregistration)\./.test(apiVersion) || !preparedKind(apiVersion, kind);
}

async function celRules(): Promise<Rule[]> {
  return [(await import('./crd-rules.ts')).crdRules, (await import('./expressions.ts')).writtenExpressions];
}

export const schemaRules: RuleFamily = async (apps) => {
  const objects = apps.flatMap(({ resources }) => resources.map(({ object }) => object));
  const checks = await checksFor(objects);
  const cel = objects.some(mayInvolveCel) ? await celRules() : [];
  return [schemaFields(checks), ...cel, servedKinds, objectSize];
};
