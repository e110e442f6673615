import { possibleHosts } from '../../host/index.ts';
import { compareSteps, helmStep, type SyncStep } from '../../host/order.ts';
import { valueAt } from '../../kube/json.ts';
import { describeObject, type KubeObject } from '../../kube/object.ts';
import { sourceOf } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import { findFor } from '../applied.ts';
import type { App, ObjectRule, Outcome } from '../rule.ts';
import { makersFor } from './promises.ts';
import { type Reference, referencesOf } from './references.ts';

function stepOf({ object, implied }: Resource, app: App): SyncStep | undefined {
  if (implied) return helmStep(object);
  return possibleHosts(app.host)
    .map((host) => host.stepOf(object))
    .find(Boolean);
}

/** A host waits for pods, and these start none. */
function holdsNothingUp(workload: KubeObject): boolean {
  return workload.kind === 'CronJob' || valueAt(workload.spec, 'replicas') === 0;
}

function checkReference(workload: Resource, step: SyncStep, reference: Reference, app: App): Outcome | undefined {
  const { type, name, path } = reference;
  const own = findFor(workload, app, type, name);
  const suppliers = own ? [own] : makersFor(workload, app, type, name);
  app.budget.spend('steps', suppliers.length);
  // Helm orders the objects of one release, and the host those of the output.
  if (suppliers.some(({ release }) => release !== workload.release)) return undefined;
  const [earliest] = suppliers
    .flatMap((supplier) => {
      const its = stepOf(supplier, app);
      return its ? { supplier, step: its } : [];
    })
    .sort((a, b) => compareSteps(a.step, b.step));
  if (!earliest || compareSteps(earliest.step, step) <= 0) return undefined;
  const { object, manifest } = earliest.supplier;
  const arrival = own ? 'is applied' : `${describeObject(object)} asks for`;
  return findingAt(workload, path, {
    rule: 'reference.order',
    message: `This ${workload.object.kind} runs in ${step.name} and needs ${type.kind} ${name}, which ${arrival} only in ${earliest.step.name}. A first sync would wait for ever.`,
    remedy: `Give ${describeObject(object)} the annotations ${step.annotations}, or run this ${workload.object.kind} later.`,
    related: sourceOf(manifest, ['metadata', 'name']),
    volatile: true,
  });
}

export const lateReferences: ObjectRule = {
  scope: 'object',
  ids: ['reference.order'],
  *check(workload, app, { state }) {
    const { object } = workload;
    const references = referencesOf(object).filter(({ isUnmounted }) => !isUnmounted);
    const step = references.length > 0 && !holdsNothingUp(object) && stepOf(workload, app);
    if (!step) return;
    const distinct = new Map(references.toReversed().map((it) => [`${it.type.kind}/${it.name}`, it]));
    for (const reference of distinct.values()) {
      const outcome = checkReference(workload, step, reference, app);
      const exists =
        outcome && state.before.get(reference.type, object.metadata.namespace, reference.name).status === 'found';
      if (outcome && !exists) yield outcome;
    }
  },
};
