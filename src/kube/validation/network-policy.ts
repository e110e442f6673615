import { isCidr } from '../schema/formats.ts';
import { CIDR, isInNetwork } from './addresses.ts';
import { atLeastOne, atMostItems, each, filled, type KindChecks, oneOf, required, shown, struct } from './checks.ts';
import type { Field } from './field.ts';
import { LABEL_SELECTOR } from './labels.ts';
import { PORT, PORT_NUMBER, PROTOCOL } from './values.ts';

const PORTS = each(
  struct({ protocol: filled(PROTOCOL), port: filled(PORT), endPort: PORT_NUMBER }, (range) => {
    const [start, end] = [range.at('port').number, range.at('endPort')];
    if (start === undefined) end.forbid('unless port is a number');
    else if ((end.number ?? start) < start) end.conflict(`is ${end.number}, but must not be below the port ${start}`);
  }),
);

function checkException(exception: Field): void {
  const outer = exception.parent.parent.at('cidr').text;
  filled(CIDR)(exception);
  if (!isCidr(exception.text) || !isCidr(outer)) return;
  const [start = '', bits] = exception.text.split('/');
  const isInside = start.includes(':') === outer.includes(':') && isInNetwork(start, outer);
  if (isInside && Number(bits) > Number(outer.split('/')[1])) return;
  exception.conflict(`is ${shown(exception)}, but must be a smaller network inside ${outer}`);
}

const PEERS = each(
  struct(
    {
      podSelector: LABEL_SELECTOR,
      namespaceSelector: LABEL_SELECTOR,
      ipBlock: struct({ cidr: required(CIDR), except: each(checkException) }),
    },
    atLeastOne('podSelector namespaceSelector ipBlock'),
    (peer) => {
      if (!peer.at('podSelector').isSet && !peer.at('namespaceSelector').isSet) return;
      peer.at('ipBlock').forbid('beside a selector', 'Make it an item of its own, starting with "- ".');
    },
  ),
);

export const KINDS: KindChecks = {
  NetworkPolicy: struct({
    spec: struct({
      podSelector: LABEL_SELECTOR,
      policyTypes: each(filled(oneOf('Ingress Egress')), atMostItems(2)),
      ingress: each(struct({ ports: PORTS, from: PEERS })),
      egress: each(struct({ ports: PORTS, to: PEERS })),
    }),
  }),
};
