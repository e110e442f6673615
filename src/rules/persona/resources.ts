import { type Json, type Path, valueAt } from '../../kube/json.ts';
import { quantityOf } from '../../kube/quantity.ts';
import type { Container } from '../../kube/workload.ts';
import { describeContainer, type PersonaViolation, type PodCheck, type PodSubject } from './check.ts';

const RESOURCES = ['cpu', 'memory'] as const;
const NOUNS = { cpu: 'CPU', memory: 'memory' } as const;
type ResourceName = (typeof RESOURCES)[number];

interface Limit {
  readonly amount: Json | undefined;
  readonly path: Path;
  readonly from: string;
}

function isSet(amount: Json | undefined): boolean {
  return (quantityOf(amount)?.nanos ?? 0n) > 0n;
}

/** A limit of 0 means none, so the pod's limit is then the only bound. */
function effectiveLimit({ workload, pod, related }: PodSubject, container: Container, name: ResourceName): Limit {
  const field = ['resources', 'limits', name];
  const path = [...container.path, ...field];
  const own = valueAt(container.spec, ...field);
  const amount = own ?? related.rangeDefault(workload, ['default', 'max'], name);
  const podLimit = valueAt(pod.spec, ...field);
  if (!isSet(amount) && isSet(podLimit)) return { amount: podLimit, path, from: ' from its pod' };
  return { amount, path, from: own === undefined ? ' from a LimitRange' : '' };
}

function limitBreach(subject: PodSubject, container: Container, name: ResourceName): PersonaViolation | undefined {
  const most = subject.persona.resources?.limits?.[name];
  if (most === undefined) return undefined;
  const { amount, path, from } = effectiveLimit(subject, container, name);
  const breach = {
    path,
    requirement: ['resources', 'limits', name],
    allowed: `allows at most ${most}`,
    remedy: (field: string) => `Set ${field} to ${most} or less.`,
  };
  const who = describeContainer(container);
  if (!isSet(amount)) return { ...breach, rule: 'persona.no-limit', actual: `${who} has no ${NOUNS[name]} limit` };
  if ((quantityOf(amount)?.nanos ?? 0n) <= (quantityOf(most)?.nanos ?? 0n)) return undefined;
  return {
    ...breach,
    rule: `persona.${name}-limit`,
    actual: `${who} has a ${NOUNS[name]} limit of ${amount}${from}`,
    measure: { amount: `${amount}`, limit: most },
  };
}

/** Kubernetes takes a missing request from the limit, and then from a LimitRange. */
function hasRequest({ workload, pod, related }: PodSubject, container: Container, name: ResourceName): boolean {
  const stated = (spec: Json): Json | undefined =>
    valueAt(spec, 'resources', 'requests', name) ?? valueAt(spec, 'resources', 'limits', name);
  const own =
    stated(container.spec) ?? related.rangeDefault(workload, ['defaultRequest', 'default', 'max', 'min'], name);
  return isSet(own) || isSet(stated(pod.spec));
}

export const resourceCheck: PodCheck = {
  rules: ({ resources }) => [
    resources && 'persona.no-requests',
    ...RESOURCES.flatMap((name) =>
      resources?.limits?.[name] === undefined ? [] : ([`persona.${name}-limit`, 'persona.no-limit'] as const),
    ),
  ],
  *breaches(subject) {
    if (!subject.persona.resources) return;
    for (const container of subject.containers) {
      yield* RESOURCES.flatMap((name) => limitBreach(subject, container, name) ?? []);
      if (RESOURCES.some((name) => hasRequest(subject, container, name))) continue;
      yield {
        rule: 'persona.no-requests',
        path: [...container.path, 'resources', 'requests'],
        requirement: ['resources'],
        actual: `${describeContainer(container)} requests neither CPU nor memory`,
        allowed: 'expects requests',
        remedy: (field) => `Set cpu and memory in ${field}.`,
      };
    }
  },
};
