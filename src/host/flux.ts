import { annotationOf, type KubeObject, labelOf } from '../kube/object.ts';
import type { Host } from './host.ts';

/** Flux reads its switches from labels too, and in any letter case. */
function isSwitched(object: KubeObject, name: string, value: string): boolean {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return [annotationOf(object, key), labelOf(object, key)].some((it) => it?.toLowerCase() === value);
}

export const FLUX: Host = {
  name: 'flux',
  drops: (object) =>
    (annotationOf(object, 'config.kubernetes.io/local-config') ?? 'false') !== 'false' ||
    isSwitched(object, 'reconcile', 'disabled') ||
    isSwitched(object, 'ssa', 'ignore'),
  isHook: () => false,
  keeps: (object) => isSwitched(object, 'prune', 'disabled'),
  createsOnly: (object) => isSwitched(object, 'ssa', 'ifnotpresent'),
  replaces: (object, { force = false }) => force || isSwitched(object, 'force', 'enabled'),
  replaceAnnotation: 'kustomize.toolkit.fluxcd.io/force: enabled',
  appliesClientSide: () => false,
  takesPartial: (object) => isSwitched(object, 'ssa', 'merge'),
};
