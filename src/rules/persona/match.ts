import type { Envelope } from '../../api/fields.ts';
import { APPLICATION_PERSONA, type PersonaSpec } from '../../api/persona.ts';
import { isApplied } from '../../host/index.ts';
import { stringAt } from '../../kube/json.ts';
import { type KubeObject, labelOf, nameOf } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import { appliesTo, type PolicyObject } from '../../policy/object.ts';
import type { Resource } from '../../source/resource.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';

export type Persona = PolicyObject<Envelope<PersonaSpec>>;

export interface Match {
  readonly persona: Persona;
  readonly namespace: string;
  readonly workloads: readonly Resource[];
}

/** The `spec.name` that covers a whole namespace. */
export const EVERY_WORKLOAD = '*';
const NAME_LABEL = 'app.kubernetes.io/name';

/** The names that a workload answers to, by step. The first step at which any workload has a name decides. */
function namesByStep(object: KubeObject): (string | undefined)[][] {
  const selected = (key: string): string | undefined => stringAt(object, 'spec', 'selector', 'matchLabels', key);
  return [
    [labelOf(object, NAME_LABEL)],
    [labelOf(object, 'app')],
    [nameOf(object)],
    [selected(NAME_LABEL), selected('app')],
  ];
}

interface Candidates {
  readonly namespace: string;
  readonly name: string;
  readonly step: number;
  readonly workloads: Set<Resource>;
}

/** Each name that a persona could have, with the workloads that it would cover. */
export function candidatesOf(workloads: readonly Resource[], host: App['host']): Iterable<Candidates> {
  const all = bestCandidates(workloads);
  const applied = workloads.filter((workload) => isApplied(workload, host));
  // A workload that may never be applied must not draw a persona away from one that is.
  for (const [key, { workloads: more }] of applied.length < workloads.length ? bestCandidates(applied) : [])
    for (const workload of more) all.get(key)?.workloads.add(workload);
  return all.values();
}

function bestCandidates(workloads: readonly Resource[]): Map<string, Candidates> {
  const best = new Map<string, Candidates>();
  const offer = (workload: Resource, name: string, step: number): void => {
    const { namespace = '' } = workload.object.metadata;
    const key = `${namespace}/${name}`;
    const held = best.get(key);
    if (!held || step < held.step) best.set(key, { namespace, name, step, workloads: new Set([workload]) });
    else if (step === held.step) held.workloads.add(workload);
  };
  for (const workload of workloads) {
    for (const [step, names] of namesByStep(workload.object).entries()) {
      for (const name of names) if (name) offer(workload, name, step);
    }
    // At the first step, so that a label of "*" cannot narrow it to one workload.
    offer(workload, EVERY_WORKLOAD, 0);
  }
  return best;
}

/** By `namespace/spec.name`, the namespace being empty where the persona has none. */
const indexOf = oncePer((personas: readonly Persona[]): ReadonlyMap<string, readonly Persona[]> => {
  const index = new Map<string, Persona[]>();
  for (const persona of personas) {
    append(index, `${persona.value.metadata.namespace ?? ''}/${persona.value.spec.name}`, persona);
  }
  return index;
});

/** Every persona that covers some of the workloads, with all of them that it covers. */
export function matchPersonas(workloads: readonly Resource[], { policy, host }: App): Match[] {
  const personas = policy.objectGroups(APPLICATION_PERSONA).map(indexOf);
  if (personas.length === 0) return [];
  return [...candidatesOf(workloads, host)].flatMap(({ namespace, name, workloads: candidates }) => {
    const matched = [...candidates];
    return personas
      .flatMap((index) => [...(index.get(`${namespace}/${name}`) ?? []), ...(index.get(`/${name}`) ?? [])])
      .filter((persona) => appliesTo(persona, namespace))
      .map((persona) => ({ persona, namespace, workloads: matched }));
  });
}

/** The matches of an app's workloads, which several rules ask for. */
export const workloadMatches = oncePer((app: App): readonly Match[] => {
  const workloads = app.resources.filter(({ object }) => workloadKindOf(object));
  return matchPersonas(workloads, app);
});
