import { isObject } from '../json.ts';
import { isDnsSubdomain } from '../names.ts';
import {
  all,
  atMostBytes,
  atMostItems,
  type Check,
  distinctBy,
  each,
  filled,
  type KindChecks,
  ofNew,
  oneOf,
  REQUIRED,
  required,
  struct,
  text,
} from './checks.ts';
import { checkRootSchema } from './crd-schema.ts';
import type { Field } from './field.ts';
import { KIND_NAME, RFC_1035_LABEL } from './values.ts';
import { CLIENT_CONFIG, REVIEW_VERSIONS } from './webhook-client.ts';

const NAMES = struct(
  {
    plural: required(RFC_1035_LABEL),
    singular: RFC_1035_LABEL,
    kind: required(KIND_NAME),
    listKind: KIND_NAME,
    shortNames: each(filled(RFC_1035_LABEL)),
    categories: each(filled(RFC_1035_LABEL)),
  },
  (names) => {
    const list = names.at('listKind');
    if (list.isFilled && list.text === names.at('kind').text) list.conflict('must differ from kind', 'Remove it.');
  },
);

const under = (pattern: RegExp, where: string): Check => text((path) => pattern.test(path), `be a path under ${where}`);

const SCALE = struct({
  specReplicasPath: required(under(/^\.spec\./, '.spec')),
  statusReplicasPath: required(under(/^\.status\./, '.status')),
  labelSelectorPath: under(/^\.(?:spec|status)\./, '.spec or .status'),
});

const COLUMN = struct({
  name: REQUIRED,
  type: required(oneOf('integer number string boolean date')),
  format: oneOf('int32 int64 float double byte date date-time password'),
  jsonPath: required(text((path) => path.startsWith('.'), 'start with "."')),
});

function checkSelectable(path: Field): void {
  let schema = path.parent.parent.parent.at('schema', 'openAPIV3Schema');
  const [start, ...steps] = path.text.split('.');
  for (const step of steps)
    schema = schema.at('properties', step).isSet ? schema.at('properties', step) : schema.at('additionalProperties');
  if (start === '' && steps[0] !== 'metadata' && ['string', 'boolean', 'integer'].includes(schema.at('type').text))
    return;
  path.conflict('must lead to a string, a boolean or an integer in the schema, outside metadata, as in .spec.colour');
}

const VERSION = struct(
  {
    name: required(RFC_1035_LABEL),
    schema: required(struct({ openAPIV3Schema: required(checkRootSchema) })),
    subresources: struct({ scale: SCALE, status: (it) => (isObject(it.value) ? undefined : it.must('be {}')) }),
    additionalPrinterColumns: each(COLUMN),
    selectableFields: each(struct({ jsonPath: required(checkSelectable) }), atMostItems(8), distinctBy('jsonPath')),
    deprecationWarning: filled(
      all(
        atMostBytes(256),
        text((it) => !/\p{Cc}/u.test(it), 'be one line of text'),
      ),
    ),
  },
  (version) => {
    if (version.at('deprecated').value !== true) version.at('deprecationWarning').forbid('unless deprecated is true');
  },
);

const ONE_STORED: Check = (versions) => {
  const { length } = versions.items.filter((version) => version.at('storage').value === true);
  if (length !== 1) versions.conflict(`has ${length} versions with storage: true, but must have exactly one`);
};

const CONVERSION = struct({ strategy: required(oneOf('None Webhook')) }, (conversion) => {
  const webhook = conversion.at('webhook');
  if (conversion.at('strategy').text === 'Webhook') {
    required(struct({ clientConfig: CLIENT_CONFIG, conversionReviewVersions: REVIEW_VERSIONS }))(webhook);
  } else for (const member of webhook.members) member.forbid('unless the strategy is Webhook');
});

const SPEC = struct({
  group: required(
    text((group) => isDnsSubdomain(group) && group.includes('.'), 'be a domain name in lower case, with a dot'),
  ),
  scope: required(oneOf('Namespaced Cluster')),
  names: required(NAMES),
  versions: required(each(VERSION, distinctBy('name'), ONE_STORED)),
  conversion: CONVERSION,
  preserveUnknownFields: ofNew((it) =>
    it.value === true
      ? it.must('be false', 'Use x-kubernetes-preserve-unknown-fields in the schema instead.')
      : undefined,
  ),
});

function checkName(crd: Field): void {
  const [name, plural, group] = [
    crd.at('metadata', 'name'),
    crd.at('spec', 'names', 'plural').text,
    crd.at('spec', 'group').text,
  ];
  if (plural && group && name.text !== `${plural}.${group}`)
    name.conflict(`must be the plural and the group: ${`${plural}.${group}`.slice(0, 253)}`);
}

const APPROVAL = ofNew((crd) => {
  if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(crd.at('spec', 'group').text)) return;
  const approval = crd.at('metadata', 'annotations', 'api-approved.kubernetes.io');
  approval.require(
    "in a group of Kubernetes' own",
    "Use a group of your own, or copy the annotation from the CRD's source.",
  );
  text(
    (it) => it.startsWith('unapproved') || /^[a-z][a-z\d+.-]*:\/\/[^/]/i.test(it),
    'be a URL, or start with "unapproved"',
  )(approval);
});

export const KINDS: KindChecks = { CustomResourceDefinition: struct({ spec: required(SPEC) }, checkName, APPROVAL) };
