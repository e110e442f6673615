import { annotationOf, type KubeObject } from '../kube/object.ts';
import type { Host } from './host.ts';

const HOOK = 'argocd.argoproj.io/hook';
const HELM_HOOK = 'helm.sh/hook';
const PHASES = ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete'];
/** Argo CD runs no other hook of Helm's: not a chart's tests, nor those of a rollback. */
const HELM_PHASES = /^(?:pre|post)-(?:install|upgrade|delete)$/;

export function listIn(object: KubeObject, annotation: string): string[] {
  return (annotationOf(object, annotation) ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

function isMarkedAsHook(object: KubeObject): boolean {
  return (
    annotationOf(object, HOOK) !== undefined || (annotationOf(object, HELM_HOOK) ?? 'crd-install') !== 'crd-install'
  );
}

function hasPhase(object: KubeObject): boolean {
  const own = listIn(object, HOOK);
  if (own.some((phase) => PHASES.includes(phase))) return true;
  return !own.includes('Skip') && listIn(object, HELM_HOOK).some((phase) => HELM_PHASES.test(phase));
}

export const ARGO_CD: Host = {
  name: 'argocd',
  drops: (object) => isMarkedAsHook(object) && !hasPhase(object),
  isHook: hasPhase,
  keeps: (object) => listIn(object, 'argocd.argoproj.io/sync-options').includes('Prune=false'),
};
