import type { KubeObject } from '../../kube/object.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';
import { checksFor } from '../../kube/validation/index.ts';
import type { App, Rule, RuleFamily } from '../rule.ts';
import { anyDefinitionOf } from './definitions.ts';
import { schemaFields } from './fields.ts';
import { servedKinds } from './kinds.ts';
import { objectSize } from './size.ts';

/** A CRD, an admission policy, a webhook, or a custom resource whose CRD may be at hand. */
function mayInvolveCel(object: KubeObject, app: App, hasState: boolean): boolean {
  if (/^(?:apiextensions|admissionregistration)\./.test(object.apiVersion)) return true;
  return !preparedKind(object.apiVersion, object.kind) && (hasState || anyDefinitionOf(object, app) !== undefined);
}

async function celRules(): Promise<Rule[]> {
  return [(await import('./crd-rules.ts')).crdRules, (await import('./expressions.ts')).writtenExpressions];
}

export const schemaRules: RuleFamily = async (apps, hasState) => {
  const checks = await checksFor(apps.flatMap(({ resources }) => resources.map(({ object }) => object)));
  const needsCel = apps.some((app) => app.resources.some(({ object }) => mayInvolveCel(object, app, hasState)));
  return [schemaFields(checks), ...(needsCel ? await celRules() : []), servedKinds, objectSize];
};
