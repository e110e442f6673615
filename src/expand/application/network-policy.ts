import type { JsonObject } from '../../kube/json.ts';
import {
  type Blueprint,
  fromPlatform,
  fromSpec,
  type GeneratedObject,
  type Link,
  metadataOf,
  selectorOf,
} from './blueprint.ts';

const POLICY_TYPES = { ingress: 'Ingress', egress: 'Egress' } as const;

export function networkPolicy(blueprint: Blueprint): GeneratedObject | undefined {
  const own = blueprint.spec.networkPolicies ?? {};
  const always = blueprint.platform.alwaysAllow?.networkPolicies ?? {};
  // A direction that is named denies all but its rules, even if it has none.
  const directions = (['ingress', 'egress'] as const).filter((direction) => own[direction]);
  if (directions.length === 0) return undefined;

  const rules = directions.map((direction): [string, JsonObject[] | undefined] => {
    const all = [...(own[direction] ?? []), ...(always[direction] ?? [])];
    return [direction, all.length > 0 ? all : undefined];
  });
  const spec = {
    podSelector: { matchLabels: selectorOf(blueprint) },
    policyTypes: directions.map((direction) => POLICY_TYPES[direction]),
    ...Object.fromEntries(rules),
  };
  const links = (): Link[] =>
    directions.flatMap((direction) => [
      fromSpec(['spec', direction], 'networkPolicies', direction),
      ...(always[direction] ?? []).map((_, index) =>
        fromPlatform(
          ['spec', direction, (own[direction]?.length ?? 0) + index],
          'alwaysAllow',
          'networkPolicies',
          direction,
          index,
        ),
      ),
    ]);
  return {
    object: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: metadataOf(blueprint), spec },
    links,
  };
}
