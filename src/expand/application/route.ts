import type { Path } from '../../kube/json.ts';
import type { Draft, DraftObject } from '../draft.ts';
import { type Blueprint, eachFrom, fromPlatform, fromSpec, metadataOf } from './blueprint.ts';
import type { EffectiveSpec } from './spec.ts';

const GATEWAY_GROUP = 'gateway.networking.k8s.io';

/** Each with the field of the spec that it comes from. */
export function hostsOf({ ingress: { host, additionalHosts = [] } }: EffectiveSpec): [host: string, setting: Path][] {
  if (!host) return [];
  const more = additionalHosts.map((it, index): [string, Path] => [it, ['ingress', 'additionalHosts', index]]);
  return [[host, ['ingress', 'host']], ...more];
}

function ingress(blueprint: Blueprint, hosts: readonly Draft[], prefixes: readonly Draft[]): DraftObject {
  const { tls, annotations } = blueprint.spec.ingress;
  const backend = { service: { name: blueprint.name, port: { name: 'http' } } };
  const paths = prefixes.map((path) => ({ path, pathType: 'Prefix', backend }));
  const spec = {
    ingressClassName: fromPlatform(['ingressClassName'], blueprint.platform.ingressClassName),
    rules: hosts.map((host) => ({ host, http: { paths } })),
    tls: fromSpec(['ingress', 'tls'], tls && [fromSpec(['ingress', 'tls'], { hosts, ...tls })]),
  };
  const metadata = metadataOf(blueprint, { annotations: eachFrom(fromSpec, ['ingress', 'annotations'], annotations) });
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec };
}

/** Every server default is written out: Argo CD shows a route that lacks one as out of sync for ever. */
function gatewayRoute(
  blueprint: Blueprint,
  hostnames: readonly Draft[],
  prefixes: readonly Draft[],
): DraftObject | undefined {
  const { name, namespace, sectionName } = blueprint.platform.gateway ?? {};
  if (!name) return undefined;
  const { kind } = blueprint.spec.ingress;
  const port = fromSpec(['service', 'port'], blueprint.spec.service.port);
  const rule = {
    matches: kind === 'HTTPRoute' ? prefixes.map((value) => ({ path: { type: 'PathPrefix', value } })) : undefined,
    backendRefs: [{ group: '', kind: 'Service', name: blueprint.name, port, weight: 1 }],
  };
  const parent = fromPlatform(['gateway'], { group: GATEWAY_GROUP, kind: 'Gateway', name, namespace, sectionName });
  const spec = { parentRefs: [parent], hostnames, rules: [rule] };
  return { apiVersion: `${GATEWAY_GROUP}/v1`, kind, metadata: metadataOf(blueprint), spec };
}

export function route(blueprint: Blueprint): DraftObject | undefined {
  const { kind, paths } = blueprint.spec.ingress;
  const hosts = hostsOf(blueprint.spec).map(([host, setting]) => fromSpec(setting, host));
  if (hosts.length === 0) return undefined;
  const prefixes = paths.map((path, index) => fromSpec(['ingress', 'paths', index], path));
  return (kind === 'Ingress' ? ingress : gatewayRoute)(blueprint, hosts, prefixes);
}
