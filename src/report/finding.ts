import type { ObjectRef } from '../kube/object.ts';
import type { RuleId } from './catalogue/index.ts';

export type Severity = 'error' | 'warning' | 'info';

export interface SourceLocation {
  /** Relative to the root. */
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** The line's text, for the terminal. Absent wherever it could hold a secret. */
  readonly excerpt?: string;
}

/** Something that a user must or should change. Only grading gives it a severity. */
export interface Finding {
  readonly rule: RuleId;
  /** What is wrong, with the actual and the allowed value. Whole sentences. */
  readonly message: string;
  /** What to change, in the terms of the file that the user edits. */
  readonly remedy: string;
  readonly object?: ObjectRef;
  readonly field?: string;
  readonly source?: SourceLocation;
  /** A second place that matters: the policy that was broken, a Katalog's line, the other duplicate. */
  readonly related?: SourceLocation;
  /** Picks one of the rule's `circumstances` in the catalogue. */
  readonly circumstance?: string;
  /** The destination or its state has a say in it, so it stays out of the warnings annotation. */
  readonly volatile?: true;
  /** A waiver that was meant for another finding about the object must not cover this one. */
  readonly unwaivable?: true;
  /** It may go away without a commit, so `--wait` retries it. */
  readonly transient?: true;
  /** The persona that was broken, as `namespace/name`. */
  readonly persona?: string;
}

export type Problem = Pick<Finding, 'rule' | 'message' | 'remedy'>;

export interface GradedFinding extends Omit<Finding, 'rule' | 'circumstance' | 'volatile' | 'unwaivable'> {
  /** Programs read this type, and a later release has more ids. */
  readonly rule: string;
  readonly severity: Severity;
  /** Set when several apps were checked together. */
  readonly app?: string;
  /** An error that advisory mode made a warning. */
  readonly advisory?: true;
  readonly waiver?: { readonly owner?: string; readonly reason?: string; readonly expires: string };
}

/** A rule that lacked the facts to give a verdict. */
export interface NotChecked {
  readonly rule: RuleId;
  /** Which fact is missing, and how to supply it. */
  readonly reason: string;
  readonly object?: ObjectRef;
  readonly app?: string;
}
