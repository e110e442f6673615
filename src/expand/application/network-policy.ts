import { type DraftObject, unlessEmpty } from '../draft.ts';
import { type Blueprint, fromPlatform, fromSpec, metadataOf, selectorOf } from './blueprint.ts';

const POLICY_TYPES = { ingress: 'Ingress', egress: 'Egress' } as const;

export function networkPolicy(blueprint: Blueprint): DraftObject | undefined {
  const own = blueprint.spec.networkPolicies ?? {};
  const always = blueprint.platform.alwaysAllow?.networkPolicies ?? {};
  // A direction that is named denies all but its rules, even if it has none.
  const directions = (['ingress', 'egress'] as const).filter((direction) => own[direction]);
  if (directions.length === 0) return undefined;

  const rules = directions.map((direction) => {
    const added = (always[direction] ?? []).map((rule, index) =>
      fromPlatform(['alwaysAllow', 'networkPolicies', direction, index], rule),
    );
    return [direction, fromSpec(['networkPolicies', direction], unlessEmpty([...(own[direction] ?? []), ...added]))];
  });
  const spec = {
    podSelector: { matchLabels: selectorOf(blueprint) },
    policyTypes: directions.map((direction) => POLICY_TYPES[direction]),
    ...Object.fromEntries(rules),
  };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: metadataOf(blueprint), spec };
}
