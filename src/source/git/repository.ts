import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { onExit } from 'signal-exit';
import { messageOf, ToolError, UsageError } from '../../report/errors.ts';
import { quoteValue } from '../../report/wording.ts';
import { findProgram } from '../program.ts';

/** What ties git to one repository, as a hook's environment does. Its configuration must get through, and this not. */
export const OF_ANOTHER_REPOSITORY =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|.*OBJECT_DIRECTOR.*|TRACE.*)$/;
const SUBMODULE_ENTRY = /^160000 commit (\w+)\t(.*)$/s;

/** Gives what git prints, or throws what it complains of. */
type Git = (...args: string[]) => Promise<string>;

function gitIn(folder: string, variables: Readonly<Record<string, string>> = {}): Git {
  const program = findProgram('git');
  if (!program) throw new ToolError('git is not on PATH, and is needed to read revisions and remotes.');
  const inherited = Object.entries(process.env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name));
  const env = { ...Object.fromEntries(inherited), ...variables, GIT_LFS_SKIP_SMUDGE: '1', LC_ALL: 'C' };
  return (...args) =>
    new Promise((resolve, reject) => {
      const child = execFile(program, args, { cwd: folder, env, maxBuffer: Infinity }, (error, stdout, stderr) => {
        forget();
        if (error) reject(new Error(stderr || error.message));
        else resolve(stdout.replace(/\n$/, ''));
      });
      const forget = onExit(() => void child.kill('SIGKILL'));
    });
}

function complaintOf(error: unknown): string {
  return (messageOf(error).trim().split('\n')[0] ?? '').replace(/^(?:fatal|error): /, '');
}

/** The URLs of the remotes of the repository that holds `folder`, if one does. */
export async function remoteUrls(folder: string): Promise<string[]> {
  const git = gitIn(folder);
  try {
    return (await git('remote', '-v')).split('\n').flatMap((line) => /\t(.+) \((?:fetch|push)\)/.exec(line)?.[1] ?? []);
  } catch (error) {
    const complaint = complaintOf(error);
    if (complaint.startsWith('not a git repository')) return [];
    // As when another user owns the checkout. With no remotes, every app would seem to come from elsewhere.
    throw new ToolError(`The remotes cannot be read: ${complaint}. Run "git remote -v" in ${folder} for more.`);
  }
}

/** The files under `folder`, from there, that differ from HEAD or are new. Before the first commit, all that git sees. */
export async function uncommittedFiles(folder: string, which: 'all' | 'deleted'): Promise<string[]> {
  const git = gitIn(folder);
  const hasHead = await commitOf(await workTreeOf(folder), 'HEAD');
  const filter = which === 'deleted' ? ['--diff-filter=D'] : [];
  const lists = [
    hasHead ? await git('diff', '--name-only', '--relative', '--no-renames', '-z', ...filter, 'HEAD', '--') : '',
    which === 'all'
      ? await git('ls-files', '-z', '--others', '--exclude-standard', ...(hasHead ? [] : ['--cached']))
      : '',
  ];
  return lists.flatMap((list) => list.split('\0')).filter(Boolean);
}

async function workTreeOf(folder: string): Promise<string> {
  const git = gitIn(folder);
  try {
    return resolve(await git('rev-parse', '--show-toplevel'));
  } catch (error) {
    throw new UsageError(`No revision can be read in ${folder}: ${complaintOf(error)}.`);
  }
}

async function commitOf(workTree: string, revision: string): Promise<string | undefined> {
  if (revision === '' || revision.startsWith('-')) return undefined;
  const commit = await gitIn(workTree)('rev-parse', '--verify', `${revision}^{commit}`).catch(() => '');
  return /^[\da-f]+$/.test(commit) ? commit : undefined;
}

async function extractSubmodule(workTree: string, commit: string, target: string, index: string): Promise<void> {
  if (existsSync(join(workTree, '.git')) && (await commitOf(workTree, commit))) {
    return extract(workTree, commit, target, index);
  }
  // An empty folder would render as if its objects had been deleted. Reading a broken link is an error.
  rmSync(target, { recursive: true, force: true });
  symlinkSync('.submodule-not-fetched', target);
}

/** Through an index of its own, so that the repository's stays as it is. `git archive` would obey `export-ignore`. */
async function extract(workTree: string, commit: string, target: string, index: string): Promise<void> {
  const git = gitIn(workTree, { GIT_INDEX_FILE: index });
  mkdirSync(target, { recursive: true });
  await git('read-tree', '--no-sparse-checkout', commit);
  await git('checkout-index', '--all', `--prefix=${target}/`);
  rmSync(index, { force: true });
  for (const entry of (await git('ls-tree', '-r', '-d', '-z', commit)).split('\0')) {
    const [, pinned, path] = SUBMODULE_ENTRY.exec(entry) ?? [];
    if (pinned && path) await extractSubmodule(join(workTree, path), pinned, join(target, path), index);
  }
}

/** Writes the files of a revision into the empty folder `scratch`, and returns where `root` is among them. */
export async function extractRevision(root: string, revision: string, scratch: string): Promise<string> {
  const workTree = await workTreeOf(root);
  const commit = await commitOf(workTree, revision);
  if (!commit) {
    throw new UsageError(
      `${quoteValue(revision)} is not a commit of ${workTree}. In a shallow clone, fetch it first: git fetch origin BRANCH.`,
    );
  }
  // An app at the root is named after its folder.
  const copy = join(scratch, 'files', basename(workTree));
  try {
    await extract(workTree, commit, copy, join(scratch, 'index'));
    const copiedRoot = join(copy, relative(workTree, realpathSync.native(root)));
    mkdirSync(copiedRoot, { recursive: true });
    return copiedRoot;
  } catch (error) {
    throw new ToolError(`The files of ${revision} cannot be read: ${complaintOf(error)}.`);
  }
}
