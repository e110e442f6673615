import {
  atLeastOne,
  between,
  type Check,
  each,
  filled,
  type KindChecks,
  NOT_NEGATIVE,
  oneOf,
  REQUIRED,
  required,
  struct,
  text,
  unlessZero,
} from './checks.ts';
import { DNS_LABEL, SUBDOMAIN } from './values.ts';

/** A list in which "*" stands for everything. */
function wildcardOr(check?: Check): Check {
  return ({ items }) => {
    for (const item of items) {
      if (item.text !== '*') check?.(item);
      else if (items.length > 1) item.conflict('is "*", which must stand alone', 'Keep either it or the others.');
    }
  };
}

/** The member `key` says which of the others is set. */
function union(key: string, members: Readonly<Record<string, Check>>): Check {
  const memberFor = (type: string): string => type.replace(/^./, (first) => first.toLowerCase());
  return struct({ [key]: required(oneOf(Object.keys(members).join(' '))) }, (field) => {
    const chosen = field.at(key).text;
    for (const [type, check] of Object.entries(members)) {
      if (type === chosen) required(check)(field.at(memberFor(type)));
      else field.at(memberFor(type)).forbid(`unless ${key} is ${type}`);
    }
  });
}

const NAMED = struct({ name: REQUIRED });
const ACCOUNT = struct({
  namespace: required(DNS_LABEL),
  name: required((it) => (it.text === '*' ? undefined : SUBDOMAIN(it))),
});
const VERBS = required(wildcardOr(filled(oneOf('get list create update delete deletecollection patch watch proxy'))));
const URL_PATH = text(
  (it) => /^\/[^ *]*(?:(?<=\/)\*)?$/.test(it) && !it.includes('//'),
  'be a path such as /healthz or /logs/*',
);

const RULE = struct(
  {
    subjects: required(each(union('kind', { User: NAMED, Group: NAMED, ServiceAccount: ACCOUNT }))),
    resourceRules: each(
      struct(
        {
          verbs: VERBS,
          apiGroups: required(wildcardOr()),
          resources: required(wildcardOr()),
          namespaces: wildcardOr(filled(DNS_LABEL)),
        },
        (rule) => {
          if (rule.at('clusterScope').value !== true) rule.at('namespaces').require('unless clusterScope is true');
        },
      ),
    ),
    nonResourceRules: each(struct({ verbs: VERBS, nonResourceURLs: required(wildcardOr(filled(URL_PATH))) })),
  },
  atLeastOne('resourceRules nonResourceRules'),
);

const QUEUING = struct(
  { queues: between(0, 10_000_000), handSize: NOT_NEGATIVE, queueLengthLimit: NOT_NEGATIVE },
  (queuing) => {
    const [hand, queues] = [queuing.at('handSize').number || 8, queuing.at('queues').number || 64];
    if (hand > queues) queuing.at('handSize').conflict(`is ${hand}, but there are only ${queues} queues`);
    else if (Math.ceil(Math.log2(queues) * hand) > 60)
      queuing.at('handSize').conflict(`is ${hand}, which is too many for ${queues} queues`);
  },
);

const SHARES = { nominalConcurrencyShares: NOT_NEGATIVE, lendablePercent: between(0, 100) };

const LIMITED = struct({
  ...SHARES,
  borrowingLimitPercent: NOT_NEGATIVE,
  limitResponse: required(
    struct({ type: required(oneOf('Queue Reject')) }, (response) => {
      if (response.at('type').text === 'Queue') required(QUEUING)(response.at('queuing'));
      else response.at('queuing').forbid('unless the type is Queue');
    }),
  ),
});

export const KINDS: KindChecks = {
  FlowSchema: struct({
    spec: required(
      struct({
        matchingPrecedence: unlessZero((it) =>
          between(it.root.at('metadata', 'name').text === 'exempt' ? 1 : 2, 10_000)(it),
        ),
        priorityLevelConfiguration: required(struct({ name: required(SUBDOMAIN) })),
        distinguisherMethod: struct({ type: required(oneOf('ByUser ByNamespace')) }),
        rules: each(RULE),
      }),
    ),
  }),
  PriorityLevelConfiguration: struct({
    spec: required(
      struct({ type: required(oneOf('Limited Exempt')), exempt: struct(SHARES) }, (spec) => {
        if (spec.root.at('metadata', 'name').text === 'exempt') return;
        if (spec.at('type').text === 'Exempt') spec.at('type').must('be Limited, except in the level named exempt');
        spec.at('exempt').forbid('in a Limited level');
        required(LIMITED)(spec.at('limited'));
      }),
    ),
  }),
};
