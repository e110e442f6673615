import { isDnsSubdomain, isServiceName } from '../names.ts';
import { groupOf, versionOf } from '../object.ts';
import {
  all,
  atLeastOne,
  atMostItems,
  between,
  type Check,
  DISTINCT,
  distinctBy,
  each,
  exactlyOne,
  filled,
  type KindChecks,
  oneOf,
  REQUIRED,
  required,
  shown,
  struct,
  text,
} from './checks.ts';
import { LABEL_SELECTOR } from './labels.ts';
import { KIND_NAME, LABEL_VALUE, PATH_SEGMENT, QUALIFIED_NAME, SUBDOMAIN } from './values.ts';
import { CLIENT_CONFIG, REVIEW_VERSIONS } from './webhook-client.ts';

const FAILURE_POLICY = filled(oneOf('Fail Ignore'));
const EXPRESSION = required(text((it) => it.trim() !== '', 'be a CEL expression'));

const WILDCARD_ALONE: Check = ({ items }) => {
  if (items.length > 1)
    items.find((it) => it.text === '*')?.conflict('is "*", which must stand alone', 'Keep either it or the others.');
};

/** The server goes through the list once, so the order decides whether it notices an overlap. */
const NO_OVERLAP: Check = ({ items }) => {
  const seen = new Set<string>();
  for (const item of items) {
    const [resource, sub] = item.text.split(/\/(.*)/);
    const wider = sub === undefined ? undefined : [`${resource}/*`, `*/${sub}`].find((it) => seen.has(it));
    if (wider) item.conflict(`is ${shown(item)}, which ${wider.slice(0, 80)} covers`, 'Remove it.');
    seen.add(item.text);
  }
  if (items.length > 1)
    items.find((it) => it.text === '*/*')?.conflict('is "*/*", which must stand alone', 'Remove the others.');
  const last = items.findLast((it) => it.text !== '' && !it.text.includes('/'));
  if (last && last.text !== '*' && seen.has('*')) last.conflict(`is ${shown(last)}, which "*" covers`, 'Remove it.');
};

const RULES = each(
  struct({
    operations: required(each(filled(oneOf('CREATE UPDATE DELETE CONNECT *')), WILDCARD_ALONE)),
    apiGroups: required(WILDCARD_ALONE),
    apiVersions: required(each(filled(), WILDCARD_ALONE)),
    resources: required(each(filled(), NO_OVERLAP)),
    resourceNames: each(PATH_SEGMENT, DISTINCT),
    scope: filled(oneOf('Cluster Namespaced *')),
  }),
);

const MATCHING = {
  namespaceSelector: LABEL_SELECTOR,
  objectSelector: LABEL_SELECTOR,
  matchPolicy: filled(oneOf('Exact Equivalent')),
};
const MATCH_RESOURCES = struct({ ...MATCHING, resourceRules: RULES, excludeResourceRules: RULES });
const CONDITIONS = each(
  struct({ name: required(QUALIFIED_NAME), expression: EXPRESSION }),
  atMostItems(64),
  distinctBy('name'),
);

const WEBHOOKS = struct({
  webhooks: each(
    struct({
      ...MATCHING,
      name: required(
        text((name) => isDnsSubdomain(name) && name.split('.').length > 2, 'be a domain name of three or more parts'),
      ),
      clientConfig: CLIENT_CONFIG,
      rules: RULES,
      failurePolicy: FAILURE_POLICY,
      sideEffects: required(oneOf('None NoneOnDryRun')),
      timeoutSeconds: between(1, 30),
      admissionReviewVersions: REVIEW_VERSIONS,
      reinvocationPolicy: filled(oneOf('Never IfNeeded')),
      matchConditions: CONDITIONS,
    }),
    distinctBy('name'),
  ),
});

const API_VERSION = text(
  (it) => isServiceName(versionOf(it)) && (groupOf(it) === '' || isDnsSubdomain(groupOf(it))),
  'be a version such as example.com/v1',
);

const VALIDATION = struct({
  expression: EXPRESSION,
  message: text((it) => it.trim() !== '' && !it.trim().includes('\n'), 'be one line of text'),
  reason: filled(oneOf('Forbidden Invalid RequestEntityTooLarge')),
});

const POLICY = struct(
  {
    failurePolicy: FAILURE_POLICY,
    paramKind: struct({ apiVersion: required(API_VERSION), kind: required(KIND_NAME) }),
    matchConstraints: required(all(MATCH_RESOURCES, struct({ resourceRules: REQUIRED }))),
    matchConditions: CONDITIONS,
    variables: each(
      struct({
        name: required(text((it) => /^[A-Za-z_]\w*$/.test(it), 'be a CEL identifier')),
        expression: EXPRESSION,
      }),
    ),
    validations: each(VALIDATION),
    auditAnnotations: each(
      struct({ key: required(LABEL_VALUE), valueExpression: EXPRESSION }),
      atMostItems(20),
      distinctBy('key'),
    ),
  },
  atLeastOne('validations auditAnnotations'),
);

const BINDING = struct({
  policyName: required(SUBDOMAIN),
  matchResources: MATCH_RESOURCES,
  paramRef: struct(
    { name: PATH_SEGMENT, selector: LABEL_SELECTOR, parameterNotFoundAction: required(oneOf('Allow Deny')) },
    exactlyOne('name selector'),
  ),
  validationActions: required(
    each(filled(oneOf('Deny Warn Audit')), DISTINCT, (list) => {
      const actions = list.items.map((it) => it.text);
      if (actions.includes('Deny') && actions.includes('Warn'))
        list.conflict('has both Deny and Warn', 'Keep only one of the two.');
    }),
  ),
});

export const KINDS: KindChecks = {
  ValidatingWebhookConfiguration: WEBHOOKS,
  MutatingWebhookConfiguration: WEBHOOKS,
  ValidatingAdmissionPolicy: struct({ spec: required(POLICY) }),
  ValidatingAdmissionPolicyBinding: struct({ spec: required(BINDING) }),
};
