import { POLICY_KINDS } from '../../api/kinds.ts';
import { isApplied } from '../../host/index.ts';
import { type Json, listAt, numberAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { LIMIT_RANGE } from '../../kube/kinds.ts';
import { type GroupKind, identityOf, isKind, type KubeObject } from '../../kube/object.ts';
import { appliesTo } from '../../policy/object.ts';
import type { Resource } from '../../source/resource.ts';
import { type Autoscaler, autoscalersOf, workloadAt } from '../autoscaler.ts';
import { append } from '../collections.ts';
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

const ROLLOUT: GroupKind = { group: 'argoproj.io', kind: 'Rollout' };

/** The objects that decide a workload's replicas and default resources. State has no say, so that it cannot change a warning. */
export class RelatedObjects {
  readonly #app: App;
  readonly #scalers = new Map<string, (Autoscaler & { readonly resource: Resource })[]>();
  /** By the workload whose pods they run in its place. */
  readonly #rollouts = new Map<string, Resource[]>();
  readonly #ownRanges: KubeObject[] = [];
  readonly #defaults = new Map<string, readonly Json[]>();

  constructor(app: App) {
    this.#app = app;
    for (const resource of app.resources) {
      const { object } = resource;
      const applied = isApplied(resource, app.host);
      for (const scaler of autoscalersOf(object, applied))
        append(this.#scalers, scaler.target, { ...scaler, resource });
      if (applied && isKind(object, LIMIT_RANGE)) this.#ownRanges.push(object);
      if (isKind(object, ROLLOUT)) append(this.#rollouts, workloadAt(object, 'workloadRef'), resource);
    }
  }

  #boundsOf(runner: Resource): ReplicaRange[] {
    const replicas = numberAt(runner.object, 'spec', 'replicas') ?? 1;
    const own = { replicas, resource: runner, path: ['spec', 'replicas'] };
    const scalers = (this.#scalers.get(identityOf(runner.object)) ?? []).filter(
      (it) => replicas > 0 || it.startsFromZero,
    );
    const ranges = scalers.map(({ min, max, resource }) => ({ min: { ...min, resource }, max: { ...max, resource } }));
    return scalers.some(({ decides }) => decides) ? ranges : [{ min: own, max: own }, ...ranges];
  }

  /** Those of each autoscaler that targets it, and its own count unless one of them is sure to replace that. */
  replicaBounds(workload: Resource): readonly ReplicaRange[] {
    const rollouts = this.#rollouts.get(identityOf(workload.object)) ?? [];
    const isTakenOver = rollouts.some((rollout) => isApplied(rollout, this.#app.host));
    return [...(isTakenOver ? [] : [workload]), ...rollouts].flatMap((runner) => this.#boundsOf(runner));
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
