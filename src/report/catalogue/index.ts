import { APPLICATION_RULES } from './application.ts';
import { CLUSTER_RULES } from './cluster.ts';
import { CUSTOM_RULES } from './custom.ts';
import { DEPENDENCY_RULES } from './dependency.ts';
import { FLEET_RULES } from './fleet.ts';
import { GIANT_SWARM_RULES } from './giantswarm.ts';
import { INPUT_RULES } from './input.ts';
import { KATALOG_RULES } from './katalog.ts';
import { OUTPUT_RULES } from './output.ts';
import { PERSONA_RULES } from './persona.ts';
import { POLICY_RULES } from './policy.ts';
import { QUOTA_RULES } from './quota.ts';
import type { RuleRecord } from './record.ts';
import { REFERENCE_RULES } from './reference.ts';
import { WIRING_RULES } from './wiring.ts';

const RECORDS = [
  ...INPUT_RULES,
  ...POLICY_RULES,
  ...OUTPUT_RULES,
  ...REFERENCE_RULES,
  ...WIRING_RULES,
  ...APPLICATION_RULES,
  ...PERSONA_RULES,
  ...CLUSTER_RULES,
  ...KATALOG_RULES,
  ...QUOTA_RULES,
  ...DEPENDENCY_RULES,
  ...GIANT_SWARM_RULES,
  ...FLEET_RULES,
  ...CUSTOM_RULES,
] as const;

/** A misspelt id does not compile. */
export type RuleId = (typeof RECORDS)[number]['id'] | `custom.${string}`;

export const CATALOGUE: readonly RuleRecord[] = RECORDS;

const byId: ReadonlyMap<string, RuleRecord> = new Map(CATALOGUE.map((record) => [record.id, record]));

export function findRule(id: string): RuleRecord | undefined {
  return byId.get(id.startsWith('custom.') ? 'custom.*' : id);
}

export function ruleRecord(id: string): RuleRecord {
  const record = findRule(id);
  if (!record) throw new Error(`rule ${id} is not in the catalogue`);
  return record;
}
