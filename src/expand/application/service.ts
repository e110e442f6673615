import type { JsonObject } from '../../kube/json.ts';
import { type DraftObject, unlessEmpty } from '../draft.ts';
import { type Blueprint, eachFrom, fromPlatform, fromSpec, metadataOf, selectorOf } from './blueprint.ts';
import { portsOf, scrapedPort } from './ports.ts';

export function service(blueprint: Blueprint): DraftObject {
  const { host, kind } = blueprint.spec.ingress;
  // Tells the gateway to speak HTTP/2 without TLS, as gRPC needs.
  const appProtocol = fromSpec(['ingress', 'kind'], host && kind === 'GRPCRoute' ? 'kubernetes.io/h2c' : undefined);
  const ports = portsOf(blueprint.spec).map(({ name, onService }) => ({
    name,
    port: onService,
    targetPort: name,
    protocol: 'TCP',
    ...(name === 'http' && { port: fromSpec(['service', 'port'], onService), appProtocol }),
  }));
  const spec = { selector: selectorOf(blueprint), ports };
  return { apiVersion: 'v1', kind: 'Service', metadata: metadataOf(blueprint), spec };
}

/** Prometheus escapes a `?` in the path, so a query has to go into `params`. */
function splitQuery(target: string): JsonObject {
  const [path = '', ...rest] = target.split('?');
  const query = new URLSearchParams(rest.join('?'));
  return { path, params: unlessEmpty(Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)]))) };
}

export function serviceMonitor(blueprint: Blueprint): DraftObject | undefined {
  const { platform, spec: own } = blueprint;
  const port = scrapedPort(own);
  if (!port) return undefined;
  const endpoint = { port: port.name, ...splitQuery(own.observability.prometheusMetrics.path) };
  const labels = eachFrom(fromPlatform, ['serviceMonitorLabels'], platform.serviceMonitorLabels);
  const spec = {
    selector: { matchLabels: selectorOf(blueprint) },
    endpoints: [fromSpec(['observability', 'prometheusMetrics'], endpoint)],
  };
  return {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'ServiceMonitor',
    metadata: metadataOf(blueprint, { labels }),
    spec,
  };
}
