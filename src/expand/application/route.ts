import { type Blueprint, fromPlatform, fromSpec, type GeneratedObject, metadataOf } from './blueprint.ts';
import { HTTP_SERVICE_PORT } from './ports.ts';

const GATEWAY_GROUP = 'gateway.networking.k8s.io';

function ingress(blueprint: Blueprint, host: string): GeneratedObject {
  const { annotations = {} } = blueprint.spec.ingress;
  const backend = { service: { name: blueprint.name, port: { name: 'http' } } };
  const spec = {
    ingressClassName: blueprint.platform.ingressClassName,
    rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  };
  return {
    object: { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: metadataOf(blueprint, annotations), spec },
    links: () => [
      fromPlatform(['spec', 'ingressClassName'], 'ingressClassName'),
      fromSpec(['spec', 'rules', 0, 'host'], 'ingress', 'host'),
      ...Object.keys(annotations).map((key) =>
        fromSpec(['metadata', 'annotations', key], 'ingress', 'annotations', key),
      ),
    ],
  };
}

/** Every server default is written out: Argo CD shows a route that lacks one as out of sync for ever. */
function gatewayRoute(blueprint: Blueprint, host: string): GeneratedObject | undefined {
  const { gateway } = blueprint.platform;
  if (!gateway?.name) return undefined;
  const { kind } = blueprint.spec.ingress;
  const rule = {
    matches: kind === 'HTTPRoute' ? [{ path: { type: 'PathPrefix', value: '/' } }] : undefined,
    backendRefs: [{ group: '', kind: 'Service', name: blueprint.name, port: HTTP_SERVICE_PORT, weight: 1 }],
  };
  const spec = {
    parentRefs: [{ group: GATEWAY_GROUP, kind: 'Gateway', ...gateway }],
    hostnames: [host],
    rules: [rule],
  };
  return {
    object: { apiVersion: `${GATEWAY_GROUP}/v1`, kind, metadata: metadataOf(blueprint), spec },
    links: () => [
      fromPlatform(['spec', 'parentRefs', 0], 'gateway'),
      fromSpec(['spec', 'hostnames', 0], 'ingress', 'host'),
    ],
  };
}

export function route(blueprint: Blueprint): GeneratedObject | undefined {
  const { host, kind } = blueprint.spec.ingress;
  if (!host) return undefined;
  return kind === 'Ingress' ? ingress(blueprint, host) : gatewayRoute(blueprint, host);
}
