import { type Json, type JsonObject, numberAt, objectAt, stringAt, valueAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Autoscaler } from '../autoscaler.ts';
import { larger, smaller } from './amounts.ts';

/** How many pods a workload has. */
export interface PodCount {
  /** The fewest that it settles at. */
  readonly steady: bigint;
  /** As many as it has now, which an autoscaler may have raised. */
  readonly current: bigint;
  readonly most: bigint;
}

/** How many pods a rollout may add, and how many old ones it may take away first. */
export interface Pace {
  readonly surge: bigint;
  readonly unavailable: bigint;
}

export function countAt(value: Json | undefined, ...path: string[]): bigint | undefined {
  const count = numberAt(value, ...path);
  return count !== undefined && Number.isInteger(count) && count >= 0 ? BigInt(count) : undefined;
}

export function exactly(count: bigint): PodCount {
  return { steady: count, current: count, most: count };
}

function scaledBy({ min, max }: Autoscaler, written: bigint | undefined, live: bigint | undefined): PodCount {
  const [least, most] = [BigInt(min.replicas), BigInt(Math.max(min.replicas, max.replicas))];
  return { steady: least, current: larger(least, smaller(written ?? live ?? least, most)), most };
}

/** `live` is the replica count in the cluster, which a manifest without one leaves to the autoscalers. */
export function replicaCount(written: bigint | undefined, scalers: readonly Autoscaler[], live?: bigint): PodCount {
  const active = scalers.filter(({ startsFromZero }) => startsFromZero || written !== 0n);
  const counts = active.map((scaler) => scaledBy(scaler, written, live));
  if (!active.some(({ decides }) => decides)) counts.push(exactly(written ?? 1n));
  return counts.reduce((a, b) => ({
    steady: larger(a.steady, b.steady),
    current: larger(a.current, b.current),
    most: larger(a.most, b.most),
  }));
}

/** Pods that a Job runs at once. */
export function jobCount(spec: JsonObject | undefined, succeeded = 0n): bigint {
  if (valueAt(spec, 'suspend') === true) return 0n;
  const parallelism = countAt(spec, 'parallelism') ?? 1n;
  const completions = countAt(spec, 'completions');
  return completions === undefined ? parallelism : smaller(parallelism, larger(completions - succeeded, 0n));
}

/** A number, or a percentage of `total`. Text without `%` is neither. */
export function scaledCount(value: Json | undefined, total: bigint, round: 'up' | 'down'): bigint | undefined {
  const percent = typeof value === 'string' ? /^(\d{1,10})%$/.exec(value)?.[1] : undefined;
  if (percent === undefined) return countAt(value);
  return (BigInt(percent) * total + (round === 'up' ? 99n : 0n)) / 100n;
}

function rollingPace(update: JsonObject | undefined, count: bigint): Pace {
  const read = (field: string, round: 'up' | 'down'): bigint =>
    smaller(scaledCount(valueAt(update, field), count, round) ?? scaledCount('25%', count, round) ?? 0n, count);
  const [surge, unavailable] = [read('maxSurge', 'up'), read('maxUnavailable', 'down')];
  return { surge, unavailable: surge + unavailable === 0n ? 1n : unavailable };
}

function argoPace(strategy: JsonObject | undefined, count: bigint): Pace {
  const canary = objectAt(strategy, 'canary');
  const keepsStable = objectAt(canary, 'trafficRouting') && valueAt(canary, 'dynamicStableScale') !== true;
  return objectAt(strategy, 'blueGreen') || keepsStable
    ? { surge: count, unavailable: 0n }
    : rollingPace(canary, count);
}

function daemonPace(strategy: JsonObject | undefined, count: bigint): Pace | undefined {
  const surge = scaledCount(valueAt(strategy, 'rollingUpdate', 'maxSurge'), count, 'up');
  if (!surge || stringAt(strategy, 'type') === 'OnDelete') return undefined;
  return { surge: smaller(surge, count), unavailable: 0n };
}

/** Nothing for a workload that never runs an old pod beside its replacement. */
export function paceOf(workload: KubeObject, count: bigint): Pace | undefined {
  const strategy = objectAt(workload, 'spec', 'strategy');
  if (count === 0n) return undefined;
  if (workload.kind === 'Rollout') return argoPace(strategy, count);
  if (workload.kind === 'DaemonSet') return daemonPace(objectAt(workload, 'spec', 'updateStrategy'), count);
  if (workload.kind !== 'Deployment' || stringAt(strategy, 'type') === 'Recreate') return undefined;
  return rollingPace(objectAt(strategy, 'rollingUpdate'), count);
}

export function withSurge(workload: KubeObject, count: PodCount): PodCount {
  return { ...count, most: count.most + (paceOf(workload, count.most)?.surge ?? 0n) };
}
