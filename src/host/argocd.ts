import { CRD, NAMESPACE } from '../kube/kinds.ts';
import { annotationOf, isKind, type KubeObject } from '../kube/object.ts';
import type { Host, SyncOptions } from './host.ts';

const HOOK = 'argocd.argoproj.io/hook';
const HELM_HOOK = 'helm.sh/hook';
const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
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

function hasOption(object: KubeObject, option: string): boolean {
  return listIn(object, SYNC_OPTIONS).includes(option);
}

function methodOf(object: KubeObject, options: SyncOptions): 'replace' | 'server-side' | 'client-side' {
  if (options.replace || hasOption(object, 'Replace=true')) return 'replace';
  const isAsked = options.serverSideApply || hasOption(object, 'ServerSideApply=true');
  return isAsked && !hasOption(object, 'ServerSideApply=false') ? 'server-side' : 'client-side';
}

/** `Replace` alone is an update like any other. Argo CD reads `Force` from the object, and not from its Application. */
function replaces(object: KubeObject, options: SyncOptions): boolean {
  const method = methodOf(object, options);
  const isSpared = method === 'replace' && (isKind(object, CRD) || isKind(object, NAMESPACE));
  return hasOption(object, 'Force=true') && method !== 'server-side' && !isSpared;
}

export const ARGO_CD: Host = {
  name: 'argocd',
  drops: (object) => isMarkedAsHook(object) && !hasPhase(object),
  isHook: hasPhase,
  keeps: (object) => hasOption(object, 'Prune=false'),
  createsOnly: () => false,
  replaces,
  replaceAnnotation: `${SYNC_OPTIONS}: Force=true,Replace=true`,
  appliesClientSide: (object, options) => methodOf(object, options) === 'client-side',
  takesPartial: (object, options) => methodOf(object, options) === 'server-side',
};
