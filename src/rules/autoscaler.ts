import { ARGO_CD } from '../host/argocd.ts';
import { numberAt, type Path, stringAt } from '../kube/json.ts';
import { AUTOSCALER } from '../kube/kinds.ts';
import { annotationOf, type GroupKind, groupOf, identityKey, isKind, type KubeObject } from '../kube/object.ts';

const SCALED_OBJECT: GroupKind = { group: 'keda.sh', kind: 'ScaledObject' };
export const AUTOSCALER_KINDS: readonly GroupKind[] = [AUTOSCALER, SCALED_OBJECT];

const PAUSED = 'autoscaling.keda.sh/paused';
const PAUSED_REPLICAS = 'autoscaling.keda.sh/paused-replicas';

interface ScaleBound {
  readonly replicas: number;
  readonly path: Path;
}

/** What a HorizontalPodAutoscaler or KEDA's ScaledObject may make of a workload's replicas. */
export interface Autoscaler {
  readonly object: KubeObject;
  /** The identity of the workload. */
  readonly target: string;
  readonly min: ScaleBound;
  readonly max: ScaleBound;
  /** It is sure to replace the workload's own count. Otherwise it can only add to what is possible. */
  readonly decides: boolean;
  /** An HPA leaves alone a workload that was scaled to zero by hand; KEDA does not. */
  readonly startsFromZero: boolean;
}

type ReferenceField = 'scaleTargetRef' | 'workloadRef';

/** The workload that a field of `spec` refers to. */
export function workloadNamedAt(
  from: KubeObject,
  field: ReferenceField,
): readonly [type: GroupKind, namespace: string | undefined, name: string] {
  const text = (key: string): string | undefined => stringAt(from, 'spec', field, key);
  const kind = text('kind') ?? 'Deployment';
  const group = groupOf(text('apiVersion') ?? (kind === 'ReplicationController' ? 'v1' : 'apps/v1'));
  return [{ group, kind }, from.metadata.namespace, text('name') ?? ''];
}

/** Its identity. */
export function workloadAt(from: KubeObject, field: ReferenceField): string {
  return identityKey(...workloadNamedAt(from, field));
}

export function isAutoscaler(object: KubeObject): boolean {
  return AUTOSCALER_KINDS.some((type) => isKind(object, type));
}

function boundOf(object: KubeObject, field: string, byDefault: number): ScaleBound {
  const written = numberAt(object, 'spec', field) ?? -1;
  return { replicas: Number.isInteger(written) && written >= 0 ? written : byDefault, path: ['spec', field] };
}

/** None for another kind of object, and two for one that KEDA holds at a count until it is resumed. */
export function autoscalersOf(object: KubeObject, isApplied: boolean): Autoscaler[] {
  if (!isAutoscaler(object)) return [];
  // A selective sync runs no hooks.
  const common = {
    object,
    target: workloadAt(object, 'scaleTargetRef'),
    decides: isApplied && !ARGO_CD.isHook(object),
  };
  if (isKind(object, AUTOSCALER)) {
    const min = boundOf(object, 'minReplicas', 1);
    return [{ ...common, min, max: boundOf(object, 'maxReplicas', 1), startsFromZero: min.replicas === 0 }];
  }
  const [min, max] = [boundOf(object, 'minReplicaCount', 0), boundOf(object, 'maxReplicaCount', 100)];
  const running = { ...common, min, max, startsFromZero: true };
  const count = annotationOf(object, PAUSED_REPLICAS);
  if (count !== undefined && /^\+?0*\d{1,10}$/.test(count)) {
    const held = { replicas: Number(count), path: ['metadata', 'annotations', PAUSED_REPLICAS] };
    return [running, { ...running, min: held, max: held }];
  }
  const isPaused = count !== undefined || !/^(?:0|f|false)$/i.test(annotationOf(object, PAUSED) ?? 'false');
  return [{ ...running, decides: running.decides && !isPaused }];
}
