import { type JsonObject, jsonEquals, objectAt, stringAt, valueAt } from '../kube/json.ts';
import { annotationOf, type KubeObject, labelOf } from '../kube/object.ts';
import { causeOf } from '../state/cluster-error.ts';
import { getObject } from '../state/resource.ts';
import { artifactOf, describeArtifact, isServedFrom, lastGoodArtifact } from './artifact.ts';
import { type AttemptContext, type AttemptResult, attempt } from './attempt.ts';
import { type ReadyState, readyOf, renderConditions, shorten } from './conditions.ts';
import type { Dependents } from './dependents.ts';
import type { Recorder } from './events.ts';
import { announce, claim, withdraw } from './external-artifact.ts';
import type { Metrics } from './metrics.ts';
import type { Next } from './queue.ts';
import { ARTIFACTS, objectNameOf, parseKey, patchObject, RENDERS, REQUESTED_AT, SHARD_LABEL } from './resources.ts';

export interface ReconcileContext extends AttemptContext {
  readonly recorder: Recorder;
  readonly metrics: Metrics;
  readonly stop: AbortSignal;
  readonly dependents: Dependents;
  wake(key: string): void;
}

/** What the Render's status is to say. */
interface Published extends ReadyState {
  readonly artifact?: JsonObject;
}

const HANDOVER_CHECK_MS = 60_000;

/** For a Render that is gone, or that another shard serves now. */
async function release(context: ReconcileContext, key: string, moved?: KubeObject): Promise<Next> {
  const { connection, storage, options } = context;
  context.remembered.delete(key);
  context.metrics.forget(key);
  if (isServedFrom(options.storageUrl, artifactOf(moved))) return HANDOVER_CHECK_MS;
  const external = moved ? undefined : await getObject(connection, ARTIFACTS, parseKey(key));
  if (external) await withdraw(connection, external);
  await storage.remove(key);
  return 'forget';
}

async function publish(context: ReconcileContext, render: KubeObject, outcome: AttemptResult): Promise<Published> {
  const { connection, storage, options } = context;
  const { reason, stored, source } = outcome;
  try {
    const found = await getObject(connection, ARTIFACTS, objectNameOf(render));
    const external = await claim(connection, render, found);
    const artifact =
      stored && source
        ? describeArtifact(options.storageUrl, stored, source, artifactOf(render))
        : await lastGoodArtifact(storage, options.storageUrl, render, external);
    const published = { reason, message: shorten(outcome.message), artifact };
    await announce(connection, external, artifact, published);
    return published;
  } catch (error) {
    const message = `cannot write the ExternalArtifact: ${causeOf(error)}`;
    return { reason: 'PublishFailed', message: shorten(message), artifact: artifactOf(render) };
  }
}

async function writeStatus(
  context: ReconcileContext,
  render: KubeObject,
  published: Published,
  attempted: string | undefined,
): Promise<void> {
  const before = objectAt(render, 'status');
  const status = {
    observedGeneration: render.metadata.generation,
    lastAttemptedRevision: attempted ?? before?.lastAttemptedRevision,
    lastHandledReconcileAt: annotationOf(render, REQUESTED_AT) ?? before?.lastHandledReconcileAt,
    artifact: published.artifact,
    conditions: renderConditions(render, published),
  };
  if (jsonEquals(status, before)) return;
  await patchObject(context.connection, RENDERS, render, { status: { ...status, artifact: status.artifact ?? null } });
}

/** A commit that changes another app of the repository is no news for this one. */
function isNews(render: KubeObject, { reason, message, artifact }: Published): boolean {
  const before = readyOf(render);
  if (before?.reason !== reason) return true;
  if (reason === 'DependencyNotReady') return false;
  return reason === 'Succeeded' ? artifactOf(render)?.digest !== artifact?.digest : before.message !== message;
}

/** Brings one Render's artifact and status up to date. Everything is read afresh, so a stale watch misleads nothing. */
export async function reconcile(context: ReconcileContext, key: string): Promise<Next> {
  const render = await getObject(context.connection, RENDERS, parseKey(key));
  if (!render || labelOf(render, SHARD_LABEL) !== context.options.shard) return release(context, key, render);
  const suspended = valueAt(render, 'spec', 'suspend') === true;
  if (suspended || render.metadata.deletionTimestamp) {
    context.remembered.delete(key);
    context.metrics.report(key, readyOf(render)?.reason, suspended);
    return 'forget';
  }

  const outcome = await attempt(context, render);
  // Shutting down cuts a render short, which says nothing about the commit.
  if (context.stop.aborted) return 'forget';
  const published = await publish(context, render, outcome);
  await writeStatus(context, render, published, outcome.source?.revision);

  context.metrics.report(key, published.reason, false, outcome.tally);
  if (isNews(render, published)) context.recorder.record(render, published, outcome.source?.revision);
  const digest = stringAt(published.artifact, 'digest');
  if (digest) {
    context.wake(key);
    await context.storage.prune(key, digest);
  }
  const isUnwatched = context.dependents.observe(key, outcome.observations ?? []);
  if (outcome.due === undefined || published.reason === 'PublishFailed') return 'retry';
  // What no watch covered may have changed since it was read.
  return isUnwatched ? 0 : Math.max(outcome.due - Date.now(), 0);
}
