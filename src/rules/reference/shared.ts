import { possibleHosts } from '../../host/index.ts';
import { describeObject, identityOf, type KubeObject } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { sourceOf } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import { appliedResources } from '../applied.ts';
import { cached } from '../collections.ts';
import type { App, ClusterRule } from '../rule.ts';

/** Such an object is marked as one that another manager may own. */
function isYielding(object: KubeObject, app: App): boolean {
  return possibleHosts(app.host).some((host) => host.createsOnly(object) || host.takesPartial(object, {}));
}

type Owned = readonly [App, Resource];

function sharedFinding(resource: Resource, [owner, first]: Owned): Finding {
  return findingAt(resource, ['metadata', 'name'], {
    rule: 'fleet.shared-object',
    message: `${describeObject(resource.object)} is also applied by app ${owner.name}. Each sync would take it from the other, and either could prune it.`,
    remedy: 'Keep it in one of the two apps, or give each its own name for it.',
    related: sourceOf(first.manifest, ['metadata', 'name']),
    volatile: true,
  });
}

export const sharedObjects: ClusterRule = {
  scope: 'all',
  ids: ['fleet.shared-object'],
  *check(apps) {
    const owners = new Map<string, Owned>();
    for (const app of apps) {
      const owned = appliedResources(app).filter(
        ({ object, implied }) => !implied && object.metadata.name && !isYielding(object, app),
      );
      for (const resource of owned) {
        const first = cached(owners, identityOf(resource.object), (): Owned => [app, resource]);
        if (first[0] !== app) yield [app, sharedFinding(resource, first)];
      }
    }
  },
};
