import {
  atLeast,
  between,
  type Check,
  each,
  filled,
  findRepeats,
  oneOf,
  REQUIRED,
  required,
  shown,
  struct,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { LABEL_SELECTOR, termsOf } from '../labels.ts';
import { NODE_SELECTOR, NODE_SELECTOR_TERM } from '../node-selector.ts';
import { DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME } from '../values.ts';

const WEIGHT = required(between(1, 100));

const LABEL_KEYS: Check = each(filled(QUALIFIED_NAME), (keys) => {
  if (!keys.parent.at('labelSelector').isSet)
    keys.forbid('without labelSelector', 'Add a labelSelector, or remove it.');
});

/** The server adds a term for each of these labels that a Pod has, and then refuses a key with two terms. */
function checkMatchedKeys(owner: Field): void {
  const keys = owner.at('matchLabelKeys').items;
  if (keys.length === 0) return;
  const terms = new Map<string, number>();
  for (const { key } of termsOf(owner.at('labelSelector'))) terms.set(key, (terms.get(key) ?? 0) + 1);
  const mismatched = new Set(owner.at('mismatchLabelKeys').items.map(({ text }) => text));
  const isPod = owner.root.at('kind').text === 'Pod';
  for (const key of keys) {
    const added = isPod && owner.root.at('metadata', 'labels', key.text).isSet ? 1 : 0;
    if ((terms.get(key.text) ?? 0) + added > 1)
      key.conflict(`is ${shown(key)}, which labelSelector has too`, 'Keep only one of the two.');
    if (mismatched.has(key.text))
      key.conflict(`is ${shown(key)}, which mismatchLabelKeys has too`, 'Keep only one of the two.');
  }
}

const POD_TERM = struct(
  {
    labelSelector: LABEL_SELECTOR,
    namespaceSelector: LABEL_SELECTOR,
    namespaces: each(filled(DNS_LABEL)),
    topologyKey: required(QUALIFIED_NAME),
    matchLabelKeys: LABEL_KEYS,
    mismatchLabelKeys: LABEL_KEYS,
  },
  checkMatchedKeys,
);

const POD_AFFINITY = struct({
  requiredDuringSchedulingIgnoredDuringExecution: each(POD_TERM),
  preferredDuringSchedulingIgnoredDuringExecution: each(
    struct({ weight: WEIGHT, podAffinityTerm: required(POD_TERM) }),
  ),
});

export const AFFINITY: Check = struct({
  nodeAffinity: struct({
    requiredDuringSchedulingIgnoredDuringExecution: NODE_SELECTOR,
    preferredDuringSchedulingIgnoredDuringExecution: each(struct({ weight: WEIGHT, preference: NODE_SELECTOR_TERM })),
  }),
  podAffinity: POD_AFFINITY,
  podAntiAffinity: POD_AFFINITY,
});

export const TOLERATIONS: Check = each(
  struct(
    { key: QUALIFIED_NAME, operator: oneOf('Equal Exists'), effect: oneOf('NoSchedule PreferNoSchedule NoExecute') },
    (toleration) => {
      const [operator, value] = [toleration.at('operator').text || 'Equal', toleration.at('value')];
      if (operator === 'Exists') value.forbid('with the operator Exists', 'Remove it, or use the operator Equal.');
      else toleration.at('key').require('unless the operator is Exists');
      if (operator === 'Equal') LABEL_VALUE(value);
      if (toleration.at('effect').text !== 'NoExecute')
        toleration.at('tolerationSeconds').forbid('unless the effect is NoExecute');
    },
  ),
);

const INCLUSION = filled(oneOf('Honor Ignore'));

export const SPREAD: Check = each(
  struct(
    {
      maxSkew: required(atLeast(1)),
      topologyKey: REQUIRED,
      whenUnsatisfiable: required(oneOf('DoNotSchedule ScheduleAnyway')),
      minDomains: atLeast(1),
      nodeAffinityPolicy: INCLUSION,
      nodeTaintsPolicy: INCLUSION,
      labelSelector: LABEL_SELECTOR,
      matchLabelKeys: LABEL_KEYS,
    },
    checkMatchedKeys,
    (spread) => {
      if (spread.at('whenUnsatisfiable').text === 'ScheduleAnyway')
        spread.at('minDomains').forbid('with ScheduleAnyway');
    },
  ),
  ({ items }) => findRepeats(items, (it) => `${it.at('topologyKey').text} with ${it.at('whenUnsatisfiable').text}`),
);
