import { APPLICATION_PERSONA } from '../../api/persona.ts';
import { describeObject, nameOf, refOf } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import { appliesTo } from '../../policy/object.ts';
import { isEnabled, isLower, levelOf } from '../../report/grade.ts';
import { personaKey } from '../../report/persona-status.ts';
import { findingIn } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { App, Outcome } from '../rule.ts';
import { EVERY_WORKLOAD, type Match, type Persona } from './match.ts';

// Workloads without a persona, and personas without a workload.

/** An app's own persona does not count: a team could bring an empty one. */
export function* uncovered(app: App, workloads: readonly Resource[], matches: readonly Match[]): Generator<Outcome> {
  const rule = 'persona.missing';
  const covered = new Set(matches.filter(({ persona }) => persona.governing).flatMap((match) => match.workloads));
  for (const workload of workloads) {
    const { object } = workload;
    if (covered.has(workload) || !isEnabled(rule, app.policy.grading(object.metadata.namespace ?? app.namespace)))
      continue;
    if (!workloadKindOf(object)) {
      yield { rule, reason: `presync cannot tell whether this ${object.kind} makes pods.`, object: refOf(object) };
      continue;
    }
    yield findingAt(workload, ['metadata', 'name'], {
      rule,
      message: `No persona of the governing policy covers ${describeObject(object)}.`,
      remedy: `Ask the owners of the policy for an ApplicationPersona with spec.name ${nameOf(object)}, or label the workload app.kubernetes.io/name with the name of one that exists.`,
    });
  }
}

function* pending(persona: Persona, namespace: string): Generator<Outcome> {
  const { metadata, spec } = persona.value;
  yield { observed: { namespace, name: metadata.name, workloads: [], health: 'NotObserved' } };
  if (spec.name === EVERY_WORKLOAD) return;
  yield findingIn(persona.manifest, ['spec', 'name'], {
    rule: 'persona.unmatched',
    message: `Persona ${metadata.name} matches no workload of this render in namespace ${namespace}.`,
    remedy: `Nothing, if its workload belongs to another app. Otherwise label the workload app.kubernetes.io/name: ${spec.name}.`,
    persona: personaKey(namespace, metadata.name),
  });
}

function namespacesOf(app: App): Set<string> {
  return new Set([app.namespace, ...app.resources.map(({ object }) => object.metadata.namespace ?? app.namespace)]);
}

/** Whether its policy makes more than an info of a persona without a workload. */
export function mindsUnmatched(app: App): boolean {
  const levels = [...namespacesOf(app)].map((it) => levelOf({ rule: 'persona.unmatched' }, app.policy.grading(it)));
  return levels.some((level) => isLower('info', level));
}

/** For each list of personas that some apps share, an app in each namespace that they render into. */
function audiences(apps: readonly App[]): Map<readonly Persona[], Map<string, App>> {
  const byGroup = new Map<readonly Persona[], Map<string, App>>();
  for (const app of apps) {
    const namespaces = namespacesOf(app);
    for (const group of app.policy.objectGroups(APPLICATION_PERSONA)) {
      const audience = byGroup.get(group) ?? new Map<string, App>();
      for (const namespace of namespaces) if (!audience.has(namespace)) audience.set(namespace, app);
      byGroup.set(group, audience);
    }
  }
  return byGroup;
}

/** Policy's personas for namespaces that these apps do not touch are none of their business. */
export function* unmatched(apps: readonly App[], matched: ReadonlySet<Persona>): Generator<[App, Outcome]> {
  const unseen = new Set(apps.flatMap((app) => app.unseen.map(({ namespace }) => namespace)));
  for (const [personas, audience] of audiences(apps.filter(({ whole }) => whole))) {
    const [[firstNamespace, firstApp] = []] = audience;
    for (const persona of personas.filter((it) => !matched.has(it))) {
      const namespace = persona.value.metadata.namespace ?? firstNamespace ?? '';
      const app = audience.get(namespace) ?? (persona.layer === 'app' ? firstApp : undefined);
      if (!app || unseen.has(namespace) || !appliesTo(persona, namespace)) continue;
      for (const outcome of pending(persona, namespace)) yield [app, outcome];
    }
  }
}
