import { isHelmHook } from '../host/helm.ts';
import { isApplied, possibleHosts } from '../host/index.ts';
import { type GroupKind, groupKindOf, identityKey, identityOf, type KubeObject, nameOf } from '../kube/object.ts';
import type { Resource } from '../source/resource.ts';
import { type ClusterFacts, type State, stateOf, type World } from '../state/world.ts';
import { oncePer } from './collections.ts';
import type { App } from './rule.ts';

/** Those of the app's objects that may lower a charge or satisfy a rule. */
export const appliedResources = oncePer(({ resources, host }: App): readonly Resource[] =>
  resources.filter((resource) => isApplied(resource, host)),
);

const byIdentity = oncePer(
  (resources: readonly Resource[]): ReadonlyMap<string, Resource> =>
    new Map(resources.map((it) => [identityOf(it.object), it])),
);

/** An object that the app itself applies. Neither state nor another app has a say in a finding that rests on these. */
export function findApplied(
  app: App,
  type: GroupKind,
  namespace: string | undefined,
  name: string,
): Resource | undefined {
  return byIdentity(appliedResources(app)).get(identityKey(type, namespace, name));
}

/** A hook or a chart's test, which is served by others that come and go with it. */
export function comesAndGoes(resource: Resource, { host }: App): boolean {
  const { object, implied } = resource;
  return (
    !isApplied(resource, host) || (implied ? isHelmHook(object) : possibleHosts(host).some((it) => it.isHook(object)))
  );
}

/** An object of the app that `reader` can count on, in its own namespace. */
export function findFor(reader: Resource, app: App, type: GroupKind, name: string): Resource | undefined {
  const resources = comesAndGoes(reader, app) ? app.resources : appliedResources(app);
  return byIdentity(resources).get(identityKey(type, reader.object.metadata.namespace, name));
}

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

/** Where to look for what an object needs. */
export function worldOf(resource: Resource, app: App, state: State): World {
  return comesAndGoes(resource, app) || state.uncertain.has(resource.object) ? state.possible : state.after;
}

/** What may be in a namespace after the sync: an uncertain object as well as the namesake that it may not replace. */
export function everyVersion({ after, possible }: State, type: GroupKind, namespace: string): KubeObject[] {
  return [...new Set([after, possible].flatMap((world) => world.list(type, namespace).objects))];
}
