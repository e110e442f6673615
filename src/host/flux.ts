import { annotationOf, type KubeObject, labelOf } from '../kube/object.ts';
import type { Host } from './host.ts';

/** Flux reads its switches from labels too, and in any letter case. */
function switchOf(name: string, value: string): (object: KubeObject) => boolean {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return (object) =>
    annotationOf(object, key)?.toLowerCase() === value || labelOf(object, key)?.toLowerCase() === value;
}

const isSuspended = switchOf('reconcile', 'disabled');
const isIgnored = switchOf('ssa', 'ignore');
const isUnpruned = switchOf('prune', 'disabled');
const isForced = switchOf('force', 'enabled');

/** kustomize leaves out the first, and Flux the second. */
function ignores(object: KubeObject): boolean {
  return (
    (annotationOf(object, 'config.kubernetes.io/local-config') ?? 'false') !== 'false' ||
    (object.apiVersion.startsWith('kustomize.config.k8s.io/') && object.kind.toLowerCase() === 'kustomization')
  );
}

function drops(object: KubeObject): boolean {
  return ignores(object) || isSuspended(object) || isIgnored(object);
}

export const FLUX: Host = {
  name: 'flux',
  drops,
  ignores,
  isHook: () => false,
  isTransient: () => false,
  trackerOf: (live) => labelOf(live, 'kustomize.toolkit.fluxcd.io/name'),
  // Pruning reads the object in the cluster, which gets no annotation from one that is dropped.
  keeps: (object) => isUnpruned(object) && !drops(object),
  stepOf: () => undefined,
  createsOnly: switchOf('ssa', 'ifnotpresent'),
  replaces: (object, { force = false }) => force || isForced(object),
  replaceAnnotation: 'kustomize.toolkit.fluxcd.io/force: enabled',
  appliesClientSide: () => false,
  appliesServerSide: () => true,
  takesPartial: switchOf('ssa', 'merge'),
};
