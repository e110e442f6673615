import { isOrdered } from '../../host/order.ts';
import type { RuleFamily } from '../rule.ts';
import { missingKeys } from './keys.ts';
import { missingReferences } from './missing.ts';
import { lateReferences } from './order.ts';
import { sharedObjects } from './shared.ts';

export const referenceRules: RuleFamily = (apps) => [
  missingReferences,
  missingKeys,
  ...(apps.some(({ resources }) => resources.some(({ object }) => isOrdered(object))) ? [lateReferences] : []),
  ...(apps.length > 1 ? [sharedObjects] : []),
];
