import { APPLICATION_PERSONA } from '../../api/persona.ts';
import { appliesTo } from '../../policy/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { App } from '../rule.ts';
import { replicaRulesOf } from './replicas.ts';
import { podRulesOf } from './validate.ts';

/** An unknown workload could match any persona of its namespace, or none. */
export function demandsIn(namespace: string, { policy }: App): RuleId[] {
  const personas = policy.objects(APPLICATION_PERSONA).filter((persona) => appliesTo(persona, namespace));
  return [
    'persona.missing',
    ...personas.flatMap(({ value }) => [...podRulesOf(value.spec), ...replicaRulesOf(value.spec)]),
  ];
}
