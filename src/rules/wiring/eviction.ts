import { scalarText, valueAt } from '../../kube/json.ts';
import { DISRUPTION_BUDGET } from '../../kube/kinds.ts';
import { describeObject, isKind, type KubeObject } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import { counted } from '../../report/wording.ts';
import { fieldToEdit, findingAt } from '../../source/resource.ts';
import { scaledCount } from '../quota/replicas.ts';
import type { App, ObjectRule } from '../rule.ts';
import { selectedBy } from './pods.ts';
import { replicasOf } from './scale.ts';

interface Deadlock {
  readonly field: string;
  /** The pods that make it one, unless it is one for any number. */
  readonly pods?: string;
}

function deadlockOf(budget: KubeObject, app: App): Deadlock | undefined {
  const [fewest, most] = [valueAt(budget.spec, 'minAvailable'), valueAt(budget.spec, 'maxUnavailable')];
  if (most === 0 || most === '0%') return { field: 'maxUnavailable' };
  if (fewest === '100%') return { field: 'minAvailable' };
  const workloads = fewest ? selectedBy(budget, app).filter(({ kind }) => kind !== 'Job' && kind !== 'CronJob') : [];
  const [first] = workloads;
  if (!first || !workloads.every((workload) => workloadKindOf(workload)?.replicated)) return undefined;
  const counts = workloads.map((workload) => replicasOf(workload, app));
  const total = counts.reduce((sum, { steady }) => sum + steady, 0n);
  if (total === 0n || (scaledCount(fewest, total, 'up') ?? 0n) < total) return undefined;
  const who = workloads.length === 1 ? `${describeObject(first)} has` : 'the workloads that it selects have';
  const atRest = counts.some(({ steady, most }) => most > steady) ? " at its autoscaler's minimum" : '';
  return { field: 'minAvailable', pods: `${who} ${counted(Number(total), 'pod')}${atRest}` };
}

export const evictions: ObjectRule = {
  scope: 'object',
  ids: ['wiring.eviction'],
  check(budget, app) {
    const deadlock = isKind(budget.object, DISRUPTION_BUDGET) && deadlockOf(budget.object, app);
    if (!deadlock) return [];
    const { field, pods } = deadlock;
    const path = ['spec', field];
    return [
      findingAt(budget, path, {
        rule: 'wiring.eviction',
        message: `${field} is ${scalarText(valueAt(budget.object, ...path))}${pods ? ` and ${pods}` : ''}, so no pod may be evicted and a drain of its node would hang.`,
        remedy: `${field === 'minAvailable' ? 'Lower' : 'Raise'} ${fieldToEdit(budget, path)}${pods ? ', or run more replicas' : ''}.`,
      }),
    ];
  },
};
