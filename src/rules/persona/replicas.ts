import type { PersonaSpec } from '../../api/persona.ts';
import { refOf } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import { counted } from '../../report/wording.ts';
import type { Resource } from '../../source/resource.ts';
import type { PersonaViolation, PersonaWorkload } from './check.ts';
import type { ReplicaBound } from './related-objects.ts';

function describe(workload: Resource, { replicas, resource }: ReplicaBound, direction: 'down' | 'up'): string {
  const subject = `${workload.object.kind} ${refOf(workload.object).name}`;
  return `${subject} ${workloadKindOf(resource.object) ? 'has' : `can scale ${direction} to`} ${counted(replicas, 'replica')}`;
}

export function replicaRulesOf({ scaling }: PersonaSpec): RuleId[] {
  return [
    ...(scaling?.minReplicas === undefined ? [] : (['persona.replicas-below-min'] as const)),
    ...(scaling?.maxReplicas === undefined ? [] : (['persona.replicas-above-max'] as const)),
  ];
}

export function* replicaBreaches({ workload, persona, related }: PersonaWorkload): Generator<PersonaViolation> {
  if (!persona.scaling || !workloadKindOf(workload.object)?.replicated) return;
  const { minReplicas = 0, maxReplicas = Infinity } = persona.scaling;
  for (const { min, max } of related.replicaBounds(workload)) {
    if (min.replicas < minReplicas) {
      yield {
        ...min,
        rule: 'persona.replicas-below-min',
        requirement: ['scaling', 'minReplicas'],
        actual: describe(workload, min, 'down'),
        measure: { amount: min.replicas, limit: minReplicas },
        allowed: `requires at least ${minReplicas}`,
        remedy: (field) => `Set ${field} to ${minReplicas} or more.`,
      };
    }
    if (max.replicas > maxReplicas) {
      yield {
        ...max,
        rule: 'persona.replicas-above-max',
        requirement: ['scaling', 'maxReplicas'],
        actual: describe(workload, max, 'up'),
        measure: { amount: max.replicas, limit: maxReplicas },
        allowed: `allows at most ${maxReplicas}`,
        remedy: (field) => `Set ${field} to ${maxReplicas} or less.`,
      };
    }
  }
}
