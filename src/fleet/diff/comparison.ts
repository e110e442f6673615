import type { ObjectRef } from '../../kube/object.ts';
import type { GradedFinding } from '../../report/finding.ts';
import type { PolicyIdentity } from '../../report/report.ts';

export interface ObjectChange {
  readonly change: 'added' | 'changed' | 'pruned';
  readonly object: ObjectRef;
  /** Its pods will be replaced. */
  readonly restarts?: true;
  /** The changed fields that the API server will refuse to update. */
  readonly immutable?: readonly string[];
  /** It leaves the output, but an annotation tells a host to keep it. */
  readonly kept?: true;
  /** A unified diff, without secret values. */
  readonly diff: string;
}

export interface AppChange {
  readonly name: string;
  /** `unknown` when one side did not render whole, so that objects would only seem to come or go. */
  readonly change: 'added' | 'changed' | 'removed' | 'unknown';
  readonly reason?: string;
  readonly objects: readonly ObjectChange[];
}

export interface FindingChanges {
  /** Also those that have become more severe, or whose value is further from the limit. */
  readonly new: readonly GradedFinding[];
  /** Still there, but milder or with other values that are no worse. */
  readonly changed: readonly GradedFinding[];
  readonly fixed: readonly GradedFinding[];
  readonly unchanged: readonly GradedFinding[];
}

/** What `diff` prints. */
export interface Comparison {
  readonly version: 1;
  /** The verdict on the work tree or, with `--fail-on new`, on the change. */
  readonly ok: boolean;
  readonly tool: string;
  readonly policy: PolicyIdentity;
  readonly base: { readonly revision?: string; readonly policy: PolicyIdentity; readonly ok: boolean };
  /** On either side. */
  readonly appsCompared: number;
  /** Those whose output changes, or may. */
  readonly apps: readonly AppChange[];
  readonly findings: FindingChanges;
}
