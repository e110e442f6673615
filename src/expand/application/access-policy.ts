import type { ApplicationSpec } from '../../api/application.ts';
import type { AccessRule, ExternalRule } from '../../api/application-network.ts';
import type { JsonObject, Path } from '../../kube/json.ts';
import { type Draft, type DraftObject, unlessEmpty } from '../draft.ts';
import { type Blueprint, fromPlatform, fromSpec, metadataOf, selectorOf } from './blueprint.ts';

type AccessPolicy = ApplicationSpec['accessPolicy'];

/** Marks a rule with its place in an access policy: the app's own, or the platform's. */
type Mark = (setting: Path, rule: Draft) => Draft;

const own: Mark = (setting, rule) => fromSpec(['accessPolicy', ...setting], rule);
const added: Mark = (setting, rule) => fromPlatform(['alwaysAllow', 'accessPolicy', ...setting], rule);

const NAMESPACE_LABEL = 'k8s:io.kubernetes.pod.namespace';
const CLUSTER_LABEL = 'k8s:io.cilium.k8s.policy.cluster';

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

function toCidr(ipv4: string): JsonObject {
  return { toCIDR: [ipv4.includes('/') ? ipv4 : `${ipv4}/32`] };
}

/** One kind of peer to a rule: Cilium accepts a mixture and then enforces none of the policy. */
function external({ host, ipv4 = '', ports = [{ port: 443 }] }: ExternalRule): JsonObject {
  if (!host) return { ...toCidr(ipv4), toPorts: toPorts(ports) };
  return { toFQDNs: [host.startsWith('*') ? { matchPattern: host } : { matchName: host }], toPorts: toPorts(ports) };
}

function inbound(policy: AccessPolicy, mark: Mark, namespace: string, ports?: Draft): Draft[] {
  return (policy?.inbound?.rules ?? []).map((peer, index) =>
    mark(['inbound', 'rules', index], { fromEndpoints: endpoints(peer, namespace), toPorts: ports }),
  );
}

function outbound(policy: AccessPolicy, mark: Mark, namespace: string): Draft[] {
  const { rules = [], external: hosts = [] } = policy?.outbound ?? {};
  return [
    ...rules.map((peer, index) => mark(['outbound', 'rules', index], { toEndpoints: endpoints(peer, namespace) })),
    ...hosts.map((peer, index) => mark(['outbound', 'external', index], external(peer))),
  ];
}

/** `toFQDNs` learns addresses from the DNS proxy. Where Cilium runs without one, it rejects a policy that asks for it. */
function nameServers({ platform, spec }: Blueprint): Draft[] {
  const policies = [spec.accessPolicy, platform.alwaysAllow?.accessPolicy];
  const needsProxy = policies.some((policy) => policy?.outbound?.external?.some(({ host }) => host));
  const rules = needsProxy ? { dns: [{ matchPattern: '*' }] } : undefined;
  const port53 = { toPorts: [{ ports: [{ port: '53', protocol: 'ANY' }], rules }] };
  const pods = (labels: JsonObject, namespace = 'kube-system'): JsonObject => ({
    toEndpoints: [{ matchLabels: { ...labels, [NAMESPACE_LABEL]: namespace } }],
  });
  const { podLabels, namespace, ipv4 } = platform.cilium?.nodeLocalDns ?? {};
  const local = [
    ...(podLabels ? [pods(podLabels, namespace)] : []),
    // A range does not match an address that Cilium counts as the node's own.
    ...(ipv4 ? [toCidr(ipv4), { toEntities: ['host'] }] : []),
  ];
  return [
    { ...pods({ 'k8s-app': 'kube-dns' }), ...port53 },
    ...local.map((peer) => fromPlatform(['cilium', 'nodeLocalDns'], { ...peer, ...port53 })),
  ];
}

/** Cilium's own gateway is no pod, so no label can select it. */
function ciliumGateway({ platform, spec }: Blueprint, ports: Draft): Draft[] {
  if (!platform.cilium?.gateway || !spec.ingress.host) return [];
  return [fromPlatform(['cilium', 'gateway'], { fromEntities: ['ingress'], toPorts: ports })];
}

export function ciliumPolicy(blueprint: Blueprint): DraftObject | undefined {
  const { namespace, platform } = blueprint;
  const { accessPolicy, port } = blueprint.spec;
  const always = platform.alwaysAllow?.accessPolicy;
  const ports = toPorts([{ port }]);
  const ingress = unlessEmpty(inbound(accessPolicy, own, namespace, ports));
  const egress = unlessEmpty(outbound(accessPolicy, own, namespace));
  // Cilium refuses a policy without rules.
  if (!ingress && !egress) return undefined;
  // A direction with any rule denies everything else, so the platform's peers join only such a direction.
  const spec = {
    endpointSelector: { matchLabels: selectorOf(blueprint) },
    ingress: ingress && [...ingress, ...inbound(always, added, namespace), ...ciliumGateway(blueprint, ports)],
    egress: egress && [...nameServers(blueprint), ...egress, ...outbound(always, added, namespace)],
  };
  return { apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy', metadata: metadataOf(blueprint), spec };
}
