import { isDnsSubdomain } from '../../names.ts';
import { type Check, each, exactlyOne, required, struct, text, unlessGate } from '../checks.ts';
import { DATA_KEY, SUBDOMAIN } from '../values.ts';
import { ENV_FIELD_REF, RESOURCE_FIELD_REF } from './downward-api.ts';

const NAME = text((name) => /^[ -<>-~]+$/.test(name), 'be printable ASCII without "="');
const KEY_REF = struct({ name: required(SUBDOMAIN), key: required(DATA_KEY) });

const SOURCE = struct(
  {
    fieldRef: ENV_FIELD_REF,
    resourceFieldRef: RESOURCE_FIELD_REF,
    configMapKeyRef: KEY_REF,
    secretKeyRef: KEY_REF,
    fileKeyRef: (ref) => unlessGate('EnvFiles', ref).forbid('in Kubernetes as it comes'),
  },
  exactlyOne('fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef'),
  (source) => source.parent.at('value').forbid('beside valueFrom', 'Keep only one of the two.'),
);

export const ENV: Check = each(struct({ name: required(NAME), valueFrom: SOURCE }));

/** The server takes the name for a prefix here, which may end in "-". */
const WHOLE_REF = struct({
  name: required((name) => (isDnsSubdomain(name.text.replace(/.-$/, 'a')) ? undefined : SUBDOMAIN(name))),
});

export const ENV_FROM: Check = each(
  struct({ prefix: NAME, configMapRef: WHOLE_REF, secretRef: WHOLE_REF }, exactlyOne('configMapRef secretRef')),
);
