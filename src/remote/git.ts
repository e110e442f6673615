import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { validRange } from 'semver';
import { closestWord } from '../report/wording.ts';
import type { GitRef } from '../source/remote.ts';
import { isScpForm } from './address.ts';
import { DOWNLOAD_LIMITS, type Download, type Located, requireVersion, tooLarge, Unavailable } from './download.ts';
import { GitFailure, runGit } from './git-program.ts';
import { isExact } from './versions.ts';

const COMMIT = /^[\da-f]{40}$/;
const SHORT_COMMIT = /^[\da-f]{7,40}$/;
const MEASURE_EVERY_MS = 200;
const TAGS = 'refs/tags/';

const DENIED = /Authentication failed|could not read (?:Username|Password)|Permission denied \(|error: 40[13]/;
const MISSING = /not found|does not appear to be a git|not exported|not valid: is this a git|could not be found/i;
const REDIRECTED = /returned error: 30\d/;
const NO_SUCH_COMMIT = /not our ref|unadvertised object|couldn't find remote ref|no such remote ref/;

/** A refusal that will come again is `Unavailable`. Anything else may pass. */
function failureOf({ message }: GitFailure): Error {
  if (DENIED.test(message)) {
    const remedy =
      'Check its URL. If it is private, give git a credential helper or an SSH key where presync runs; credentials in the repository are not used.';
    return new Unavailable('the server wants other credentials, or has no such repository', remedy);
  }
  if (REDIRECTED.test(message)) {
    return new Unavailable(
      'the server redirects it, and policy allows no redirect of git',
      'Write the URL that it has moved to.',
    );
  }
  if (MISSING.test(message)) return new Unavailable('the server has no such repository', 'Correct its URL.');
  const lines = message.split('\n').map((line) => line.trim());
  const complaint = lines.find((line) => line !== '' && !/^(?:warning|hint):/i.test(line)) ?? 'git failed';
  // An `insteadOf` of the operator's can put a token into the URL.
  return new Error(complaint.replace(/^(?:fatal|error): (?:unable to access '.*': )?|(?<=:\/\/)[^/\s]*@|\.$/g, ''));
}

/** The address as it was checked, since git and `URL` could read the original text differently. */
function remoteOf(ref: GitRef, address: URL): string {
  if (!isScpForm(ref.url)) return address.href.replace(/\?.*/s, '');
  const { username, hostname, pathname } = address;
  return `${username && `${username}@`}${hostname}:${ref.url.includes(':/') ? pathname : pathname.slice(1)}`;
}

/** An empty repository that talks to one remote. */
class Clone {
  readonly #directory: string;
  readonly #download: Download;
  #remote: string;
  #follows = false;

  constructor(directory: string, remote: string, download: Download) {
    this.#directory = directory;
    this.#remote = remote;
    this.#download = download;
  }

  local(...args: string[]): Promise<string> {
    return runGit(args, { directory: this.#directory, signal: this.#download.signal });
  }

  async online(command: readonly string[], refs: readonly string[], signal = this.#download.signal): Promise<string> {
    const settings = [
      `core.hooksPath=${devNull}`,
      'fetch.unpackLimit=1',
      'maintenance.auto=false',
      // git cannot be asked where a redirect leads before it follows.
      `http.followRedirects=${this.#follows ? 'initial' : 'false'}`,
    ];
    const args = [...settings.flatMap((it) => ['-c', it]), ...command, '--', this.#remote, ...refs];
    try {
      return await runGit(args, { directory: this.#directory, signal, online: true });
    } catch (error) {
      if (!(error instanceof GitFailure && REDIRECTED.test(error.message)) || this.#follows) throw error;
      this.#follows = this.#download.admitUnknown();
      if (!this.#follows && this.#remote.endsWith('.git')) throw error;
      // GitLab redirects to the name with .git, which policy takes for the same.
      if (!this.#follows) this.#remote = this.#remote.replace(/\/*$/, '.git');
      return this.online(command, refs, signal);
    }
  }

  /** The commit of each ref. */
  async refs(patterns: readonly string[]): Promise<Map<string, string>> {
    const lines = (await this.online(['ls-remote'], patterns)).matchAll(/^([\da-f]{40})\t(.+?)(?:\^\{\})?$/gm);
    // An annotated tag comes twice, and last with its commit.
    return new Map([...lines].map(([, commit = '', name = '']) => [name, commit]));
  }

  /** git has no limit on what it fetches, so we watch the pack grow. */
  async fetch(options: readonly string[], refs: readonly string[]): Promise<void> {
    const packs = join(this.#directory, 'objects/pack');
    const oversized = new AbortController();
    const timer = setInterval(() => {
      const sizes = readdirSync(packs).map((name) => statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0);
      const size = sizes.reduce((sum, it) => sum + it, 0);
      this.#download.onProgress(size);
      if (size > DOWNLOAD_LIMITS.packBytes) oversized.abort(tooLarge(DOWNLOAD_LIMITS.packBytes));
    }, MEASURE_EVERY_MS);
    const command = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...options];
    await this.online(command, refs, AbortSignal.any([this.#download.signal, oversized.signal])).finally(() =>
      clearInterval(timer),
    );
  }
}

function withClone<T>(
  remote: string,
  download: Download,
  use: (clone: Clone, scratch: string) => Promise<T>,
): Promise<T> {
  return download.cache.withScratch(async (scratch) => {
    mkdirSync(join(scratch, 'git'));
    const clone = new Clone(join(scratch, 'git'), remote, download);
    try {
      await clone.local('init', '--quiet', '--bare', '--template=');
      return await use(clone, scratch);
    } catch (error) {
      throw error instanceof GitFailure ? failureOf(error) : error;
    }
  });
}

/** Fetches as little as the server allows, and gives the commit's full name. */
async function fetchCommit(clone: Clone, commit: string, name = commit): Promise<string> {
  const find = (): Promise<string> =>
    clone.local('rev-parse', '--quiet', '--verify', `${commit}^{commit}`).then(
      (found) => found.trim(),
      (error: unknown) => (error instanceof GitFailure ? '' : Promise.reject(error)),
    );
  // Not every server gives a commit by its name, and none by a short one. A branch may have moved on meanwhile.
  await clone.fetch(['--depth=1'], [name]).catch((error: unknown) => {
    if (!(error instanceof GitFailure && NO_SUCH_COMMIT.test(error.message))) throw error;
  });
  const shallow = await find();
  if (shallow) return shallow;
  await clone.fetch(['--depth=2147483647'], ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']);
  const found = await find();
  if (!found) throw new Unavailable('it has no such commit', 'Correct the revision, or push the commit.');
  return found;
}

/** A small pack can hold a huge tree, so it is measured before it is written. */
async function checkOut(clone: Clone, commit: string, folder: string): Promise<void> {
  const entries = (await clone.local('ls-tree', '-r', '-l', '-z', commit)).split('\0');
  const bytes = entries.reduce((sum, entry) => sum + Number(/ (\d+)\t/.exec(entry)?.[1] ?? 0), 0);
  if (bytes > DOWNLOAD_LIMITS.checkoutBytes) throw tooLarge(DOWNLOAD_LIMITS.checkoutBytes);
  if (entries.length > DOWNLOAD_LIMITS.checkoutFiles + 1) {
    throw new Unavailable('it has more than 200,000 files', tooLarge(0).remedy, 'input.limit');
  }
  mkdirSync(folder);
  await clone.local(
    '-c',
    `core.attributesFile=${devNull}`,
    `--work-tree=${folder}`,
    'read-tree',
    '--reset',
    '-u',
    commit,
  );
}

interface Revision {
  /** In full, unless the source gave it short. */
  readonly commit: string;
  readonly name?: string;
  readonly pinned: boolean;
}

function findRevision({ revision: typed, version }: GitRef, refs: ReadonlyMap<string, string>): Revision {
  const revision = typed || 'HEAD';
  const names = [revision, `refs/${revision}`, `${TAGS}${revision}`, `refs/heads/${revision}`];
  const name = version ? undefined : names.find((it) => refs.has(it));
  if (name) return { name, commit: refs.get(name) ?? '', pinned: name.startsWith(TAGS) };
  if (!version && SHORT_COMMIT.test(revision)) return { commit: revision, pinned: true };
  // Argo CD takes a revision that names no ref for a range of versions.
  const range = version || (validRange(revision.replaceAll(',', ' ')) ? revision : undefined);
  if (range === undefined) {
    const meant = closestWord(revision, [...refs.keys()].map(shortName));
    throw new Unavailable('it has no such branch or tag', meant ? `Write ${meant}.` : 'Correct the revision.');
  }
  const tag = TAGS + requireVersion([...refs.keys()].filter((it) => it.startsWith(TAGS)).map(shortName), range);
  return { name: tag, commit: refs.get(tag) ?? '', pinned: isExact(range) };
}

function shortName(ref: string): string {
  return ref.replace(/^refs\/(?:heads|tags)\//, '');
}

/** The files of a commit, without those of its submodules. */
export async function locateCommit(ref: GitRef, address: URL, download: Download): Promise<Located> {
  const remote = remoteOf(ref, address);
  // A forge has a ref for each pull request, which few sources want.
  const wantsOther = /^(?:refs\/(?!heads\/|tags\/)|pull\/|merge-requests\/)/.test(ref.revision ?? '');
  const patterns = wantsOther ? [] : ['HEAD', 'refs/heads/*', `${TAGS}*`];
  const refs = (): Promise<Map<string, string>> =>
    download.once(`${remote} ${wantsOther}`, () => withClone(remote, download, (clone) => clone.refs(patterns)));
  const isCommit = !ref.version && COMMIT.test(ref.revision ?? '');
  const { commit, name, pinned } = findRevision(ref, isCommit ? new Map() : await refs());
  return {
    version: name && shortName(name),
    pinned,
    ...(COMMIT.test(commit) && { digest: `sha1:${commit}`, exact: { type: 'git', url: ref.url, revision: commit } }),
    store: () =>
      withClone(remote, download, async (clone, scratch) => {
        // The name is the server's word, and must not pass for a refspec.
        const found = await fetchCommit(clone, commit, name?.includes(':') ? undefined : name);
        await checkOut(clone, found, join(scratch, 'files'));
        download.cache.addFolder(`git-${found}`, join(scratch, 'files'));
        return { content: `git-${found}`, digest: `sha1:${found}` };
      }),
  };
}
