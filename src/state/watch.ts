import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Json, numberAt, objectAt, stringAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { ClusterError, hasStatus } from './cluster-error.ts';
import type { Connection } from './connection.ts';
import { type ApiResource, asObjectOf, type ListOptions, listObjects, resourcePath } from './resource.ts';

export interface WatchOptions extends ListOptions {
  /** The only way to end the watch. */
  readonly signal: AbortSignal;
  /** All that exists: first at the start, and again whenever changes may have been missed. */
  onList(objects: readonly KubeObject[]): void;
  /** An object that stops matching a selector counts as deleted. */
  onChange(object: KubeObject, deleted: boolean): void;
  /** For information: the watch tries again by itself. */
  onError(error: unknown): void;
}

const METADATA_WATCH = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
const GONE = 410;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
// The server ends each watch after this long, so a longer silence means that the connection died unnoticed.
const WATCH_SECONDS = 300;
const LONGEST_SILENCE_MS = (WATCH_SECONDS + 30) * 1000;

/** The events of one request, until the server ends it. */
async function* eventsSince(
  resourceVersion: string,
  connection: Connection,
  resource: ApiResource,
  options: WatchOptions,
): AsyncGenerator<Json> {
  const { labelSelector, fieldSelector, signal } = options;
  const response = await connection.open({
    path: resourcePath(resource, options.namespace),
    query: {
      watch: 'true',
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(WATCH_SECONDS),
      resourceVersion,
      labelSelector,
      fieldSelector,
    },
    accept: options.metadataOnly ? METADATA_WATCH : undefined,
    signal,
  });
  response.setTimeout(LONGEST_SILENCE_MS, () => response.destroy(new ClusterError('the watch fell silent')));
  const lines = createInterface({ input: response });
  try {
    for await (const line of lines) yield JSON.parse(line);
  } finally {
    // Without a listener, the error of a response that is cut short would end the process.
    lines.on('error', () => {});
    response.destroy();
  }
}

/** Hands an event to the caller, and returns the version to resume from. */
function deliver(event: Json, resource: ApiResource, options: WatchOptions): string | undefined {
  const type = stringAt(event, 'type');
  const object = objectAt(event, 'object') ?? {};
  if (type === 'ERROR') {
    throw new ClusterError(`the watch of ${resource.plural}: ${stringAt(object, 'message')}`, numberAt(object, 'code'));
  }
  if (type !== 'BOOKMARK') {
    const changed = asObjectOf(resource, object);
    options.onChange(options.reduce?.(changed) ?? changed, type === 'DELETED');
  }
  return stringAt(object, 'metadata', 'resourceVersion');
}

/** Lists, then follows changes until something fails. */
async function listAndFollow(connection: Connection, resource: ApiResource, options: WatchOptions): Promise<never> {
  const list = await listObjects(connection, resource, options);
  options.onList(list.items);
  let version = list.resourceVersion;
  for (;;) {
    for await (const event of eventsSince(version, connection, resource, options)) {
      version = deliver(event, resource, options) ?? version;
    }
    // A proxy may end every watch at once.
    await sleep(FIRST_PAUSE_MS, undefined, { signal: options.signal });
  }
}

/**
 * Follows a collection until `signal` aborts, and never rejects. After a failure it lists again rather than resume,
 * since a server that was restored from a backup would accept the old version and stay silent.
 */
export async function watchObjects(
  connection: Connection,
  resource: ApiResource,
  options: WatchOptions,
): Promise<void> {
  const { signal } = options;
  let pause = FIRST_PAUSE_MS;
  while (!signal.aborted) {
    const started = Date.now();
    await listAndFollow(connection, resource, options).catch((error: unknown) => {
      if (!signal.aborted && !hasStatus(error, GONE)) options.onError(error);
    });
    pause = Date.now() - started > LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(pause * 2, LONGEST_PAUSE_MS);
    // The jitter keeps many watches from returning to a restarted server together.
    await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
  }
}
