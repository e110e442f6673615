import { POLICY_KINDS } from '../../api/kinds.ts';
import { type Json, listAt, numberAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { AUTOSCALER, LIMIT_RANGE } from '../../kube/kinds.ts';
import {
  annotationOf,
  type GroupKind,
  groupOf,
  identityKey,
  identityOf,
  isKind,
  type KubeObject,
} from '../../kube/object.ts';
import { appliesTo } from '../../policy/object.ts';
import type { Resource } from '../../source/resource.ts';
import type { App } from '../rule.ts';

export interface ReplicaBound {
  readonly replicas: number;
  readonly resource: Resource;
  readonly path: Path;
}

export interface ReplicaRange {
  readonly min: ReplicaBound;
  readonly max: ReplicaBound;
}

interface ScalerKind extends GroupKind {
  readonly min: readonly [field: string, byDefault: number];
  readonly max: readonly [field: string, byDefault: number];
}

const SCALERS: readonly ScalerKind[] = [
  { ...AUTOSCALER, min: ['minReplicas', 1], max: ['maxReplicas', 1] },
  { group: 'keda.sh', kind: 'ScaledObject', min: ['minReplicaCount', 0], max: ['maxReplicaCount', 100] },
];
const ROLLOUT: GroupKind = { group: 'argoproj.io', kind: 'Rollout' };

function referenceKey(from: KubeObject, field: string): string {
  const text = (key: string): string | undefined => stringAt(from, 'spec', field, key);
  const type = { group: groupOf(text('apiVersion') ?? 'apps/v1'), kind: text('kind') ?? 'Deployment' };
  return identityKey(type, from.metadata.namespace, text('name') ?? '');
}

/** A hook is applied for a moment or, with `Skip`, never. */
function isHook(object: KubeObject): boolean {
  return annotationOf(object, 'argocd.argoproj.io/hook') !== undefined;
}

function boundOf(resource: Resource, [field, byDefault]: ScalerKind['min']): ReplicaBound {
  return { replicas: numberAt(resource.object, 'spec', field) ?? byDefault, resource, path: ['spec', field] };
}

/** The objects that decide a workload's replicas and default resources. State has no say, so that it cannot change a warning. */
export class RelatedObjects {
  readonly #app: App;
  readonly #scalers = new Map<string, ReplicaRange[]>();
  /** By the workload whose pods they run in its place. */
  readonly #rollouts = new Map<string, Resource>();
  readonly #ownRanges: KubeObject[] = [];
  readonly #defaults = new Map<string, readonly Json[]>();

  constructor(app: App) {
    this.#app = app;
    for (const resource of app.resources) {
      const { object } = resource;
      const scaler = SCALERS.find((type) => isKind(object, type));
      if (scaler && !isHook(object)) this.#addScaler(resource, scaler);
      else if (isKind(object, LIMIT_RANGE)) this.#ownRanges.push(object);
      else if (isKind(object, ROLLOUT)) this.#rollouts.set(referenceKey(object, 'workloadRef'), resource);
    }
  }

  #addScaler(resource: Resource, { min, max }: ScalerKind): void {
    const key = referenceKey(resource.object, 'scaleTargetRef');
    this.#scalers.set(key, [
      ...(this.#scalers.get(key) ?? []),
      { min: boundOf(resource, min), max: boundOf(resource, max) },
    ]);
  }

  /** Those of each autoscaler that targets it, else its own count. */
  replicaBounds(workload: Resource): readonly ReplicaRange[] {
    const runner = this.#rollouts.get(identityOf(workload.object)) ?? workload;
    const own = boundOf(runner, ['replicas', 1]);
    // An HPA leaves a workload at 0 alone; KEDA does not.
    const isActive = ({ min }: ReplicaRange): boolean => own.replicas > 0 || !isKind(min.resource.object, AUTOSCALER);
    const scalers = (this.#scalers.get(identityOf(runner.object)) ?? []).filter(isActive);
    return scalers.length > 0 ? scalers : [{ min: own, max: own }];
  }

  #containerDefaults(namespace: string): readonly Json[] {
    const known = this.#defaults.get(namespace);
    if (known) return known;
    const inPolicy = POLICY_KINDS.filter(({ kind }) => kind === LIMIT_RANGE.kind)
      .flatMap((type) => this.#app.policy.objects(type))
      .filter((range) => range.governing && appliesTo(range, namespace))
      .map(({ manifest }) => manifest.value);
    const ranges = [...inPolicy, ...this.#ownRanges.filter(({ metadata }) => metadata.namespace === namespace)];
    const items = ranges
      .flatMap((range) => listAt(range, 'spec', 'limits'))
      .filter((item) => stringAt(item, 'type') === 'Container');
    this.#defaults.set(namespace, items);
    return items;
  }

  /** What a LimitRange gives a container that sets nothing, from the first of `fields` that has the resource. */
  rangeDefault({ object }: Resource, fields: readonly string[], resource: string): Json | undefined {
    return this.#containerDefaults(object.metadata.namespace ?? '')
      .flatMap((item) => fields.map((field) => valueAt(item, field, resource)))
      .find((value) => value !== undefined);
  }
}
