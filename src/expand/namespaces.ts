import { CRD_KINDS } from '../api/crd.ts';
import { isApplied } from '../host/index.ts';
import { stringAt } from '../kube/json.ts';
import { CRD, isKnownClusterScoped } from '../kube/kinds.ts';
import { groupKindOf, groupOf, isKind, isSopsEncrypted, type KubeObject, kindKey } from '../kube/object.ts';
import { workloadKindOf } from '../kube/workload.ts';
import type { Resource } from '../source/resource.ts';
import type { ExpandContext } from './expander.ts';

/** The kinds that these CRDs make cluster-scoped. */
function clusterScopedKinds(crds: readonly KubeObject[]): Set<string> {
  const scoped = crds.filter(({ spec }) => stringAt(spec, 'scope') === 'Cluster');
  return new Set(
    scoped.map(({ spec }) =>
      kindKey({ group: stringAt(spec, 'group') ?? '', kind: stringAt(spec, 'names', 'kind') ?? '' }),
    ),
  );
}

/** Policy is matched by namespace, so a team's CRD could take an object out of its reach by claiming its kind. */
function takesTeamsWord(object: KubeObject): boolean {
  const group = groupOf(object.apiVersion);
  const isBuiltIn = !group.includes('.') || /^[^.]+(?:\.authorization)?\.k8s\.io$/.test(group);
  return !object.metadata.namespace && !isBuiltIn && !workloadKindOf(object);
}

/** Neither state nor the host has a say, as they must not change the output; nor has a team's CRD that the cluster never sees. */
function scopeTest(resources: readonly Resource[], { policy }: ExpandContext): (object: KubeObject) => boolean {
  const governing = CRD_KINDS.flatMap((type) => policy.objects(type)).filter((crd) => crd.governing);
  const trusted = clusterScopedKinds(governing.map(({ manifest }) => manifest.value));
  const own = resources.filter((it) => isKind(it.object, CRD) && isApplied(it, undefined));
  const claimed = clusterScopedKinds(own.map(({ object }) => object));
  return (object) => {
    const type = groupKindOf(object);
    return (
      isKnownClusterScoped(type) || trusted.has(kindKey(type)) || (claimed.has(kindKey(type)) && takesTeamsWord(object))
    );
  };
}

function inNamespace(object: KubeObject, namespace: string | undefined): KubeObject {
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/** Gives every object the namespace that it will have in the cluster. */
export function placeInNamespaces(resources: readonly Resource[], context: ExpandContext): Resource[] {
  const hasClusterScope = scopeTest(resources, context);
  return resources.map((resource) => {
    const { object, manifest } = resource;
    const isClusterScoped = hasClusterScope(object);
    const namespace = isClusterScoped ? undefined : object.metadata.namespace || context.namespace;
    if (namespace === object.metadata.namespace) return resource;
    // Hosts drop the namespace of a cluster-scoped object themselves.
    const verbatim = isClusterScoped || isSopsEncrypted(object) ? object : undefined;
    return { object: inNamespace(object, namespace), verbatim, manifest, origin: (path) => resource.origin(path) };
  });
}
