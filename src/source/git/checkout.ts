import { statSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { UsageError } from '../../report/errors.ts';
import { type FileTree, folderTree } from '../tree.ts';

/** The files of a folder that `--repo` names, which findings call by the path that was typed. */
export function labelledFolder(folder: string): FileTree {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`The checkout ${folder}, given with --repo, is not a folder.`);
  }
  return folderTree(folder, posix.normalize(folder.split(sep).join('/')));
}
