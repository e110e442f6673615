import { annotationOf, type KubeObject } from '../kube/object.ts';

export const HOOK = 'argocd.argoproj.io/hook';

export function listIn(object: KubeObject, annotation: string): string[] {
  const text = annotationOf(object, annotation);
  if (!text) return [];
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}
