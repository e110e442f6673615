import type { Reads } from '../../kube/unknown-reads.ts';
import type { Autoscaler } from '../autoscaler.ts';
import { type Amounts, ONE } from './amounts.ts';
import type { CostFacts } from './facts.ts';
import type { Limits } from './limit-range.ts';
import type { SizedPod } from './pod.ts';
import type { Pace, PodCount } from './replicas.ts';
import type { Traits } from './scopes.ts';

/** Charged once for each workload that wants a pod. No key of `hard` can have this name. */
export const WORKLOADS = 'workloads';

export interface Charge {
  /** `pod` is paid by each pod; `set-claim` by each of a StatefulSet's claims that is not an object of its own. */
  readonly per: 'object' | 'pod' | 'set-claim';
  readonly unit: Amounts;
  readonly count: PodCount;
  readonly traits?: Traits;
}

/** A missing fact, and the keys whose sums it leaves too low. */
export interface Gap {
  readonly affects: (key: string) => boolean;
  readonly reason: string;
  /** The unknown values, if they are what is missing. */
  readonly reads?: Reads;
}

/** Everything that an object costs, with what its controller makes. */
export interface Footprint {
  readonly charges: readonly Charge[];
  readonly gaps: readonly Gap[];
  readonly pod?: { readonly sized: SizedPod; readonly traits: Traits; readonly count: PodCount; readonly pace?: Pace };
}

/** One namespace, before the sync or after it. */
export interface Site {
  readonly facts: CostFacts;
  readonly limits: Limits;
  /** By the identity of their target, and the largest first. */
  readonly scalers: ReadonlyMap<string, readonly Autoscaler[]>;
  /** The ordinals of the claims named `<prefix>-<ordinal>`, by prefix. */
  readonly ordinals: ReadonlyMap<string, readonly bigint[]>;
  /** Whether state has all the claims that exist. */
  readonly listsClaims: boolean;
}

export const ONCE: PodCount = { steady: 1n, current: 1n, most: 1n };

export function counter(key: string, count: PodCount): Charge {
  return { per: 'object', unit: new Map([[key, ONE]]), count };
}
