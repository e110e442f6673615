import type { AccessRule } from '../../api/application-network.ts';
import { type JsonObject, valueAt } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { findingIn, type Manifest } from '../../source/document.ts';
import type { Blueprint } from './blueprint.ts';
import { type Port, portsOf, scrapedPort } from './ports.ts';

// Which pods are the gateway's or Prometheus's is not known, so any rule that could admit them counts.

interface Blocked {
  readonly what: string;
  readonly remedy: string;
}

/** Whether a NetworkPolicy's rule lets in anything from outside the namespace, on this port. */
function opens(
  { from = [], ports = [] }: { from?: JsonObject[]; ports?: JsonObject[] },
  { name, onPod }: Port,
): boolean {
  const covers = ({ port = onPod, endPort = port }: JsonObject): boolean =>
    port === name || (Number(port) <= onPod && onPod <= Number(endPort));
  return (
    (from.length === 0 || from.some((peer) => peer.namespaceSelector ?? peer.ipBlock)) &&
    (ports.length === 0 || ports.some(covers))
  );
}

function isOpen({ spec, platform }: Blueprint, port: Port): boolean {
  const own = spec.networkPolicies?.ingress;
  const added = platform.alwaysAllow?.networkPolicies?.ingress ?? [];
  return own !== undefined && [...own, ...added].some((rule) => opens(rule, port));
}

/** The peers of the Cilium policy that reach this port, without those that name a neighbour in the namespace. */
function peersOn({ spec, platform }: Blueprint, port: Port): AccessRule[] {
  const own = spec.accessPolicy?.inbound?.rules ?? [];
  if (own.length === 0) return [];
  const reaching = own.filter(
    ({ application, namespace }) => port.name === 'http' && (namespace ?? application === '*'),
  );
  return [...reaching, ...(platform.alwaysAllow?.accessPolicy?.inbound?.rules ?? [])];
}

function gatewayNamespace({ platform: { gateway }, namespace }: Blueprint): string {
  return gateway?.podNamespace ?? gateway?.namespace ?? namespace;
}

function blockedRoute(blueprint: Blueprint): Blocked | undefined {
  const { spec, platform, namespace: own } = blueprint;
  const { host, kind } = spec.ingress;
  const [port] = portsOf(spec);
  const hasCiliumPolicy = Boolean(spec.accessPolicy?.inbound?.rules?.length);
  if (!host || !port || isOpen(blueprint, port) || (platform.cilium?.gateway && hasCiliumPolicy)) return undefined;
  const proxy = kind === 'Ingress' ? undefined : gatewayNamespace(blueprint);
  if (peersOn(blueprint, port).some(({ namespace = own }) => !proxy || namespace === '*' || namespace === proxy))
    return undefined;
  const namespace = proxy ?? 'NAMESPACE';
  const rule = hasCiliumPolicy
    ? `{application: "*", namespace: ${namespace}} to spec.accessPolicy.inbound.rules`
    : `{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ${namespace}}}}]} to spec.networkPolicies.ingress`;
  return {
    what: `${proxy ? `the gateway in namespace ${proxy}` : 'an ingress controller'}, so requests for ${host} will not arrive`,
    remedy: `Add ${rule}, or have the platform admit it in alwaysAllow or cilium.gateway of Config.spec.application.`,
  };
}

function blockedScrape(blueprint: Blueprint): Blocked | undefined {
  const port = scrapedPort(blueprint.spec);
  if (!port || isOpen(blueprint, port)) return undefined;
  const gateway = gatewayNamespace(blueprint);
  if (
    peersOn(blueprint, port).some(
      ({ application, namespace }) => namespace !== gateway || application.includes('prometheus'),
    )
  )
    return undefined;
  return {
    what: `Prometheus on port ${port.onPod}, so the ServiceMonitor will scrape nothing`,
    remedy: `Add {from: [{namespaceSelector: {}}], ports: [{port: ${port.onPod}}]} to spec.networkPolicies.ingress, have the platform admit Prometheus in Config.spec.application.alwaysAllow, or set spec.observability.prometheusMetrics.enabled: false.`,
  };
}

/** What the Application asks to be sent, and then does not let in. */
export function blockedTraffic(blueprint: Blueprint, manifest: Manifest): Finding[] {
  const { name, namespace, spec } = blueprint;
  const byCilium = Boolean(spec.accessPolicy?.inbound?.rules?.length);
  if (!byCilium && !valueAt(spec.networkPolicies, 'ingress')) return [];
  const path = byCilium ? ['spec', 'accessPolicy', 'inbound'] : ['spec', 'networkPolicies', 'ingress'];
  const type = byCilium
    ? { apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy' }
    : { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };
  return [blockedRoute(blueprint), blockedScrape(blueprint)]
    .filter((blocked) => blocked !== undefined)
    .map(({ what, remedy }) =>
      findingIn(manifest, path, {
        rule: 'application.blocked-traffic',
        message: `${path.join('.')} does not admit ${what}, unless another policy in the cluster does.`,
        remedy,
        object: { ...type, namespace, name },
      }),
    );
}
