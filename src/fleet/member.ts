import type { AppInput } from '../app/input.ts';
import type { Finding } from '../report/finding.ts';
import type { FileTree } from '../source/tree.ts';
import type { Checkouts } from './checkouts.ts';
import type { ReferencedObjects } from './referenced-objects.ts';

/** An app of the fleet. */
export interface Member {
  /** The same in every revision. The sources of one Application share it, and so do namesakes for two clusters. */
  readonly id: string;
  /** The file of its definition, which tells such namesakes apart. */
  readonly definedIn?: string;
  readonly input: AppInput;
  /** It reads variables from the cluster, for which those of the command line stand in. */
  readonly takesVariables?: boolean;
}

/** An app that is defined but not checked, and why. */
export interface Omission {
  readonly id?: string;
  readonly app?: string;
  /** Its destination, which chooses the policy that grades the finding. */
  readonly namespace?: string;
  readonly project?: string;
  readonly finding: Finding;
}

export interface Fleet {
  /** The repository that the command runs in. */
  readonly tree: FileTree;
  readonly members: readonly Member[];
  readonly omissions: readonly Omission[];
  /** No other app is under the same policy, as far as can be told. */
  readonly whole: boolean;
}

/** What a definition is followed with. */
export interface FollowContext {
  readonly checkouts: Checkouts;
  readonly referenced: ReferencedObjects;
  /** The user has named this app, so it is rendered whichever tool its host would use. */
  readonly chosen: boolean;
  /** The command line has variables, which stand in for the objects that a Render reads its own from. */
  readonly hasVariables: boolean;
}

export function isMember(entry: Member | Omission): entry is Member {
  return 'input' in entry;
}

/** A broken file of definitions, which may hold any app. */
export function isUnread({ id, finding }: Omission): boolean {
  return !id && finding.rule.startsWith('input.');
}
