import type { EntryOf } from '../../../api/katalog/resources.ts';
import { type Draft, type DraftObject, from, unlessEmpty } from '../../draft.ts';
import { type Builders, type Building, markedMap, ownerSelector } from './builder.ts';

type Policy = EntryOf<'networkPolicies'>;
type Peer = NonNullable<NonNullable<Policy['ingress']>[number]['from']>[number];

function service(entry: EntryOf<'services'>, building: Building): DraftObject {
  const type = entry.type ?? 'ClusterIP';
  if (entry.headless && type !== 'ClusterIP')
    building.reject(['headless'], `cannot be set on a Service of type ${type}`);
  const port = from('port', entry.port);
  return {
    spec: {
      type: from('type', type),
      clusterIP: entry.headless ? from('headless', 'None') : undefined,
      selector: { ...markedMap(['selector'], entry.selector), ...ownerSelector(building) },
      ports: [
        {
          port,
          targetPort: from('targetPort', entry.targetPort) ?? port,
          protocol: from('protocol', entry.protocol ?? 'TCP'),
        },
      ],
    },
  };
}

export function tlsSecretName(stated: string | undefined, owner: string): string {
  return stated || `${owner}-tls`;
}

function ingress(entry: EntryOf<'ingresses'>, building: Building): DraftObject {
  const { host, servicePort, tls } = entry;
  const port = { [typeof servicePort === 'number' ? 'number' : 'name']: from('servicePort', servicePort) };
  const path = {
    path: from('path', entry.path ?? '/'),
    pathType: from('pathType', entry.pathType ?? 'Prefix'),
    backend: { service: { name: from('serviceName', entry.serviceName), port } },
  };
  const hosts = unlessEmpty(tls?.hosts?.filter(Boolean)) ?? unlessEmpty([host]);
  const isSecured = tls?.create || tls?.secretName;
  return {
    spec: {
      ingressClassName: from('className', entry.className),
      rules: [{ host: from('host', host), http: { paths: [path] } }],
      tls: isSecured ? [from('tls', { secretName: tlsSecretName(tls.secretName, building.owner), hosts })] : undefined,
    },
  };
}

export function labelSelector(labels: Readonly<Record<string, string>> | undefined): DraftObject {
  return { matchLabels: unlessEmpty(labels) };
}

function peerOf({ podSelector, namespaceSelector, ipBlock }: Peer): Draft {
  const selectsPods = podSelector || !(namespaceSelector || ipBlock);
  return {
    podSelector: selectsPods ? labelSelector(podSelector) : undefined,
    namespaceSelector: namespaceSelector && labelSelector(namespaceSelector),
    ipBlock,
  };
}

function networkPolicy({ podSelector, ingress, egress, policyTypes }: Policy): DraftObject {
  const implied = [...(ingress ? ['Ingress'] : []), ...(egress ? ['Egress'] : [])];
  return {
    spec: {
      podSelector: from('podSelector', labelSelector(podSelector)),
      policyTypes: from('policyTypes', unlessEmpty(policyTypes) ?? unlessEmpty(implied)),
      ingress: from('ingress', unlessEmpty(ingress?.map((rule) => ({ ...rule, from: rule.from?.map(peerOf) })))),
      egress: from('egress', unlessEmpty(egress?.map((rule) => ({ ...rule, to: rule.to?.map(peerOf) })))),
    },
  };
}

export const NETWORK_BUILDERS: Builders<'services' | 'ingresses' | 'networkPolicies'> = {
  services: { apiVersion: 'v1', kind: 'Service', suffix: '-svc', build: service },
  ingresses: { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', suffix: '-ingress', build: ingress },
  networkPolicies: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', build: networkPolicy },
};
