import { isDnsSubdomain } from '../names.ts';
import { isCidr } from '../schema/formats.ts';
import { familyOf, IP, REACHABLE_IP } from './addresses.ts';
import {
  atMostItems,
  between,
  type Check,
  DISTINCT,
  distinctBy,
  each,
  filled,
  findRepeats,
  type KindChecks,
  ofNew,
  oneOf,
  required,
  struct,
  text,
  unlessZero,
} from './checks.ts';
import type { Field } from './field.ts';
import { LABELS } from './labels.ts';
import { DNS_LABEL, PORT, PORT_NUMBER, PROTOCOL, QUALIFIED_NAME } from './values.ts';

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const USUAL_NODE_PORT = between(30_000, 32_767);
const TRAFFIC_POLICY = oneOf('Cluster Local');
const RANGE_DEMAND = 'be a network such as 10.0.0.0/8 or 192.0.2.7/32';

/** A dry run lets any number through, so no more is certain than that the usual range does not. */
const NODE_PORT: Check = unlessZero((port) =>
  USUAL_NODE_PORT(port.noting({ allowedBy: 'another --service-node-port-range' })),
);

const PORTS = each(
  struct({
    name: DNS_LABEL,
    port: required(PORT_NUMBER),
    targetPort: unlessZero(PORT),
    protocol: PROTOCOL,
    appProtocol: filled(QUALIFIED_NAME),
  }),
  distinctBy('name'),
  ({ items }) => {
    if (items.length < 2) return;
    for (const port of items) port.at('name').require('when there are several ports');
    for (const key of ['port', 'nodePort']) {
      const numbers = items.map((port) => port.at(key));
      findRepeats(numbers, ({ number, parent }) => (number ? `${number}/${parent.at('protocol').text || 'TCP'}` : ''));
    }
  },
);

const CLUSTER_IP: Check = (address) => (address.text === 'None' ? undefined : IP(address));

function checkFamilies(spec: Field): void {
  const [single, list, families] = [spec.at('clusterIP'), spec.at('clusterIPs'), spec.at('ipFamilies')];
  const addresses = list.isFilled ? list.items : [single];
  if (list.isFilled && list.at(0).text !== single.text)
    list.at(0).conflict('must equal clusterIP', 'Set both to the same address.');
  if (addresses.length > 1 && addresses[0]?.text === 'None') list.conflict('must have nothing after None');
  findRepeats(list.items, (address) => familyOf(address.text) ?? '');
  for (const [index, address] of addresses.entries()) {
    const [actual, family] = [familyOf(address.text), families.at(index).text];
    if (actual && family && actual !== family)
      address.conflict(`is an ${actual} address, but ipFamilies says ${family}`);
  }
  const policy = spec.at('ipFamilyPolicy');
  const isSingle = policy.isSet
    ? policy.text === 'SingleStack'
    : single.text !== 'None' || spec.at('selector').members.length > 0;
  if (isSingle && Math.max(addresses.length, families.items.length) > 1) {
    policy.noting({ onlyIfNew: true }).conflict('must be PreferDualStack or RequireDualStack for two families');
  }
}

const EXTERNAL_NAME = text(
  (name) => isDnsSubdomain(name.replace(/\.$/, '')),
  'be a host name in lower case, with no scheme or port',
);

/** When the type changes, the server itself clears what the old type had. */
const FIT_TYPE = ofNew((spec) => {
  const type = spec.at('type').text || 'ClusterIP';
  const forbid = (field: Field): void =>
    field.value === 0 ? undefined : field.forbid(`when the type is ${type}`, 'Remove it, or change the type.');
  const forbidAll = (keys: string): void => keys.split(' ').forEach((key) => void forbid(spec.at(key)));
  if (type !== 'LoadBalancer') forbidAll('allocateLoadBalancerNodePorts loadBalancerClass healthCheckNodePort');
  else if (spec.at('externalTrafficPolicy').text !== 'Local' && spec.at('healthCheckNodePort').number) {
    spec.at('healthCheckNodePort').forbid('unless externalTrafficPolicy is Local');
  }
  if (type === 'ExternalName') forbidAll('clusterIP clusterIPs ipFamilies ipFamilyPolicy externalTrafficPolicy');
  if (type === 'ClusterIP' && !spec.at('externalIPs').isFilled) forbidAll('externalTrafficPolicy');
  if (type === 'ClusterIP') for (const port of spec.at('ports').items) forbid(port.at('nodePort'));
});

function checkType(spec: Field): void {
  const [type, address] = [spec.at('type').text || 'ClusterIP', spec.at('clusterIP')];
  if (type === 'ExternalName') required(EXTERNAL_NAME)(spec.at('externalName'));
  else if (address.text !== 'None') spec.at('ports').require('unless clusterIP is None');
  if (type === 'NodePort' || type === 'LoadBalancer') {
    if (address.text === 'None')
      address.conflict(`must not be None when the type is ${type}`, 'Remove it, or use the type ClusterIP.');
    for (const port of spec.at('ports').items) NODE_PORT(port.at('nodePort'));
  }
  if (spec.at('sessionAffinity').text === 'ClientIP')
    between(1, 86_400)(spec.at('sessionAffinityConfig', 'clientIP', 'timeoutSeconds'));
}

function checkSourceRanges(spec: Field): void {
  const [ranges, annotation] = [
    spec.at('loadBalancerSourceRanges'),
    spec.root.at('metadata', 'annotations', SOURCE_RANGES),
  ];
  const given = ranges.isFilled ? ranges : annotation;
  if (spec.at('type').text !== 'LoadBalancer' && (ranges.isFilled || annotation.isSet)) {
    given.conflict('must not be set unless the type is LoadBalancer', 'Remove it, or change the type.');
  }
  for (const range of ranges.items) if (!isCidr(range.text.trim())) range.must(RANGE_DEMAND);
  if (ranges.isFilled || annotation.text.trim() === '') return;
  if (!annotation.text.split(',').every((range) => isCidr(range.trim())))
    annotation.must('list networks such as 10.0.0.0/8');
}

const SPEC = struct(
  {
    type: oneOf('ClusterIP NodePort LoadBalancer ExternalName'),
    ports: PORTS,
    selector: LABELS,
    sessionAffinity: oneOf('None ClientIP'),
    clusterIP: CLUSTER_IP,
    clusterIPs: each(filled(CLUSTER_IP), atMostItems(2)),
    ipFamilies: each(filled(oneOf('IPv4 IPv6')), DISTINCT),
    ipFamilyPolicy: filled(oneOf('SingleStack PreferDualStack RequireDualStack')),
    externalIPs: each(filled(REACHABLE_IP)),
    externalTrafficPolicy: TRAFFIC_POLICY,
    internalTrafficPolicy: filled(TRAFFIC_POLICY),
    trafficDistribution: filled(oneOf('PreferClose PreferSameZone PreferSameNode')),
    healthCheckNodePort: NODE_PORT,
    loadBalancerClass: filled(QUALIFIED_NAME),
  },
  checkType,
  FIT_TYPE,
  checkFamilies,
  checkSourceRanges,
);

function checkTopologyHints(service: Field): void {
  const annotation = (name: string): Field => service.at('metadata', 'annotations', `service.kubernetes.io/${name}`);
  const [mode, old] = [annotation('topology-mode'), annotation('topology-aware-hints')];
  if (mode.isSet && old.isSet && mode.text !== old.text) old.conflict('differs from topology-mode', 'Remove it.');
}

export const KINDS: KindChecks = { Service: struct({ spec: required(SPEC) }, checkTopologyHints) };
