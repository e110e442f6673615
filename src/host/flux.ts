import { annotationOf, type KubeObject, labelOf } from '../kube/object.ts';
import type { Host } from './host.ts';

/** Flux reads its switches from labels too, and in any letter case. */
function isSwitched(object: KubeObject, name: string, value: string): boolean {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return [annotationOf(object, key), labelOf(object, key)].some((it) => it?.toLowerCase() === value);
}

/** kustomize leaves out the first, and Flux the second. */
function ignores(object: KubeObject): boolean {
  return (
    (annotationOf(object, 'config.kubernetes.io/local-config') ?? 'false') !== 'false' ||
    (object.apiVersion.startsWith('kustomize.config.k8s.io/') && object.kind.toLowerCase() === 'kustomization')
  );
}

function drops(object: KubeObject): boolean {
  return ignores(object) || isSwitched(object, 'reconcile', 'disabled') || isSwitched(object, 'ssa', 'ignore');
}

export const FLUX: Host = {
  name: 'flux',
  drops,
  ignores,
  isHook: () => false,
  isTransient: () => false,
  trackerOf: (live) => labelOf(live, 'kustomize.toolkit.fluxcd.io/name'),
  // Pruning reads the object in the cluster, which gets no annotation from one that is dropped.
  keeps: (object) => isSwitched(object, 'prune', 'disabled') && !drops(object),
  stepOf: () => undefined,
  createsOnly: (object) => isSwitched(object, 'ssa', 'ifnotpresent'),
  replaces: (object, { force = false }) => force || isSwitched(object, 'force', 'enabled'),
  replaceAnnotation: 'kustomize.toolkit.fluxcd.io/force: enabled',
  appliesClientSide: () => false,
  appliesServerSide: () => true,
  takesPartial: (object) => isSwitched(object, 'ssa', 'merge'),
};
