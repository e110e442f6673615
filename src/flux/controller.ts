import { once } from 'node:events';
import type { Server } from 'node:http';
import type { Logger } from 'pino';
import { watchFolders } from '../service/folder-watch.ts';
import { close, listen, monitoringApp } from '../service/http-server.ts';
import { createPool } from '../service/pool.ts';
import { freshScratch, removeFolder } from '../service/process.ts';
import { causeOf } from '../state/cluster-error.ts';
import type { Connection } from '../state/connection.ts';
import type { ApiResource } from '../state/resource.ts';
import { artifactOf } from './artifact.ts';
import { artifactApp } from './artifact-server.ts';
import { createCheckouts } from './checkouts.ts';
import { watchCluster } from './cluster-view.ts';
import { createDependents } from './dependents.ts';
import { createDestinationReader } from './destination.ts';
import { createRecorder } from './events.ts';
import { createMetrics, type Metrics } from './metrics.ts';
import type { ControllerOptions } from './options.ts';
import { createQueue, type Next } from './queue.ts';
import { type ReconcileContext, reconcile } from './reconcile.ts';
import { parseKey } from './resources.ts';
import type { Storage } from './storage.ts';
import { startTriggers } from './triggers.ts';
import { createWaker } from './wake.ts';

export interface ControllerSetup {
  readonly options: ControllerOptions;
  readonly connection: Connection;
  readonly storage: Storage;
  readonly log: Logger;
  readonly stop: AbortSignal;
}

async function handle(context: ReconcileContext, log: Logger, key: string): Promise<Next> {
  const elapsed = context.metrics.reconcileSeconds.startTimer();
  try {
    return await reconcile(context, key);
  } catch (error) {
    context.metrics.reconcileErrors.inc();
    log.error({ ...parseKey(key), error: causeOf(error) }, 'cannot reconcile; trying again');
    return 'retry';
  } finally {
    log.debug({ ...parseKey(key), seconds: elapsed() }, 'reconciled');
  }
}

async function reconcileUntilStopped(
  setup: ControllerSetup,
  metrics: Metrics,
  onWatching: (waitingFor: () => string[]) => void,
): Promise<void> {
  const { options, connection, storage, log, stop } = setup;
  const { policy, state, workerCommand, timeoutMs, eventsUrl, concurrency } = options;
  const scratch = await freshScratch('flux', options.storagePath);
  const stored = await storage.keys();
  const platformPaths = [...(policy === undefined ? [] : [policy]), ...(state?.paths ?? [])];
  const dependents = createDependents();
  const queue = createQueue({
    concurrency,
    handle: (key) => handle(context, log, key),
    onDepth: metrics.setQueueDepth,
  });
  const onError = ({ kind }: ApiResource, error: unknown): void => {
    metrics.watchErrors.inc({ kind });
    log.error({ kind, error: causeOf(error) }, 'cannot watch; trying again');
  };
  // Until the triggers start there are no dependents, and so these do nothing.
  const view = await watchCluster({
    connection,
    stop,
    onError,
    onEdit: (key) => dependents.has(key) && queue.add(key),
    onProgress(key) {
      for (const waiting of dependents.awaiting(key)) queue.add(waiting);
      if (dependents.has(key) && artifactOf(view.render(key))) context.wake(key);
    },
  });
  const context: ReconcileContext = {
    ...setup,
    metrics,
    view,
    dependents,
    remembered: new Map(),
    wake: createWaker({ connection, view, log, stop }),
    destination: createDestinationReader(connection),
    checkouts: createCheckouts(scratch, stop),
    pool: createPool({ command: workerCommand, size: concurrency, scratch, timeoutMs, log, stop }),
    recorder: createRecorder({ connection, view, eventsUrl, log, stop, onDropped: () => metrics.droppedEvents.inc() }),
    platformStamp: watchFolders(platformPaths, stop, () => {
      log.info('the policy or the state has changed');
      triggers.enqueueAll();
    }),
  };
  const triggers = startTriggers({ ...options, connection, stop, enqueue: queue.add, onError }, dependents);
  onWatching(triggers.waitingFor);
  // Some may have been deleted while no controller ran.
  for (const key of stored) queue.add(key);

  if (!stop.aborted) await once(stop, 'abort');
  log.info('stopping');
  await queue.stop();
  await context.recorder.flush();
  await removeFolder(scratch);
}

/** Resolves once `stop` has aborted and the writes, events and downloads under way have ended. */
export async function runController(setup: ControllerSetup): Promise<void> {
  const { options, storage, log } = setup;
  const metrics = createMetrics();
  const servers: Server[] = [];
  let waitingFor = (): string[] => ['anything'];
  try {
    servers.push(await listen(artifactApp(storage), options.storageAddress));
    // On a port of its own, because Flux opens the metrics port to every namespace.
    const monitoring = monitoringApp(metrics.registry, () => waitingFor());
    servers.push(await listen(monitoring, options.metricsAddress));
    log.info({ server: setup.connection.server, storageUrl: options.storageUrl, shard: options.shard }, 'started');
    await reconcileUntilStopped(setup, metrics, (current) => {
      waitingFor = current;
    });
  } finally {
    await Promise.all(servers.map((server) => close(server)));
  }
}
