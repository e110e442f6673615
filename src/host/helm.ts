import { annotationOf, type KubeObject } from '../kube/object.ts';

export const HELM_HOOK = 'helm.sh/hook';

/** Helm makes it at one moment of a release's life, and it is no part of the release. */
export function isHelmHook(object: KubeObject): boolean {
  return annotationOf(object, HELM_HOOK) !== undefined;
}
