import { checksFor } from '../../kube/validation/index.ts';
import type { RuleFamily } from '../rule.ts';
import { immutableFields } from './immutable.ts';

export const updateRules: RuleFamily = async (apps) => [
  immutableFields(await checksFor(apps.flatMap(({ resources }) => resources.map(({ object }) => object)))),
];
