import type { AppInput } from '../app/input.ts';
import type { Finding } from '../report/finding.ts';
import type { FileTree } from '../source/tree.ts';
import type { Definition } from './definition.ts';

/** An app of the fleet. */
export interface Member {
  /** The same in every revision. The sources of one Application share it, and so do namesakes for two clusters. */
  readonly id: string;
  /** The file of its definition, which tells such namesakes apart. */
  readonly definedIn?: string;
  readonly definition?: Definition;
  readonly input: AppInput;
}

/** What is defined but not checked. Its input is `unfollowed`, and its findings say why. It has an `id` if it is an app. */
export type Omission = Partial<Member> & Pick<Member, 'input'>;

export interface Fleet {
  /** The repository that the command runs in. */
  readonly tree: FileTree;
  readonly members: readonly Member[];
  readonly omissions: readonly Omission[];
  /** No other app is under the same policy, as far as can be told. */
  readonly whole: boolean;
  /** What to report if no app can be followed, since a check of nothing must not pass. */
  readonly ifEmpty?: Finding;
  /** It is every app, with or without presync, so its report also lists those that were left out. */
  readonly asItIs?: boolean;
}

export function isMember(entry: Omission): entry is Member {
  return !entry.input.unfollowed;
}

/** Findings that concern no one app. */
export function omissionOf(tree: FileTree, ...findings: Finding[]): Omission {
  return { input: { tree, paths: [], name: '', findings, unfollowed: true } };
}

/** A broken file of definitions, which may hold any app. */
export function isUnread({ id, input }: Omission): boolean {
  return !id && Boolean(input.findings?.some(({ rule }) => rule.startsWith('input.') && rule !== 'input.skipped'));
}
