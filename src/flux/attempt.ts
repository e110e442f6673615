import { createHash } from 'node:crypto';
import { type RenderSpec, renderSchema } from '../api/render.ts';
import { stringAt } from '../kube/json.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { parseDuration } from '../kube/time.ts';
import { counted } from '../report/wording.ts';
import type { Pool } from '../service/pool.ts';
import type { ReportTally } from '../service/tally.ts';
import { parseValue } from '../source/parse-manifest.ts';
import { artifactOf } from './artifact.ts';
import type { ArtifactCheckouts } from './checkouts.ts';
import type { ClusterView } from './cluster-view.ts';
import type { ReadyState } from './conditions.ts';
import { awaitedBy, cycleThrough } from './depends-on.ts';
import type { DestinationReader } from './destination.ts';
import { Failure, type FailureReason, failAs, isRetried } from './failure.ts';
import { type InputContext, readSource, readVariables, type SourceArtifact } from './inputs.ts';
import type { Job, JobResult } from './job.ts';
import { appliesElsewhere, appliesSealed, settingsFrom } from './kustomizations.ts';
import { type Observation, stillHold } from './lookup.ts';
import type { ControllerOptions } from './options.ts';
import { keyOf, ORIGIN_REVISION, objectNameOf, REQUESTED_AT } from './resources.ts';
import type { Storage, Stored } from './storage.ts';

export interface AttemptResult extends ReadyState {
  readonly source?: SourceArtifact;
  /** Only on success. */
  readonly stored?: Stored;
  /** Only if a verdict was reached. */
  readonly tally?: ReportTally;
  /** What its HelmReleases read from the cluster. */
  readonly observations?: readonly Observation[];
  /** When to render again though nothing has changed. Absent for a failure that is retried with back-off. */
  readonly due?: number;
}

export interface AttemptContext extends InputContext {
  readonly options: ControllerOptions;
  readonly checkouts: ArtifactCheckouts;
  readonly pool: Pool<Job, JobResult>;
  readonly storage: Storage;
  readonly view: ClusterView;
  readonly destination: DestinationReader;
  /** By Render. Kept out of its status, where a hash of the inputs would let a reader guess a secret variable. */
  readonly remembered: Map<string, { readonly fingerprint: string; readonly outcome: AttemptResult }>;
  platformStamp(): string;
}

type Order = Pick<Job, 'render' | 'app' | 'wantsSealed'>;

const DEFAULT_INTERVAL_MS = 600_000;
const PROVISIONAL_MS = 30_000;
const DESTINATION_AGE_MS = 10_000;
// The pool kills a worker at the time-out. The worker's own, later deadline ends one whose controller has died.
const ORPHAN_GRACE_MS = 5000;

/** The CRD checks the same, unless it is of another version than the controller. */
function specOf(render: KubeObject): RenderSpec {
  const { value, problems } = parseValue(renderSchema(), render);
  if (value) return value.spec;
  throw new Failure('InvalidSpec', problems.map(({ message }) => message).join(' '));
}

function fingerprintOf(render: KubeObject, ...inputs: unknown[]): string {
  const asked = [render.metadata.uid, render.metadata.generation, annotationOf(render, REQUESTED_AT)];
  return createHash('sha256')
    .update(JSON.stringify([asked, inputs]))
    .digest('hex');
}

function failed(reason: FailureReason, message: string, waitMs: number, source?: SourceArtifact): AttemptResult {
  return {
    reason,
    message: source ? `${source.revision} was not published: ${message}` : message,
    source,
    due: isRetried(reason) ? undefined : Date.now() + waitMs,
  };
}

async function orderOf(context: AttemptContext, render: KubeObject, spec: RenderSpec): Promise<Order> {
  const metadata = objectNameOf(render);
  const variables = await readVariables(context, metadata.namespace, spec);
  const kustomizations = context.view.kustomizationsOf(keyOf(render));
  // A dependency may have installed a CRD this moment.
  const since = Date.now() - (spec.dependsOn.length > 0 ? 0 : DESTINATION_AGE_MS);
  const destination = kustomizations.some(appliesElsewhere) ? undefined : await context.destination(since);
  return {
    render: { metadata, spec },
    app: {
      cluster: context.options.cluster,
      variables,
      destination,
      ...settingsFrom(kustomizations, render),
    },
    wantsSealed: kustomizations.some(appliesSealed),
  };
}

