import { isDnsLabel, isDnsSubdomain } from '../../kube/names.ts';
import { annotationOf, type KubeObject, nameOf, refOf } from '../../kube/object.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingIn, sourceOf } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import { annotationUses, DEPENDS_ON } from '../annotations.ts';
import { EVERY_WORKLOAD, type Match, workloadMatches } from '../persona/match.ts';
import type { App } from '../rule.ts';

export interface Dependency {
  readonly namespace: string;
  readonly name: string;
}

/** One dependency of one source or workload. */
export interface Need extends Dependency {
  /** The objects that have it. */
  readonly dependents: readonly KubeObject[];
  /** Where it is declared, as a remedy names it. */
  readonly declaredIn: string;
  report(problem: Problem & Partial<Finding>): Finding;
}

function targetOf(entry: string, ownNamespace: string): Dependency | undefined {
  const parts = entry.split('/');
  const [namespace = '', name = ''] = parts.length === 1 ? [ownNamespace, entry] : parts;
  return parts.length <= 2 && isDnsLabel(namespace) && isDnsSubdomain(name) ? { namespace, name } : undefined;
}

function entriesOf(list: string): string[] {
  return [...new Set(list.split(',').map((entry) => entry.trim()))].filter(Boolean);
}

/** What an object in state depends on. */
export function targetsOf(object: KubeObject): Dependency[] {
  const entries = entriesOf(annotationOf(object, DEPENDS_ON) ?? '');
  return entries.flatMap((entry) => targetOf(entry, object.metadata.namespace ?? '') ?? []);
}

function annotatedNeeds(app: App): (Need | Finding)[] {
  return annotationUses(app, DEPENDS_ON).flatMap(({ value, subjects, report }) => {
    const dependents = subjects.map(({ object }) => object);
    return entriesOf(value).map((entry) => {
      const target = targetOf(entry, dependents[0]?.metadata.namespace ?? app.namespace);
      if (target) return { ...target, dependents, declaredIn: DEPENDS_ON, report };
      return report({
        rule: 'input.invalid',
        message: `${quoteValue(entry)} in ${DEPENDS_ON} is neither a name nor namespace/name.`,
        remedy: 'List workloads with commas between them, as in "db, billing/api".',
      });
    });
  });
}

function personaNeeds({ persona, namespace, workloads }: Match): Need[] {
  const [first] = workloads as [Resource];
  return (persona.value.spec.dependencies ?? []).flatMap(({ name, type, required }, index) => {
    if (type !== 'service' || !required) return [];
    const path = ['spec', 'dependencies', index, 'name'];
    const report = (problem: Problem): Finding =>
      persona.layer === 'platform'
        ? findingAt(first, [], { ...problem, related: sourceOf(persona.manifest, path) })
        : findingIn(persona.manifest, path, { ...problem, object: refOf(first.object) });
    // A persona may give a Service's host name.
    const entry = name.replace(/^([^./]+)\.([^./]+)\.svc(?:\..*)?$/, '$2/$1');
    const target = targetOf(entry, namespace) ?? { namespace, name };
    // A persona for a whole namespace also covers the service that all the others depend on.
    const isDependent = (object: KubeObject): boolean =>
      persona.value.spec.name !== EVERY_WORKLOAD || nameOf(object) !== name;
    const dependents = workloads.map(({ object }) => object).filter(isDependent);
    if (dependents.length === 0) return [];
    return { ...target, dependents, declaredIn: `the dependencies of persona ${persona.value.metadata.name}`, report };
  });
}

/** With a finding in the place of each one that cannot be read. */
export function needsOf(app: App): (Need | Finding)[] {
  return [...annotatedNeeds(app), ...workloadMatches(app).flatMap(personaNeeds)];
}
