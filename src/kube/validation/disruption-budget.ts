import { atMostOne, filled, type KindChecks, oneOf, struct } from './checks.ts';
import { LABEL_SELECTOR } from './labels.ts';
import { SHARE } from './values.ts';

export const KINDS: KindChecks = {
  PodDisruptionBudget: struct({
    spec: struct(
      {
        minAvailable: SHARE,
        maxUnavailable: SHARE,
        selector: LABEL_SELECTOR,
        unhealthyPodEvictionPolicy: filled(oneOf('IfHealthyBudget AlwaysAllow')),
      },
      atMostOne('minAvailable maxUnavailable'),
    ),
  }),
};
