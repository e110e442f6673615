import type { JsonObject } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';

/** A definition as it is behind presync. */
export interface Rewrite {
  readonly definition: KubeObject;
  /** For Flux, the Render that goes before the Kustomization. */
  readonly render?: KubeObject;
  /** What the cluster needs for it, in sentences. */
  readonly notes: readonly string[];
}

/** Why a definition cannot move, and what to do. */
export interface Refusal {
  readonly reason: string;
}

export function picked(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.flatMap((key) => (object[key] == null ? [] : [[key, object[key]]])));
}

export function omitted(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

export function unlessEmpty<T extends object | string>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
