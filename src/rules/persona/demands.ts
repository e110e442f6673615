import { APPLICATION_PERSONA, type PersonaSpec } from '../../api/persona.ts';
import { appliesTo } from '../../policy/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { App } from '../rule.ts';
import { podRulesOf } from './validate.ts';

function rulesOf(persona: PersonaSpec): RuleId[] {
  const { minReplicas, maxReplicas } = persona.scaling ?? {};
  return [
    ...podRulesOf(persona),
    ...(minReplicas === undefined ? [] : (['persona.replicas-below-min'] as const)),
    ...(maxReplicas === undefined ? [] : (['persona.replicas-above-max'] as const)),
  ];
}

/** An unknown workload could match any persona of its namespace, or none. */
export function demandsIn(namespace: string, { policy }: App): RuleId[] {
  const personas = policy.objects(APPLICATION_PERSONA).filter((persona) => appliesTo(persona, namespace));
  return ['persona.missing', ...personas.flatMap(({ value }) => rulesOf(value.spec))];
}
