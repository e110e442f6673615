import { isHelmHook } from '../host/helm.ts';
import { isApplied, possibleHosts } from '../host/index.ts';
import { type GroupKind, groupKindOf, type KubeObject, nameOf } from '../kube/object.ts';
import type { Resource } from '../source/resource.ts';
import { type ClusterFacts, type State, stateOf, type World } from '../state/world.ts';
import { oncePer } from './collections.ts';
import type { App } from './rule.ts';

/** Those of the app's objects that may lower a charge or satisfy a rule. */
export const appliedResources = oncePer(({ resources, host }: App): readonly Resource[] =>
  resources.filter((resource) => isApplied(resource, host)),
);

/** The cluster before and after these apps are synced. */
export function stateAfter(facts: ClusterFacts | undefined, apps: readonly App[]): State {
  const applied = new Set<KubeObject>();
  const onlyIfAbsent = new Set<KubeObject>();
  for (const app of apps) {
    for (const { object, implied } of appliedResources(app)) {
      applied.add(object);
      if (!implied && possibleHosts(app.host).some((host) => host.createsOnly(object))) onlyIfAbsent.add(object);
    }
  }
  const exists = (object: KubeObject, before: World): boolean =>
    before.get(groupKindOf(object), object.metadata.namespace, nameOf(object)).status === 'found';
  return stateOf(
    facts,
    apps.flatMap(({ resources }) => resources.map(({ object }) => object)),
    (object, before) => !applied.has(object) || (onlyIfAbsent.has(object) && exists(object, before)),
  );
}

/** Where to look for what an object needs. A hook or a chart's test is served by others that come and go with it. */
export function worldOf({ object, implied }: Resource, { host }: App, state: State): World {
  const isHook = implied ? isHelmHook(object) : possibleHosts(host).some((it) => it.isHook(object));
  return isHook || state.uncertain.has(object) ? state.possible : state.after;
}

/** What may be in a namespace after the sync: an uncertain object as well as the namesake that it may not replace. */
export function everyVersion({ after, possible }: State, type: GroupKind, namespace: string): KubeObject[] {
  return [...new Set([after, possible].flatMap((world) => world.list(type, namespace).objects))];
}
