import { refOf } from '../../kube/object.ts';
import { hasUnreadablePods, workloadKindOf } from '../../kube/workload.ts';
import { personaKey } from '../../report/persona-status.ts';
import type { Resource } from '../../source/resource.ts';
import { budgeted, STEPS_PER_OUTCOME } from '../budgeted.ts';
import type { App, ClusterRule, Facts, Outcome, RuleFamily } from '../rule.ts';
import { mindsUnmatched, uncovered, unmatched } from './coverage.ts';
import { demandsIn } from './demands.ts';
import { healthExtents, observeHealth } from './health.ts';
import { type Match, matchPersonas, type Persona, workloadMatches } from './match.ts';
import { RelatedObjects } from './related-objects.ts';
import { unreadablePod, validate } from './validate.ts';

function isWorkload({ object }: Resource): boolean {
  return workloadKindOf(object) !== undefined;
}

/** Namesakes in several layers of policy are one persona to the user. */
function* observations(matches: readonly Match[], { state }: Facts): Generator<Outcome> {
  const byKey = new Map<string, { namespace: string; name: string; workloads: Set<Resource> }>();
  for (const { persona, namespace, workloads } of matches) {
    const { name } = persona.value.metadata;
    const earlier = byKey.get(personaKey(namespace, name))?.workloads ?? [];
    byKey.set(personaKey(namespace, name), { namespace, name, workloads: new Set([...earlier, ...workloads]) });
  }
  for (const { workloads, ...persona } of byKey.values()) {
    const objects = [...workloads].map(({ object }) => object);
    const health = state.supplied ? observeHealth(objects, state.before) : ({ health: 'NotObserved' } as const);
    yield { observed: { workloads: objects.map(refOf), ...persona, ...health } };
  }
}

/** Personas match within one app, so that a fleet gives each app the verdict of its own sync. */
function* checkApp(app: App, facts: Facts, matched: Set<Persona>): Generator<Outcome> {
  const workloads = app.resources.filter(isWorkload);
  const opaque = app.resources.filter((it) => !isWorkload(it) && hasUnreadablePods(it.object));
  const matches = workloadMatches(app);
  const opaqueMatches = matchPersonas(opaque, app);
  for (const { persona, workloads: covered } of [...matches, ...opaqueMatches]) {
    matched.add(persona);
    app.budget.spend('steps', STEPS_PER_OUTCOME * covered.length);
  }

  yield* uncovered(app, [...workloads, ...opaque], [...matches, ...opaqueMatches]);
  for (const match of opaqueMatches) yield* match.workloads.flatMap((workload) => unreadablePod(workload, match));
  if (matches.length === 0) return;
  const related = new RelatedObjects(app);
  for (const match of matches) yield* validate(match, related, app);
  yield* observations(matches, facts);
}

const personas: ClusterRule = {
  scope: 'all',
  reads: (apps) => apps.flatMap(workloadMatches).flatMap(({ namespace }) => healthExtents(namespace)),
  guards: demandsIn,
  *check(apps, facts) {
    const matched = new Set<Persona>();
    for (const app of apps)
      for (const outcome of budgeted(app, () => checkApp(app, facts, matched))) yield [app, outcome];
    yield* unmatched(facts.skipsInfos ? apps.filter(mindsUnmatched) : apps, matched);
  },
};

export const personaRules: RuleFamily = () => [personas];
