import {
  ADMISSION_BINDING,
  ADMISSION_POLICY,
  type AdmissionBindingSpec,
  type AdmissionPolicySpec,
  type MatchResources,
} from '../../api/admission.ts';
import type { Envelope } from '../../api/fields.ts';
import type { PolicyObject } from '../../policy/object.ts';
import type { Policy } from '../../policy/policy.ts';
import type { RuleId } from '../../report/catalogue/index.ts';

/** The server gives every namespace this label, so it is known without state. */
export const NAME_LABEL = 'kubernetes.io/metadata.name';

export type AdmissionPolicy = PolicyObject<Envelope<AdmissionPolicySpec>>;
export type Binding = PolicyObject<Envelope<AdmissionBindingSpec>>;

/** A policy under one of its bindings. */
export interface BoundPolicy {
  readonly rule: RuleId;
  readonly policy: AdmissionPolicy;
  readonly binding: Binding;
}

export interface PolicyBindings {
  readonly bound: readonly BoundPolicy[];
  readonly unbound: readonly AdmissionPolicy[];
  /** Bindings whose policy is missing. */
  readonly dangling: readonly Binding[];
}

export function ruleIdOf(policyName: string): RuleId {
  return `custom.${policyName}`;
}

/** A governing binding reaches only governing policies, so a team's namesake neither replaces nor joins one. */
export function bindingsOf(all: Policy): PolicyBindings {
  const policies = all.objects(ADMISSION_POLICY);
  const byName = new Map<string, AdmissionPolicy[]>();
  for (const policy of policies) {
    const { name } = policy.value.metadata;
    byName.set(name, [...(byName.get(name) ?? []), policy]);
  }
  const bindings = all.objects(ADMISSION_BINDING);
  const bound = bindings.flatMap((binding) =>
    (byName.get(binding.value.spec.policyName) ?? [])
      .filter((policy) => policy.governing || !binding.governing)
      .map((policy) => ({ rule: ruleIdOf(binding.value.spec.policyName), policy, binding })),
  );
  const used = new Set<PolicyObject>(bound.flatMap(({ policy, binding }) => [policy, binding]));
  return {
    bound,
    unbound: policies.filter((policy) => !used.has(policy)),
    dangling: bindings.filter((binding) => !used.has(binding)),
  };
}

function mentions({ value: { spec } }: AdmissionPolicy, words: RegExp): boolean {
  return (
    [...spec.variables, ...spec.matchConditions, ...spec.validations].some(({ expression }) =>
      words.test(expression),
    ) || spec.validations.some(({ messageExpression = '' }) => words.test(messageExpression))
  );
}

/** What a verdict can depend on besides the object. It is told from the policy alone, so state cannot change it. */
export interface Needs {
  /** Whether the object exists already. */
  readonly history: boolean;
  readonly namespace: boolean;
  readonly params: boolean;
  /** What the server keeps from the object that exists, or takes from its clock. */
  readonly serverFields: boolean;
}

export function matchesOf({ policy, binding }: BoundPolicy): MatchResources[] {
  const { matchResources } = binding.value.spec;
  return [policy.value.spec.matchConstraints, ...(matchResources ? [matchResources] : [])];
}

export function selectsByNameAlone({ namespaceSelector }: MatchResources): boolean {
  const { matchLabels = {}, matchExpressions = [] } = namespaceSelector;
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)].every((key) => key === NAME_LABEL);
}

export function needsOf(bound: BoundPolicy): Needs {
  const { policy, binding } = bound;
  const matches = matchesOf(bound);
  const rules = matches.flatMap((match) => [...match.resourceRules, ...match.excludeResourceRules]);
  return {
    history:
      mentions(policy, /\b(?:oldObject|operation)\b/) ||
      rules.some(({ operations: all }) => !all.includes('*') && all.includes('CREATE') !== all.includes('UPDATE')),
    serverFields: mentions(policy, /\b(?:uid|generation|creationTimestamp|status|clusterIPs?)\b/),
    namespace: mentions(policy, /\bnamespaceObject\b/) || !matches.every(selectsByNameAlone),
    params: policy.value.spec.paramKind !== undefined && binding.value.spec.paramRef !== undefined,
  };
}
