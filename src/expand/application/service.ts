import { type Blueprint, fromPlatform, fromSpec, type GeneratedObject, metadataOf, selectorOf } from './blueprint.ts';
import { portsOf } from './ports.ts';

export function service(blueprint: Blueprint): GeneratedObject {
  const { host, kind } = blueprint.spec.ingress;
  const ports = portsOf(blueprint.spec).map(({ name, onService }) => ({
    name,
    port: onService,
    targetPort: name,
    protocol: 'TCP',
    // Tells the gateway to speak HTTP/2 without TLS, as gRPC needs.
    appProtocol: name === 'http' && host && kind === 'GRPCRoute' ? 'kubernetes.io/h2c' : undefined,
  }));
  return {
    object: {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: metadataOf(blueprint),
      spec: { selector: selectorOf(blueprint), ports },
    },
    links: () => [fromSpec(['spec', 'ports', 0, 'appProtocol'], 'ingress', 'kind')],
  };
}

export function serviceMonitor(blueprint: Blueprint): GeneratedObject | undefined {
  const { enabled, path, port } = blueprint.spec.observability.prometheusMetrics;
  if (!enabled) return undefined;
  const scraped = portsOf(blueprint.spec).find(({ name, onPod }) => port === name || port === onPod);
  const platformLabels = blueprint.platform.serviceMonitorLabels ?? {};
  const metadata = metadataOf({ ...blueprint, labels: { ...blueprint.labels, ...platformLabels } });
  const spec = { selector: { matchLabels: selectorOf(blueprint) }, endpoints: [{ port: scraped?.name, path }] };
  return {
    object: { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', metadata, spec },
    links: () => [
      fromSpec(['spec', 'endpoints', 0], 'observability', 'prometheusMetrics'),
      ...Object.keys(platformLabels).map((key) =>
        fromPlatform(['metadata', 'labels', key], 'serviceMonitorLabels', key),
      ),
    ],
  };
}
