import { CLUSTER_PERSONA_KINDS } from '../../api/cluster-persona.ts';
import { QUOTA_KINDS } from '../../api/quota.ts';
import { LIMIT_RANGE, RESOURCE_QUOTA } from '../../kube/kinds.ts';
import { isKind, type KubeObject } from '../../kube/object.ts';
import type { App } from '../rule.ts';

export function isLimiting(object: KubeObject): boolean {
  return isKind(object, RESOURCE_QUOTA) || isKind(object, LIMIT_RANGE);
}

/** Whether its policy or its own objects set a limit. State may hold others. */
export function isLimited({ policy, resources }: App): boolean {
  return (
    [...QUOTA_KINDS, ...CLUSTER_PERSONA_KINDS].some((type) => policy.objectGroups(type).length > 0) ||
    resources.some(({ object }) => isLimiting(object))
  );
}
