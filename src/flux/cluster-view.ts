import { compareText, type Json, jsonEquals, objectAt, stringAt, valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Connection } from '../state/connection.ts';
import type { ApiResource } from '../state/resource.ts';
import { watchObjects } from '../state/watch.ts';
import { readyOf } from './conditions.ts';
import { ARTIFACTS, KUSTOMIZATIONS, keyOf, objectNameOf, RENDERS } from './resources.ts';

/** The Renders of every shard, and the Kustomizations, as their watches last showed them. */
export interface ClusterView {
  render(key: string): KubeObject | undefined;
  kustomization(key: string): KubeObject | undefined;
  kustomizationsOf(renderKey: string): KubeObject[];
}

export interface ViewOptions {
  readonly connection: Connection;
  readonly stop: AbortSignal;
  /** The Render or Kustomization of that key, or a Kustomization of that Render, has moved on or fallen back. */
  onProgress(key: string): void;
  /** A Kustomization of that Render was made, edited or deleted. */
  onEdit(renderKey: string): void;
  onError(resource: ApiResource, error: unknown): void;
}

type Change = (before: KubeObject | undefined, after: KubeObject | undefined) => void;

/** Without inventories and reports, which would be most of the controller's memory. */
function reduce(object: KubeObject): KubeObject {
  const { uid, generation } = object.metadata;
  const { status, reason } = readyOf(object) ?? {};
  const { observedGeneration, lastAppliedRevision, lastAttemptedRevision, artifact } = objectAt(object, 'status') ?? {};
  const conditions: Json = [{ type: 'Ready', status, reason }];
  return {
    ...object,
    metadata: { ...objectNameOf(object), uid, generation },
    status: { observedGeneration, lastAppliedRevision, lastAttemptedRevision, artifact, conditions },
  };
}

/** Keeps `objects` current. Resolves once the kind has been listed, or has failed to be: an older install grants no right to Kustomizations. */
function mirror(
  resource: ApiResource,
  objects: Map<string, KubeObject>,
  options: ViewOptions,
  changed: Change,
): Promise<void> {
  function set(key: string, after: KubeObject | undefined): void {
    const before = objects.get(key);
    if (jsonEquals(before, after)) return;
    if (after) objects.set(key, after);
    else objects.delete(key);
    changed(before, after);
    options.onProgress(key);
  }
  return new Promise((resolve) => {
    void watchObjects(options.connection, resource, {
      reduce,
      signal: options.stop,
      onList(items) {
        const listed = new Map(items.map((object) => [keyOf(object), object]));
        for (const key of new Set([...objects.keys(), ...listed.keys()])) set(key, listed.get(key));
        resolve();
      },
      onChange: (object, deleted) => set(keyOf(object), deleted ? undefined : object),
      onError(error) {
        options.onError(resource, error);
        resolve();
      },
    }).then(resolve);
  });
}

export function renderKeyOf(kustomization: KubeObject | undefined): string | undefined {
  const ref = valueAt(kustomization, 'spec', 'sourceRef');
  if (stringAt(ref, 'kind') !== ARTIFACTS.kind) return undefined;
  return `${stringAt(ref, 'namespace') || kustomization?.metadata.namespace}/${stringAt(ref, 'name')}`;
}

/** The callbacks may be called before it resolves. */
export async function watchCluster(options: ViewOptions): Promise<ClusterView> {
  const [renders, kustomizations] = [new Map<string, KubeObject>(), new Map<string, KubeObject>()];
  const byRender = new Map<string, KubeObject[]>();
  const index: Change = (before, after) => {
    for (const key of new Set([before, after].flatMap((it) => renderKeyOf(it) ?? []))) {
      const others = (byRender.get(key) ?? []).filter((it) => it !== before);
      const all = after && renderKeyOf(after) === key ? [...others, after] : others;
      if (all.length > 0) byRender.set(key, all);
      else byRender.delete(key);
      if (!jsonEquals(before?.spec, after?.spec)) options.onEdit(key);
      options.onProgress(key);
    }
  };
  await Promise.all([
    mirror(RENDERS, renders, options, () => {}),
    mirror(KUSTOMIZATIONS, kustomizations, options, index),
  ]);
  return {
    render: (key) => renders.get(key),
    kustomization: (key) => kustomizations.get(key),
    kustomizationsOf: (key) => (byRender.get(key) ?? []).toSorted((a, b) => compareText(keyOf(a), keyOf(b))),
  };
}
