import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../report/errors.ts';
import { leavesRoot, treePath } from './tree.ts';

export const STDIN = '-';
export const STDIN_LABEL = '<stdin>';
export const REPO_POLICY_FOLDER = '.presync';

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function nearest(start: string, matches: (folder: string) => boolean): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (matches(folder)) return folder;
    if (dirname(folder) === folder) return undefined;
  }
}

/** The top of the Git work tree that holds a folder. */
export function repositoryOf(folder: string): string | undefined {
  return nearest(folder, (it) => existsSync(join(it, '.git')));
}

function guessRoot(paths: readonly string[]): string {
  const holdsAll = (folder: string): boolean =>
    isFolder(folder) && paths.every((it) => !leavesRoot(treePath(folder, it)));
  const common = nearest(paths[0] ?? process.cwd(), holdsAll) ?? process.cwd();
  return repositoryOf(common) ?? nearest(common, (folder) => isFolder(join(folder, REPO_POLICY_FOLDER))) ?? common;
}

/** Resolves links above the root and leaves those below it, which reading then judges. */
function within(root: string, path: string): string {
  if (!leavesRoot(treePath(root, path))) return treePath(root, path);
  const realRoot = realpathSync.native(root);
  const alias = nearest(path, (folder) => existsSync(folder) && realpathSync.native(folder) === realRoot);
  return treePath(alias ?? root, path);
}

/** Turns paths as a user types them into a root and paths inside it. */
export function placeInRoot(typed: readonly string[], explicitRoot?: string): { root: string; paths: string[] } {
  if (explicitRoot !== undefined && !isFolder(explicitRoot)) {
    throw new UsageError(`The root ${explicitRoot} is not a folder.`);
  }
  const onDisk = typed.filter((path) => path !== STDIN).map((path) => resolve(path));
  const root = explicitRoot === undefined ? guessRoot(onDisk) : resolve(explicitRoot);
  return { root, paths: typed.map((path) => (path === STDIN ? STDIN : within(root, resolve(path)))) };
}

/** The name of an app that was given none: that of its folder. */
export function folderNameOf(root: string, paths: readonly string[]): string {
  const path = resolve(root, paths.find((it) => it !== STDIN) ?? '.');
  return basename(isFolder(path) ? path : dirname(path));
}
