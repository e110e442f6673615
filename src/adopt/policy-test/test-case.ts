import type { AppInput } from '../../app/input.ts';
import type { Json } from '../../kube/json.ts';
import type { GradedFinding, SourceLocation } from '../../report/finding.ts';
import type { EmittedApp } from '../../stages/emit.ts';

/** Two lists that should have been the same. */
export interface Mismatch {
  readonly what: 'errors' | 'warnings' | 'objects';
  readonly expected: readonly string[];
  readonly actual: readonly string[];
}

export interface Outcome {
  readonly mismatches: readonly Mismatch[];
  /** The findings that were not expected. */
  readonly unexpected: readonly GradedFinding[];
  /** What could not be judged, in sentences. */
  readonly notes: readonly string[];
}

/** A test of either kind, ready to run. */
export interface TestCase {
  readonly name: string;
  readonly source: SourceLocation;
  readonly app: AppInput;
  readonly state?: { readonly paths: readonly string[]; readonly objects: readonly Json[] };
  readonly now?: number;
  readonly judge: (app: EmittedApp) => Outcome;
}

export function rulesWith(severity: GradedFinding['severity'], { findings }: EmittedApp): string[] {
  return [...new Set(findings.filter((it) => it.severity === severity).map(({ rule }) => rule))].sort();
}
