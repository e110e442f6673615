import { CRD, NAMESPACE } from '../kube/kinds.ts';
import { annotationOf, groupOf, isKind, type KubeObject, labelOf, nameOf } from '../kube/object.ts';
import { HOOK, listIn } from './annotations.ts';
import { HELM_HOOK } from './helm.ts';
import type { Host, SyncOptions } from './host.ts';
import { argoStep } from './order.ts';

const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const PHASES = ['PreSync', 'Sync', 'PostSync'];
/** Argo CD runs no other hook of Helm's in a sync: not a chart's tests, nor those of a rollback. */
const HELM_PHASES = ['pre-install', 'pre-upgrade', 'post-install', 'post-upgrade'];
const HOOK_TYPES = [...PHASES, 'SyncFail', 'Skip'];

/** Helm's count only where none of Argo CD's own is valid. */
function hookTypesOf(object: KubeObject): string[] {
  const own = listIn(object, HOOK).filter((type) => HOOK_TYPES.includes(type));
  return own.length > 0 ? own : listIn(object, HELM_HOOK).filter((type) => HELM_PHASES.includes(type));
}

function isMarkedAsHook(object: KubeObject): boolean {
  return (
    annotationOf(object, HOOK) !== undefined || (annotationOf(object, HELM_HOOK) ?? 'crd-install') !== 'crd-install'
  );
}

/** These run when the Application is deleted, even beside `Skip`. */
function isDeletionHook(object: KubeObject): boolean {
  return (
    listIn(object, HOOK).some((type) => type === 'PreDelete' || type === 'PostDelete') ||
    listIn(object, HELM_HOOK).some((type) => type === 'pre-delete' || type === 'post-delete')
  );
}

function hasPhase(object: KubeObject): boolean {
  return isMarkedAsHook(object) && (hookTypesOf(object).some((type) => type !== 'Skip') || isDeletionHook(object));
}

function isTransient(object: KubeObject): boolean {
  if (!hasPhase(object)) return false;
  return (
    !hookTypesOf(object).some((type) => PHASES.includes(type) || HELM_PHASES.includes(type)) ||
    listIn(object, `${HOOK}-delete-policy`).includes('HookSucceeded') ||
    listIn(object, `${HELM_HOOK}-delete-policy`).includes('hook-succeeded')
  );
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

/** An id that names another object was only copied, as by a controller that hands on its annotations. */
function trackerOf(live: KubeObject): string | undefined {
  const id = annotationOf(live, 'argocd.argoproj.io/tracking-id');
  if (id === undefined)
    return labelOf(live, 'argocd.argoproj.io/instance') ?? labelOf(live, 'app.kubernetes.io/instance');
  const [app, type] = id.split(':', 2);
  return type === `${groupOf(live.apiVersion)}/${live.kind}` && id.endsWith(`/${nameOf(live)}`) ? app : undefined;
}

export const ARGO_CD: Host = {
  name: 'argocd',
  drops: (object) => isMarkedAsHook(object) && !hasPhase(object),
  ignores: (object) => isMarkedAsHook(object) && hookTypesOf(object).length === 0,
  isHook: hasPhase,
  isTransient,
  trackerOf,
  keeps: (object) => listIn(object, SYNC_OPTIONS).find((option) => option.startsWith('Prune=')) === 'Prune=false',
  stepOf: argoStep,
  createsOnly: () => false,
  replaces,
  replaceAnnotation: `${SYNC_OPTIONS}: Force=true,Replace=true`,
  appliesClientSide: (object, options) => methodOf(object, options) === 'client-side',
  appliesServerSide: (object, options) => methodOf(object, options) === 'server-side',
  takesPartial: (object, options) => methodOf(object, options) === 'server-side',
};
