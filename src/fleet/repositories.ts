import { resolve } from 'node:path';
import { once } from '../api/kind.ts';
import type { Problem } from '../report/finding.ts';
import { labelledFolder } from '../source/git/checkout.ts';
import { repositoryKey, withoutCredentials } from '../source/git/url.ts';
import type { RemoteRef, Remotes } from '../source/remote.ts';
import { type FileTree, folderTree } from '../source/tree.ts';
import { notFollowed } from './definition.ts';

export interface RepositoryOptions {
  readonly root: string;
  /** Where the root's files are read from: the root, or a copy of one of its revisions. */
  readonly files: string;
  /** From `--repo`. */
  readonly checkouts: readonly (readonly [url: string, folder: string])[];
  readonly remotesFor: (project: string | undefined) => Remotes;
}

/** What a definition wants of a Git repository. */
export interface Wanted extends Omit<Extract<RemoteRef, { type: 'git' }>, 'type'> {
  readonly project?: string;
  /** The folder that the app is in. */
  readonly path?: string;
  /** Another app has made the definition. */
  readonly isChild?: boolean;
  /** Told if a download was of a branch or a range. */
  readonly onUnpinned?: (problem: Problem) => void;
}

const TRUNK = /^(?:refs\/heads\/)?(?:HEAD|main|master)$/;

/** Where the files of each repository are. */
export class Repositories {
  /** The one that the command runs in. */
  readonly own: FileTree;
  readonly remotesFor: RepositoryOptions['remotesFor'];
  readonly #named = new Map<string, FileTree>();
  readonly #remotes: () => Promise<ReadonlySet<string>>;
  readonly #takesAny: boolean;

  /** `takesAny` is for an app that the user has chosen: any repository that `--repo` does not name is this one. */
  constructor({ root, files, checkouts, remotesFor }: RepositoryOptions, takesAny = false) {
    this.own = folderTree(files);
    this.remotesFor = remotesFor;
    this.#takesAny = takesAny;
    for (const [url, folder] of checkouts) {
      this.#named.set(repositoryKey(url), resolve(folder) === root ? this.own : labelledFolder(folder));
    }
    this.#remotes = once(async () => {
      const { remoteUrls } = await import('../source/git/repository.ts');
      return new Set((await remoteUrls(root)).map(repositoryKey));
    });
  }

  /** A folder on this machine that is known to be that repository. */
  async checkoutOf(url: string): Promise<FileTree | undefined> {
    const key = repositoryKey(url);
    return this.#named.get(key) ?? ((await this.#remotes()).has(key) ? this.own : undefined);
  }

  /** As `checkoutOf`, unless all signs are that the app is on a branch with other files. */
  async atHand(wanted: Wanted): Promise<FileTree | undefined> {
    const named = this.#named.get(repositoryKey(wanted.url));
    if (named || this.#takesAny) return named ?? this.own;
    return this.isOnOtherRevision(wanted) ? undefined : this.checkoutOf(wanted.url);
  }

  /** For what is wanted of this repository. */
  isOnOtherRevision({ revision = 'HEAD', version, path, isChild = false }: Wanted): boolean {
    if (path === undefined || (TRUNK.test(revision) && !version)) return false;
    return path === '.' ? isChild : this.own.entry(path).type === 'missing';
  }

  async get(wanted: Wanted): Promise<FileTree | Problem> {
    const { url, revision, version, project } = wanted;
    const near = await this.atHand(wanted);
    if (near) return near;
    const remote = await this.remotesFor(project).get({ type: 'git', url, revision, version });
    if (!('rule' in remote)) {
      if (remote.unpinned) wanted.onUnpinned?.(remote.unpinned);
      return remote.tree;
    }
    if (await this.checkoutOf(url)) {
      const why = `it comes from revision ${version ?? revision} of this repository, which is not what is checked out`;
      return notFollowed(why, 'Pass --fetch, or check that revision on its own.', 'other-repository');
    }
    return this.missing(wanted, remote);
  }

  missing({ url, path = '.' }: Wanted, { message, remedy }: Pick<Problem, 'message' | 'remedy'>): Problem {
    const mayBeOwn = path !== '.' && this.own.entry(path).type === 'folder';
    const own = mayBeOwn ? ` If this checkout stands for it, pass --repo ${withoutCredentials(url)}=. instead.` : '';
    return notFollowed(asClause(message), remedy + own, 'other-repository');
  }
}

export function asClause(sentence: string): string {
  return sentence.replace(/^The /, 'the ').replace(/\.$/, '');
}
