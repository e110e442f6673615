import type { ApplicationSpec } from '../../api/application.ts';
import type { AccessRule, ExternalRule } from '../../api/application-network.ts';
import type { JsonObject, Path } from '../../kube/json.ts';
import {
  type Blueprint,
  fromPlatform,
  fromSpec,
  type GeneratedObject,
  type Link,
  metadataOf,
  selectorOf,
} from './blueprint.ts';

type AccessPolicy = ApplicationSpec['accessPolicy'];

interface CiliumRule {
  readonly rule: JsonObject;
  /** Within an access policy. */
  readonly setting?: Path;
  readonly byPlatform?: true;
}

const NAMESPACE_LABEL = 'k8s:io.kubernetes.pod.namespace';
const CLUSTER_LABEL = 'k8s:io.cilium.k8s.policy.cluster';

// `toFQDNs` learns addresses from the DNS proxy, which only `rules.dns` switches on.
const DNS: CiliumRule = {
  rule: {
    toEndpoints: [{ matchLabels: { 'k8s-app': 'kube-dns', [NAMESPACE_LABEL]: 'kube-system' } }],
    toPorts: [{ ports: [{ port: '53', protocol: 'ANY' }], rules: { dns: [{ matchPattern: '*' }] } }],
  },
};

function endpoints({ application, namespace, cluster }: AccessRule, ownNamespace: string): JsonObject[] {
  const matchLabels = {
    ...(application !== '*' && { app: application }),
    ...(namespace !== '*' && { [NAMESPACE_LABEL]: namespace ?? ownNamespace }),
    ...(cluster && { [CLUSTER_LABEL]: cluster }),
  };
  // A selector that does not mention the namespace means the policy's own.
  const matchExpressions = namespace === '*' ? [{ key: NAMESPACE_LABEL, operator: 'Exists' }] : undefined;
  return [{ matchLabels: Object.keys(matchLabels).length > 0 ? matchLabels : undefined, matchExpressions }];
}

function toPorts(ports: NonNullable<ExternalRule['ports']>): JsonObject[] {
  return [{ ports: ports.map(({ port, protocol = 'TCP' }) => ({ port: String(port), protocol })) }];
}

/** One kind of peer to a rule: Cilium accepts a mixture and then enforces none of the policy. */
function external({ host, ipv4 = '', ports = [{ port: 443 }] }: ExternalRule): JsonObject {
  if (!host) return { toCIDR: [ipv4.includes('/') ? ipv4 : `${ipv4}/32`], toPorts: toPorts(ports) };
  return { toFQDNs: [host.startsWith('*') ? { matchPattern: host } : { matchName: host }], toPorts: toPorts(ports) };
}

function inbound(policy: AccessPolicy, namespace: string, port?: number): CiliumRule[] {
  return (policy?.inbound?.rules ?? []).map((peer, index) => ({
    rule: { fromEndpoints: endpoints(peer, namespace), toPorts: port === undefined ? undefined : toPorts([{ port }]) },
    setting: ['inbound', 'rules', index],
  }));
}

function outbound(policy: AccessPolicy, namespace: string): CiliumRule[] {
  const { rules = [], external: hosts = [] } = policy?.outbound ?? {};
  return [
    ...rules.map((peer, index) => ({
      rule: { toEndpoints: endpoints(peer, namespace) },
      setting: ['outbound', 'rules', index],
    })),
    ...hosts.map((peer, index) => ({ rule: external(peer), setting: ['outbound', 'external', index] })),
  ];
}

/** A direction with any rule denies everything else, so the platform's peers join only such a direction. */
function restricted(own: readonly CiliumRule[], always: readonly CiliumRule[]): CiliumRule[] {
  return own.length === 0 ? [] : [...own, ...always.map((it): CiliumRule => ({ ...it, byPlatform: true }))];
}

function linksOf(direction: string, rules: readonly CiliumRule[]): Link[] {
  return rules.flatMap(({ setting, byPlatform }, index) => {
    const output = ['spec', direction, index];
    if (!setting) return [];
    return byPlatform
      ? fromPlatform(output, 'alwaysAllow', 'accessPolicy', ...setting)
      : fromSpec(output, 'accessPolicy', ...setting);
  });
}

export function ciliumPolicy(blueprint: Blueprint): GeneratedObject | undefined {
  const {
    namespace,
    platform,
    spec: { accessPolicy, port },
  } = blueprint;
  if (!accessPolicy) return undefined;
  const always = platform.alwaysAllow?.accessPolicy;
  const ingress = restricted(inbound(accessPolicy, namespace, port), inbound(always, namespace));
  const allowed = restricted(outbound(accessPolicy, namespace), outbound(always, namespace));
  const egress = allowed.length > 0 ? [DNS, ...allowed] : [];
  // Cilium refuses a policy without rules.
  if (ingress.length + egress.length === 0) return undefined;

  const listOf = (rules: readonly CiliumRule[]): JsonObject[] | undefined =>
    rules.length > 0 ? rules.map(({ rule }) => rule) : undefined;
  const spec = {
    endpointSelector: { matchLabels: selectorOf(blueprint) },
    ingress: listOf(ingress),
    egress: listOf(egress),
  };
  return {
    object: { apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy', metadata: metadataOf(blueprint), spec },
    links: () => [...linksOf('ingress', ingress), ...linksOf('egress', egress)],
  };
}