async function recall(context: AttemptContext, key: string, fingerprint: string): Promise<AttemptResult | undefined> {
  const known = context.remembered.get(key);
  if (known?.fingerprint !== fingerprint || Date.now() >= (known.outcome.due ?? 0)) return undefined;
  const { stored, observations = [] } = known.outcome;
  if (!(await stillHold(context.connection, observations))) return undefined;
  return !stored || (await context.storage.holds(key, stored.digest)) ? known.outcome : undefined;
}

async function build(
  context: AttemptContext,
  order: Order,
  source: SourceArtifact,
  intervalMs: number,
): Promise<AttemptResult> {
  const { policy, state, remotes, timeoutMs, allowCrossNamespaceRefs, allowSecretVariables } = context.options;
  const settings = { policy, state, remotes, allowCrossNamespaceRefs, allowSecretVariables };
  const result = await context.checkouts
    .with(source, (root) => {
      const deadline = Date.now() + timeoutMs + ORPHAN_GRACE_MS;
      return context.pool.run({ ...order, ...settings, root, deadline });
    })
    .catch(failAs('RenderFailed', 'cannot run the render'));
  const { tally, observations } = result;
  if ('reason' in result) {
    const waitMs = result.provisional ? Math.min(intervalMs, PROVISIONAL_MS) : intervalMs;
    return { ...failed(result.reason, result.message, waitMs, source), tally, observations };
  }
  const stored = await context.storage
    .put(`${order.render.metadata.namespace}/${order.render.metadata.name}`, result.tarball)
    .catch(failAs('StorageOperationFailed', 'cannot store the artifact'));
  const summary = `Rendered ${counted(result.objects, 'object')} from ${source.revision}`;
  const message = result.remarks ? `${summary}: ${result.remarks}` : summary;
  return { reason: 'Succeeded', message, source, stored, tally, observations, due: Date.now() + intervalMs };
}

/** A commit that leaves the output alone waits too, or a Render further down the chain would run ahead. */
function inOrder({ view }: AttemptContext, render: KubeObject, outcome: AttemptResult): AttemptResult {
  const { stored, source, tally, observations } = outcome;
  if (!stored || !source) return outcome;
  const cycle = cycleThrough(render, view);
  if (cycle) {
    const message = `spec.dependsOn forms a cycle: ${cycle}. Remove one of its links.`;
    return { ...failed('DependencyCycle', message, PROVISIONAL_MS, source), tally, observations };
  }
  const published = artifactOf(render);
  const isNew =
    published?.digest !== stored.digest || stringAt(published, 'metadata', ORIGIN_REVISION) !== source.origin;
  const awaited = isNew ? awaitedBy(render, source.revision, view) : [];
  if (awaited.length === 0) return outcome;
  const message = `${source.revision} passed, and waits to be published: ${awaited.join('; ')}`;
  // The watches mostly ask sooner.
  const due = Math.min(outcome.due ?? Infinity, Date.now() + PROVISIONAL_MS);
  return { reason: 'DependencyNotReady', message, source, tally, observations, due };
}

/** Reads a Render's inputs and, unless the last outcome still stands, renders them and stores the result. */
export async function attempt(context: AttemptContext, render: KubeObject): Promise<AttemptResult> {
  let intervalMs = DEFAULT_INTERVAL_MS;
  let source: SourceArtifact | undefined;
  try {
    const spec = specOf(render);
    intervalMs = parseDuration(spec.interval) ?? intervalMs;
    source = await readSource(context, objectNameOf(render).namespace, spec);
    const order = await orderOf(context, render, spec);
    const fingerprint = fingerprintOf(render, source, order, context.platformStamp());
    const outcome =
      (await recall(context, keyOf(render), fingerprint)) ?? (await build(context, order, source, intervalMs));
    context.remembered.set(keyOf(render), { fingerprint, outcome });
    return inOrder(context, render, outcome);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return failed(error.reason, error.message, intervalMs, source);
  }
}
