import { HELM_HOOK } from '../../host/helm.ts';
import { annotationOf, describeObject } from '../../kube/object.ts';
import { podOf } from '../../kube/workload.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

/** kustomize-controller knows no hooks. That matters for those that run, and not for their ServiceAccounts and the like. */
export const helmHooks: ObjectRule = {
  scope: 'object',
  ids: ['output.helm-hook'],
  check(resource, { host }) {
    const { object, implied } = resource;
    const hook = host?.name === 'flux' && !implied ? annotationOf(object, HELM_HOOK) : undefined;
    if (hook === undefined || host?.drops(object) || !podOf(object)) return [];
    const when = /delete|rollback/.test(hook)
      ? 'now, though nothing is being removed'
      : 'once, in no order with the rest';
    return [
      findingAt(resource, ['metadata', 'annotations', HELM_HOOK], {
        rule: 'output.helm-hook',
        message: `${describeObject(object)} is a ${quoteValue(hook)} hook of Helm's, but Flux will apply it as a plain object, so it runs ${when}.`,
        remedy: "Switch it off in the chart's values, or deploy the chart with a HelmRelease.",
      }),
    ];
  },
};
