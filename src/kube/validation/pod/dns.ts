import { IP } from '../addresses.ts';
import { atMostItems, type Check, each, filled, having, struct, text } from '../checks.ts';
import type { Field } from '../field.ts';

const MOST_SEARCH_CHARACTERS = 2048;
const SEARCH_PART = /^_?[a-z\d](?:[-_a-z\d]*[a-z\d])?$/;

function isSearchDomain(domain: string): boolean {
  const name = domain.replace(/\.$/, '');
  return domain === '.' || (name.length <= 253 && name.split('.').every((part) => SEARCH_PART.test(part)));
}

export const DNS_CONFIG: Check = struct({
  nameservers: each(filled(IP), atMostItems(3)),
  searches: each(filled(text(isSearchDomain, 'be a domain name in lower case')), atMostItems(32), (list) => {
    const { length } = list.items.map((it) => it.text).join(' ');
    if (length <= MOST_SEARCH_CHARACTERS) return;
    list.report({ type: 'invalid-value', message: `has ${length} characters, but may have ${MOST_SEARCH_CHARACTERS}` });
  }),
  options: each(having('name')),
});

export function checkNameservers(pod: Field): void {
  if (pod.at('dnsPolicy').text === 'None') pod.at('dnsConfig', 'nameservers').require('when dnsPolicy is None');
}
