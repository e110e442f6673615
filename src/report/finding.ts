import type { Path } from '../kube/json.ts';
import type { ObjectRef } from '../kube/object.ts';
import type { RuleId } from './catalogue/index.ts';
import type { GapCause } from './fleet-report.ts';

export type Severity = 'error' | 'warning' | 'info';

export interface SourceLocation {
  /** Relative to the root. */
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** The line's text, for the terminal. Absent wherever it could hold a secret. */
  readonly excerpt?: string;
}

/** How bad a finding is. Without one it is the same finding for as long as its field has the same value. */
export interface Measure {
  /** What is judged, if not the finding's field: another path of its object, or a name. */
  readonly of?: Path | string;
  /** Stands in for the field's value. */
  readonly amount?: string | number;
  /** An amount that moves towards this gets better. */
  readonly limit?: string | number;
  /** Stands in for the field's value, and fewer is better. */
  readonly missing?: readonly string[];
  /** It is about the app as a whole, and its object is only the likeliest one to change. */
  readonly appWide?: true;
}

/** What a finding is recognised by in a Baseline and in another revision. */
export interface Fingerprint {
  readonly object: string;
  readonly rule: string;
  readonly field: string;
  readonly value: string;
  readonly limit?: string;
  /** `value` names what is missing, so a part of it is better. */
  readonly isSet?: true;
  /** Any object of the app may stand for it. */
  readonly appWide?: true;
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
  /** Of `fleet.not-followed`: what would have to be supplied. */
  readonly cause?: GapCause;
  /** The persona that was broken, as `namespace/name`. */
  readonly persona?: string;
  readonly measure?: Measure;
}

export type Problem = Pick<Finding, 'rule' | 'message' | 'remedy' | 'cause'>;

export interface GradedFinding extends Omit<Finding, 'rule' | 'circumstance' | 'volatile' | 'unwaivable' | 'measure'> {
  /** Programs read this type, and a later release has more ids. */
  readonly rule: string;
  readonly severity: Severity;
  /** Set when several apps were checked together. */
  readonly app?: string;
  /** Set when apps of several clusters have that name, and only one has this finding. */
  readonly cluster?: string;
  /** An error that advisory mode made a warning. */
  readonly advisory?: true;
  readonly waiver?: { readonly owner?: string; readonly reason?: string; readonly expires: string };
  /** A Baseline accepts it. */
  readonly baseline?: true;
  /** Only for the commands that ask for it; no report has it. */
  readonly fingerprint?: Fingerprint;
}

/** A rule that lacked the facts to give a verdict. */
export interface NotChecked {
  readonly rule: RuleId;
  /** Which fact is missing, and how to supply it. */
  readonly reason: string;
  readonly object?: ObjectRef;
  /** Whose policy has the say, where that is not the object's: a HelmRelease's target. */
  readonly namespace?: string;
  readonly app?: string;
}
