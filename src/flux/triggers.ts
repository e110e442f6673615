import type { Json } from '../kube/json.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import type { Connection } from '../state/connection.ts';
import type { ApiResource, ListOptions } from '../state/resource.ts';
import { watchObjects } from '../state/watch.ts';
import { artifactOf } from './artifact.ts';
import { readyOf } from './conditions.ts';
import type { Dependents } from './dependents.ts';
import { hasCurrentArtifact } from './lookup.ts';
import type { ControllerOptions } from './options.ts';
import {
  ARTIFACTS,
  CHART_SOURCES,
  CONTROLLER_NAME,
  keyOf,
  MANAGED_BY,
  objectNameOf,
  RENDERS,
  REQUESTED_AT,
  SHARD_LABEL,
  SOURCES,
  VARIABLES,
} from './resources.ts';

export interface TriggerOptions extends Pick<ControllerOptions, 'shard' | 'allowSecretVariables'> {
  readonly connection: Connection;
  readonly stop: AbortSignal;
  enqueue(key: string): void;
  onError(resource: ApiResource, error: unknown): void;
}

/** The watches. They only say which Render to look at. */
export interface Triggers {
  enqueueAll(): void;
  /** The kinds that have never been listed. */
  waitingFor(): string[];
}

interface Trigger {
  readonly resource: ApiResource;
  readonly list?: ListOptions;
  /** An older install grants no right to it, and must still become ready. */
  readonly isOptional?: boolean;
  /** The part whose change matters. It leaves out the conditions that we write, or a failure would skip its back-off. */
  essence?(object: KubeObject): Json | undefined;
  /** Returns the Renders to look at. */
  changed(object: KubeObject, deleted: boolean): Iterable<string>;
  listed?(objects: readonly KubeObject[]): void;
}

function triggersFor(options: TriggerOptions, dependents: Dependents): Trigger[] {
  const inShard = options.shard === undefined ? `!${SHARD_LABEL}` : `${SHARD_LABEL}=${options.shard}`;
  const variables = [VARIABLES.ConfigMap, ...(options.allowSecretVariables ? [VARIABLES.Secret] : [])];
  const renders: Trigger = {
    resource: RENDERS,
    list: { labelSelector: inShard },
    essence: (render) => [render.metadata.generation ?? 0, annotationOf(render, REQUESTED_AT) ?? ''],
    changed(render, deleted) {
      if (deleted) dependents.delete(keyOf(render));
      else dependents.set(render);
      return [keyOf(render)];
    },
    listed(objects) {
      const known = dependents.all();
      for (const key of known) dependents.delete(key);
      for (const render of objects) dependents.set(render);
      for (const key of known) options.enqueue(key);
    },
  };
  const artifacts: Trigger = {
    resource: ARTIFACTS,
    list: { labelSelector: `${MANAGED_BY}=${CONTROLLER_NAME},${inShard}` },
    essence: artifactOf,
    changed: (external) => [keyOf(external)],
    listed(objects) {
      for (const external of objects) options.enqueue(keyOf(external));
    },
  };
  return [
    renders,
    artifacts,
    ...Object.values({ ...SOURCES, ...CHART_SOURCES }).map(
      (resource): Trigger => ({
        resource,
        isOptional: resource.kind in CHART_SOURCES,
        essence: (source) => [
          source.metadata.generation ?? 0,
          hasCurrentArtifact(source),
          artifactOf(source) ?? readyOf(source)?.message ?? null,
        ],
        changed: dependents.of,
      }),
    ),
    ...variables.map(
      (resource): Trigger => ({
        resource,
        // Even metadata can hold the values, in kubectl's annotation.
        list: { metadataOnly: true, reduce: (object) => ({ ...object, metadata: { ...objectNameOf(object) } }) },
        changed: dependents.of,
      }),
    ),
  ];
}

function follow(trigger: Trigger, options: TriggerOptions, onListed: () => void): Promise<void> {
  const seen = new Map<string, string>();
  const isNew = (object: KubeObject): boolean => {
    if (!trigger.essence) return true;
    const [before, now] = [seen.get(keyOf(object)), JSON.stringify(trigger.essence(object) ?? null)];
    seen.set(keyOf(object), now);
    return before !== now;
  };
  return watchObjects(options.connection, trigger.resource, {
    ...trigger.list,
    signal: options.stop,
    onList(objects) {
      seen.clear();
      objects.forEach(isNew);
      trigger.listed?.(objects);
      onListed();
    },
    onChange(object, deleted) {
      if (deleted) seen.delete(keyOf(object));
      else if (!isNew(object)) return;
      for (const key of trigger.changed(object, deleted)) options.enqueue(key);
    },
    onError: (error) => options.onError(trigger.resource, error),
  });
}

export function startTriggers(options: TriggerOptions, dependents: Dependents): Triggers {
  const unlisted = new Set<string>();
  const enqueueAll = (): void => {
    for (const key of dependents.all()) options.enqueue(key);
  };
  for (const trigger of triggersFor(options, dependents)) {
    if (!trigger.isOptional) unlisted.add(trigger.resource.plural);
    void follow(trigger, options, () => {
      unlisted.delete(trigger.resource.plural);
      // Any change may have been missed. A Render whose inputs are the same costs a few reads.
      enqueueAll();
    });
  }
  return { enqueueAll, waitingFor: () => [...unlisted] };
}
