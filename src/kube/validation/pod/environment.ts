import { isDnsSubdomain } from '../../names.ts';
import {
  atLeastOne,
  atMostOne,
  type Check,
  each,
  exactlyOne,
  MERGED_BY_NAME,
  required,
  struct,
  text,
  unlessGate,
} from '../checks.ts';
import { DATA_KEY, SUBDOMAIN } from '../values.ts';
import { ENV_FIELD_REF, RESOURCE_FIELD_REF } from './downward-api.ts';

const NAME = text((name) => /^[ -<>-~]+$/.test(name), 'be printable ASCII without "="');
const KEY_REF = struct({ name: required(SUBDOMAIN), key: required(DATA_KEY) });

const SOURCES = 'fieldRef resourceFieldRef configMapKeyRef secretKeyRef';
const SOURCE = struct(
  {
    fieldRef: ENV_FIELD_REF,
    resourceFieldRef: RESOURCE_FIELD_REF,
    configMapKeyRef: KEY_REF,
    secretKeyRef: KEY_REF,
    fileKeyRef: (ref) =>
      unlessGate('EnvFiles', ref).conflict('is not enabled by default', 'Remove it, unless the destination has it.'),
  },
  atLeastOne(`${SOURCES} fileKeyRef`),
  atMostOne(SOURCES),
  (source) => source.parent.at('value').exclude('valueFrom'),
);

export const ENV: Check = each(struct({ name: required(NAME), valueFrom: SOURCE }), MERGED_BY_NAME);

/** The server takes the name for a prefix here, which may end in "-". */
const WHOLE_REF = struct({
  name: required((name) => (isDnsSubdomain(name.text.replace(/.-$/, 'a')) ? undefined : SUBDOMAIN(name))),
});

export const ENV_FROM: Check = each(
  struct({ prefix: NAME, configMapRef: WHOLE_REF, secretRef: WHOLE_REF }, exactlyOne('configMapRef secretRef')),
);
