import { createHash } from 'node:crypto';
import { type RenderSpec, renderSchema } from '../api/render.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { parseDuration } from '../kube/time.ts';
import { counted } from '../report/wording.ts';
import type { Pool } from '../service/pool.ts';
import type { ReportTally } from '../service/tally.ts';
import { parseValue } from '../source/parse-manifest.ts';
import type { ArtifactCheckouts } from './checkouts.ts';
import type { ReadyState } from './conditions.ts';
import { Failure, type FailureReason, failAs, isRetried } from './failure.ts';
import { type InputContext, readSource, readVariables, type SourceArtifact } from './inputs.ts';
import type { Job, JobResult } from './job.ts';
import type { ControllerOptions } from './options.ts';
import { keyOf, objectNameOf, REQUESTED_AT } from './resources.ts';
import type { Storage, Stored } from './storage.ts';

export interface AttemptResult extends ReadyState {
  readonly source?: SourceArtifact;
  /** Only on success. */
  readonly stored?: Stored;
  /** Only if a verdict was reached. */
  readonly tally?: ReportTally;
  /** When to render again though nothing has changed. Absent for a failure that is retried with back-off. */
  readonly due?: number;
}

export interface AttemptContext extends InputContext {
  readonly options: ControllerOptions;
  readonly checkouts: ArtifactCheckouts;
  readonly pool: Pool<Job, JobResult>;
  readonly storage: Storage;
  /** By Render. Kept out of its status, where a hash of the inputs would let a reader guess a secret variable. */
  readonly remembered: Map<string, { readonly fingerprint: string; readonly outcome: AttemptResult }>;
  platformStamp(): string;
}

type Order = Pick<Job, 'render' | 'app'>;

const DEFAULT_INTERVAL_MS = 600_000;
const PROVISIONAL_MS = 30_000;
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
  return { render: { metadata, spec }, app: { cluster: context.options.cluster, variables } };
}

async function recall(context: AttemptContext, key: string, fingerprint: string): Promise<AttemptResult | undefined> {
  const known = context.remembered.get(key);
  if (known?.fingerprint !== fingerprint || Date.now() >= (known.outcome.due ?? 0)) return undefined;
  const { stored } = known.outcome;
  return !stored || (await context.storage.holds(key, stored.digest)) ? known.outcome : undefined;
}

async function build(
  context: AttemptContext,
  order: Order,
  source: SourceArtifact,
  intervalMs: number,
): Promise<AttemptResult> {
  const { policy, state, remotes, timeoutMs } = context.options;
  const result = await context.checkouts
    .with(source, (root) => {
      const deadline = Date.now() + timeoutMs + ORPHAN_GRACE_MS;
      return context.pool.run({ ...order, root, policy, state, remotes, deadline });
    })
    .catch(failAs('RenderFailed', 'cannot run the render'));
  if ('reason' in result) {
    const waitMs = result.provisional ? Math.min(intervalMs, PROVISIONAL_MS) : intervalMs;
    return { ...failed(result.reason, result.message, waitMs, source), tally: result.tally };
  }
  const stored = await context.storage
    .put(`${order.render.metadata.namespace}/${order.render.metadata.name}`, result.tarball)
    .catch(failAs('StorageOperationFailed', 'cannot store the artifact'));
  const summary = `Rendered ${counted(result.objects, 'object')} from ${source.revision}`;
  const message = result.remarks ? `${summary}: ${result.remarks}` : summary;
  return { reason: 'Succeeded', message, source, stored, tally: result.tally, due: Date.now() + intervalMs };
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
    return outcome;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return failed(error.reason, error.message, intervalMs, source);
  }
}
