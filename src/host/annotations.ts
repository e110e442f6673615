import { annotationOf, type KubeObject } from '../kube/object.ts';

export const HOOK = 'argocd.argoproj.io/hook';

export function listIn(object: KubeObject, annotation: string): string[] {
  return (annotationOf(object, annotation) ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
