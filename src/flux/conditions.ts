import { type JsonObject, listAt, stringAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { type FailureReason, isRetried } from './failure.ts';

export interface ReadyState {
  readonly reason: 'Succeeded' | FailureReason;
  readonly message: string;
}

export interface Condition extends JsonObject {
  readonly status?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

// The API server refuses a message over 32 KiB, and a character takes up to three bytes.
const LONGEST_MESSAGE = 8192;

/** Kubernetes keeps whole seconds. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, 'Z');
}

export function shorten(message: string): string {
  const cut = message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}...` : message;
  // The round trip replaces half a surrogate pair as the server would, so that the stored message compares equal.
  return Buffer.from(cut).toString();
}

function conditionOf(object: KubeObject, type: string): Condition | undefined {
  const conditions = listAt(object, 'status', 'conditions');
  return conditions.find((condition): condition is Condition => stringAt(condition, 'type') === type);
}

export function readyOf(object: KubeObject): Condition | undefined {
  return conditionOf(object, 'Ready');
}

function condition(object: KubeObject, type: string, status: string, { reason, message }: ReadyState): Condition {
  const before = conditionOf(object, type);
  const lastTransitionTime = before?.status === status ? before.lastTransitionTime : timestamp();
  return { type, status, reason, message, lastTransitionTime, observedGeneration: object.metadata.generation };
}

export function readyCondition(object: KubeObject, verdict: ReadyState): Condition {
  return condition(object, 'Ready', verdict.reason === 'Succeeded' ? 'True' : 'False', verdict);
}

/** With the conditions by which Flux's health checks tell a failure that may pass from one that will not. */
export function renderConditions(render: KubeObject, verdict: ReadyState): Condition[] {
  const ready = readyCondition(render, verdict);
  if (verdict.reason === 'Succeeded') return [ready];
  return [ready, condition(render, isRetried(verdict.reason) ? 'Reconciling' : 'Stalled', 'True', verdict)];
}
