import { resolve } from 'node:path';
import type { Problem } from '../report/finding.ts';
import { labelledFolder } from '../source/git/checkout.ts';
import { repositoryKey, withoutCredentials } from '../source/git/url.ts';
import { type FileTree, folderTree } from '../source/tree.ts';

/** Where the files of each repository are. */
export interface Checkouts {
  /** The one that the command runs in. */
  readonly own: FileTree;
  find(url: string): FileTree | undefined;
}

export interface CheckoutOptions {
  readonly root: string;
  /** Where the root's files are read from: the root, or a copy of one of its revisions. */
  readonly files: string;
  /** The URLs that stand for the root; `any` when the user has chosen the app. */
  readonly remotes: readonly string[] | 'any';
  readonly others: readonly (readonly [url: string, folder: string])[];
}

export function checkoutsFrom({ root, files, remotes, others }: CheckoutOptions): Checkouts {
  const own = folderTree(files);
  const known = new Map<string, FileTree>((remotes === 'any' ? [] : remotes).map((url) => [repositoryKey(url), own]));
  for (const [url, folder] of others) {
    known.set(repositoryKey(url), resolve(folder) === root ? own : labelledFolder(folder));
  }
  return { own, find: (url) => known.get(repositoryKey(url)) ?? (remotes === 'any' ? own : undefined) };
}

export function noCheckout(app: string, url: string): Problem {
  const shown = withoutCredentials(url);
  return {
    rule: 'fleet.not-followed',
    message: `${app} is not checked: it comes from ${shown}, which is not a remote of this repository.`,
    remedy: `Check that repository out, and pass --repo ${shown}=DIR.`,
  };
}
