import { POLICY_KINDS } from '../../api/kinds.ts';
import { jsonEquals } from '../../kube/json.ts';
import { describeObject, isKind, nameOf } from '../../kube/object.ts';
import { appliesTo } from '../../policy/object.ts';
import { sourceOf } from '../../source/document.ts';
import { findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

export const conflicts: ObjectRule = {
  scope: 'object',
  ids: ['policy.conflict'],
  check(resource, app) {
    const { object } = resource;
    const type = app.policy.source === 'platform' && POLICY_KINDS.find((kind) => isKind(object, kind));
    if (!type) return [];
    const namesakes = app.policy
      .objects(type)
      .filter(({ layer, manifest }) => layer === 'platform' && nameOf(manifest.value) === nameOf(object))
      .filter((it) => appliesTo(it, object.metadata.namespace ?? app.namespace));
    const [theirs] = namesakes;
    if (!theirs || namesakes.some(({ manifest }) => jsonEquals(manifest.value.spec, object.spec))) return [];
    return [
      findingAt(resource, ['metadata', 'name'], {
        rule: 'policy.conflict',
        message: `${describeObject(object)} differs from the one in platform policy, and would replace it in the cluster.`,
        remedy: 'Rename or remove it, or ask the platform team to change theirs.',
        related: sourceOf(theirs.manifest),
        measure: { of: ['spec'] },
      }),
    ];
  },
};
