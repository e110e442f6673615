import {
  all,
  atLeast,
  atMostItems,
  type Check,
  DISTINCT,
  distinctBy,
  each,
  exactlyOne,
  filled,
  having,
  type KindChecks,
  oneOf,
  REQUIRED,
  required,
  shown,
  struct,
  text,
  unlessZero,
} from './checks.ts';
import { CLAIM_METADATA } from './labels.ts';
import { DNS_LABEL, SUBDOMAIN } from './values.ts';
import { CSI_DRIVER_NAME } from './volume-sources.ts';

const FEW = atMostItems(32);
const SELECTORS = each(struct({ cel: required(having('expression')) }), FEW);
const OPAQUE = required(struct({ driver: required(CSI_DRIVER_NAME), parameters: REQUIRED }));
const ATTRIBUTE = text(
  (name) => /^[^/]+\/[A-Za-z_]\w{0,31}$/.test(name),
  'be a domain and a name, such as gpu.example.com/model',
);

const DEVICES_OF_CLASS = struct(
  {
    deviceClassName: required(SUBDOMAIN),
    selectors: SELECTORS,
    allocationMode: oneOf('ExactCount All'),
    count: unlessZero(atLeast(1)),
  },
  (request) => {
    if (request.at('allocationMode').text === 'All' && request.at('count').number)
      request.at('count').forbid('with the allocationMode All');
  },
);

const NAMED = struct({ name: required(DNS_LABEL) });

/** Before `v1beta2`, a request held the fields of `exactly` itself. */
const REQUEST = all(NAMED, (request) => {
  if (request.root.at('apiVersion').text.endsWith('/v1beta1')) return;
  exactlyOne('exactly firstAvailable')(request);
  if (request.at('exactly').isSet) DEVICES_OF_CLASS(request.at('exactly'));
  each(all(NAMED, DEVICES_OF_CLASS), atMostItems(8), distinctBy('name'))(request.at('firstAvailable'));
});

const REQUEST_NAMES: Check = (devices) => {
  const names = new Set(
    devices.at('requests').items.flatMap((request) => {
      const name = request.at('name').text;
      return [name, ...request.at('firstAvailable').items.map((it) => `${name}/${it.at('name').text}`)];
    }),
  );
  for (const user of [...devices.at('constraints').items, ...devices.at('config').items]) {
    DISTINCT(user.at('requests'));
    for (const name of user.at('requests').items)
      if (!names.has(name.text)) name.conflict(`is ${shown(name)}, but the claim has no such request`);
  }
};

const CLAIM = struct({
  devices: struct(
    {
      requests: each(REQUEST, FEW, distinctBy('name')),
      constraints: each(
        struct({ matchAttribute: filled(ATTRIBUTE) }, (it) =>
          it.at('distinctAttribute').isSet ? undefined : it.at('matchAttribute').require(),
        ),
        FEW,
      ),
      config: each(struct({ opaque: OPAQUE }), FEW),
    },
    REQUEST_NAMES,
  ),
});

export const KINDS: KindChecks = {
  DeviceClass: struct({ spec: struct({ selectors: SELECTORS, config: each(struct({ opaque: OPAQUE }), FEW) }) }),
  ResourceClaim: struct({ spec: CLAIM }),
  ResourceClaimTemplate: struct({ spec: struct({ metadata: CLAIM_METADATA, spec: CLAIM }) }),
};
