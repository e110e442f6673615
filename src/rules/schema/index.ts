import { checksFor } from '../../kube/validation/index.ts';
import type { RuleFamily } from '../rule.ts';
import { schemaFields } from './fields.ts';
import { servedKinds } from './kinds.ts';
import { objectSize } from './size.ts';

export const schemaRules: RuleFamily = async (apps) => {
  const checks = await checksFor(apps.flatMap(({ resources }) => resources.map(({ object }) => object)));
  return [schemaFields(checks), servedKinds, objectSize];
};
