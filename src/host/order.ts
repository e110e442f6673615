import { isObject } from '../kube/json.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { HOOK, listIn } from './annotations.ts';
import { HELM_HOOK } from './helm.ts';

/** When an object is applied. Each step waits until the workloads of the one before are ready or done. */
export interface SyncStep {
  /** Below 0 before the app's ordinary objects, and above 0 after them. */
  readonly phase: number;
  readonly wave: number;
  /** `phase PreSync`, or `wave 2`. */
  readonly name: string;
  /** The annotations that put another object in this step. */
  readonly annotations: string;
}

const WAVE = 'argocd.argoproj.io/sync-wave';
const HELM_WEIGHT = 'helm.sh/hook-weight';

/** Earliest first. Helm installs before it upgrades, while Argo CD tells neither from a sync. */
const PHASES: readonly (readonly [phase: number, name: string, ...helmNames: string[]])[] = [
  [-1, 'PreSync', 'pre-install', 'pre-upgrade'],
  [0, 'Sync'],
  [1, 'PostSync', 'post-install', 'post-upgrade'],
];

const ORDERING = [HOOK, WAVE, HELM_HOOK, HELM_WEIGHT];

/** Objects without such an annotation are all in one step. */
export function isOrdered({ metadata: { annotations } }: KubeObject): boolean {
  return isObject(annotations) && ORDERING.some((key) => key in annotations);
}

export function compareSteps(a: SyncStep, b: SyncStep): number {
  return a.phase - b.phase || a.wave - b.wave;
}

function integerIn(object: KubeObject, annotation: string): number | undefined {
  const text = annotationOf(object, annotation) ?? '';
  return /^[-+]?\d+$/.test(text) ? Number(text) : undefined;
}

function stepOf(phase: number, wave: number, hook: readonly [string, string] | undefined, waveKey: string): SyncStep {
  const waveName = `${waveKey === WAVE ? 'wave' : 'weight'} ${wave}`;
  return {
    phase,
    wave,
    name: hook ? `the ${hook[1]} phase${wave === 0 ? '' : ` at ${waveName}`}` : waveName,
    annotations: `${hook && phase !== 0 ? `${hook[0]}: ${hook[1]} and ` : ''}${waveKey}: "${wave}"`,
  };
}

/** Nothing for a hook that a sync which goes well does not run. */
export function argoStep(object: KubeObject): SyncStep | undefined {
  const wave = integerIn(object, WAVE) ?? integerIn(object, HELM_WEIGHT) ?? 0;
  const [key, waveKey] = listIn(object, HOOK).length > 0 ? [HOOK, WAVE] : [HELM_HOOK, HELM_WEIGHT];
  const hooks = listIn(object, key).filter((hook) => hook !== 'crd-install');
  if (hooks.length === 0) return stepOf(0, wave, undefined, WAVE);
  for (const [phase, ...names] of PHASES) {
    const hook = names.find((name) => hooks.includes(name));
    if (hook) return stepOf(phase, wave, [key, hook], waveKey);
  }
  return undefined;
}

/** In a first install by Helm itself, where all later ones find the objects of the last. */
export function helmStep(object: KubeObject): SyncStep | undefined {
  const hooks = listIn(object, HELM_HOOK);
  if (hooks.length === 0) return { phase: 0, wave: 0, name: 'the install itself', annotations: `no ${HELM_HOOK}` };
  const hook = ['pre-install', 'post-install'].find((name) => hooks.includes(name));
  const weight = integerIn(object, HELM_WEIGHT) ?? 0;
  return hook ? stepOf(hook === 'pre-install' ? -1 : 1, weight, [HELM_HOOK, hook], HELM_WEIGHT) : undefined;
}
