import { describeObject } from '../../kube/object.ts';
import { isEnabled } from '../../report/grade.ts';
import { findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

export const placement: ObjectRule = {
  scope: 'object',
  ids: ['output.foreign-namespace'],
  check(resource, app) {
    const { namespace } = resource.object.metadata;
    if (namespace === app.namespace) return [];
    const rule = namespace === undefined ? 'output.cluster-scoped' : 'output.foreign-namespace';
    if (!isEnabled(rule, app.policy.grading(namespace ?? app.namespace))) return [];
    const subject = describeObject(resource.object);
    if (namespace === undefined) {
      const message = `${subject} is cluster-scoped, and this app may only manage namespace ${app.namespace}.`;
      return [
        findingAt(resource, ['kind'], { rule, message, remedy: 'Move it to an app that may manage the cluster.' }),
      ];
    }
    const message = `${subject} is outside the app's destination, namespace ${app.namespace}.`;
    const remedy = `Remove metadata.namespace, or move it to an app for ${namespace}. Locally, give the destination with --namespace.`;
    return [findingAt(resource, ['metadata', 'namespace'], { rule, message, remedy })];
  },
};
