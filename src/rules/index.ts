import { clusterRules } from './cluster/index.ts';
import { customRules } from './custom/index.ts';
import { dependencyRules } from './dependency/index.ts';
import { giantSwarmRules } from './giantswarm/index.ts';
import { outputRules } from './output/index.ts';
import { personaRules } from './persona/index.ts';
import { quotaRules } from './quota/index.ts';
import { referenceRules } from './reference/index.ts';
import type { App, Rule, RuleFamily } from './rule.ts';
import { scheduleRules } from './schedule/index.ts';
import { schemaRules } from './schema/index.ts';
import { updateRules } from './update/index.ts';
import { wiringRules } from './wiring/index.ts';

const FAMILIES: readonly RuleFamily[] = [
  outputRules,
  schemaRules,
  referenceRules,
  wiringRules,
  personaRules,
  clusterRules,
  quotaRules,
  dependencyRules,
  scheduleRules,
  giantSwarmRules,
  customRules,
  updateRules,
];

export async function rulesFor(apps: readonly App[], hasState: boolean): Promise<Rule[]> {
  return (await Promise.all(FAMILIES.map((family) => family(apps, hasState)))).flat();
}
