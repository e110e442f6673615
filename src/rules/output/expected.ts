import { possibleHosts } from '../../host/index.ts';
import { listAt } from '../../kube/json.ts';
import { groupKindOf, type KubeObject, labelOf, nameOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import type { ExpectedObject } from '../../source/resource.ts';
import type { State } from '../../state/world.ts';
import type { App, AppRule } from '../rule.ts';

/** Argo CD puts `namespace_` before the name of an Application outside its own namespace. */
function bare(name: string): string {
  return name.replace(/^.*_/, '');
}

/**
 * The tracker that will prune a live object which this app no longer renders. The host's name for the app may not be
 * ours, so the object is the app's also if it was rendered for the same resource, or is tracked like the app's others.
 */
function prunerOf(live: KubeObject, { ownerLabel }: ExpectedObject, app: App, { before }: State): string | undefined {
  // A controller made it, and may have copied its owner's marks.
  if (listAt(live.metadata, 'ownerReferences').length > 0) return undefined;
  for (const host of possibleHosts(app.host)) {
    const tracker = host.trackerOf(live);
    if (tracker === undefined || host.keeps(live)) continue;
    const isTrackedAlike = (object: KubeObject): boolean => {
      const sibling = before.get(groupKindOf(object), object.metadata.namespace, nameOf(object));
      return sibling.status === 'found' && host.trackerOf(sibling.object) === tracker;
    };
    const isOwn =
      bare(tracker) === bare(app.name) ||
      labelOf(live, ownerLabel[0]) === ownerLabel[1] ||
      app.resources.some(({ object }) => isTrackedAlike(object));
    if (isOwn) return tracker;
  }
  return undefined;
}

function unsupplied(expected: ExpectedObject, app: App, state: State): Finding[] {
  const { ref, finding } = expected;
  const [before, after] = [state.before, state.after].map((it) => it.get(groupKindOf(ref), ref.namespace, ref.name));
  if (after?.status !== 'found') return [finding];
  const isRendered = before?.status !== 'found' || before.object !== after.object;
  const pruner = isRendered ? undefined : prunerOf(after.object, expected, app, state);
  if (pruner === undefined) return [];
  return [
    {
      ...finding,
      message: `${finding.message} The one in the cluster was applied by ${pruner}, which would prune it.`,
      remedy: `Commit the ${ref.kind} to the app, or take that need out of the Katalog. To hand the live one over, first sync it with "argocd.argoproj.io/sync-options: Prune=false" or "kustomize.toolkit.fluxcd.io/prune: disabled".`,
    },
  ];
}

/** What expansion could not render is no loss if something else supplies it. */
export const expectedObjects: AppRule = {
  scope: 'app',
  reads: (apps) =>
    apps.flatMap(({ expected }) => expected.map(({ ref }) => ({ ...groupKindOf(ref), namespace: ref.namespace }))),
  check: (app, { state }) => app.expected.flatMap((expected) => unsupplied(expected, app, state)),
};
