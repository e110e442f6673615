import { isDnsLabel } from '../names.ts';
import { familyOf, REACHABLE_IP } from './addresses.ts';
import {
  atLeastOne,
  atMostItems,
  type Check,
  distinctBy,
  each,
  filled,
  findRepeats,
  type KindChecks,
  mergedBy,
  oneOf,
  required,
  struct,
} from './checks.ts';
import type { Field } from './field.ts';
import { DNS_LABEL, LABEL_VALUE, PORT_NUMBER, PROTOCOL, QUALIFIED_NAME, SUBDOMAIN } from './values.ts';

const ADDRESSES = each(struct({ ip: required(REACHABLE_IP), hostname: DNS_LABEL, nodeName: filled(SUBDOMAIN) }));

const SUBSET = struct(
  {
    addresses: ADDRESSES,
    notReadyAddresses: ADDRESSES,
    ports: each(
      struct({ name: DNS_LABEL, port: required(PORT_NUMBER), protocol: PROTOCOL, appProtocol: filled(QUALIFIED_NAME) }),
      ({ items }) => {
        for (const port of items.length > 1 ? items : []) port.at('name').require('when there are several ports');
      },
    ),
  },
  atLeastOne('addresses notReadyAddresses'),
);

function checkSliceAddress(address: Field): void {
  const type = address.root.at('addressType').text;
  if (type === 'FQDN') {
    const labels = address.text.replace(/\.$/, '').split('.');
    if (labels.length < 2 || !labels.every(isDnsLabel)) address.must('be a domain name of two or more parts');
  } else if (type === 'IPv4' || type === 'IPv6') {
    if (familyOf(address.text) === type) REACHABLE_IP(address);
    else address.must(`be an ${type} address, as addressType says`);
  }
}

const hints = (name: Check): Check => each(struct({ name }), atMostItems(8), distinctBy('name'));

const ENDPOINT = struct({
  addresses: required(
    each(
      checkSliceAddress,
      atMostItems(100),
      mergedBy(({ text }) => text),
    ),
  ),
  hostname: filled(DNS_LABEL),
  nodeName: filled(SUBDOMAIN),
  hints: struct({ forZones: hints(LABEL_VALUE), forNodes: hints(required(SUBDOMAIN)) }),
});

export const KINDS: KindChecks = {
  Endpoints: struct({ subsets: each(SUBSET) }),
  EndpointSlice: struct({
    addressType: required(oneOf('IPv4 IPv6 FQDN')),
    endpoints: each(ENDPOINT, atMostItems(1000)),
    ports: each(
      struct({ name: DNS_LABEL, protocol: filled(PROTOCOL), appProtocol: filled(QUALIFIED_NAME) }),
      ({ items }) => findRepeats(items, (port) => `the name "${port.at('name').text}"`),
    ),
  }),
};
