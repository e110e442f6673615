import type { RuleFamily } from '../rule.ts';
import { conflicts } from './conflict.ts';
import { duplicates } from './duplicate.ts';
import { unplacedCiphertext } from './encrypted.ts';
import { expectedObjects } from './expected.ts';
import { helmHooks } from './helm-hook.ts';
import { placement } from './placement.ts';

export const outputRules: RuleFamily = () => [
  duplicates,
  helmHooks,
  placement,
  unplacedCiphertext,
  conflicts,
  expectedObjects,
];
