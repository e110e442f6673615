import { folderNameOf, STDIN } from '../source/root.ts';
import { folderTree } from '../source/tree.ts';
import type { AppInput } from './input.ts';

/** What a command line or a caller of the library says. */
export interface CommandLine extends Omit<AppInput, 'tree' | 'name'> {
  readonly root: string;
  /** Where the search for repo policy starts when no path is in the root. Default: the root. */
  readonly workingFolder?: string;
  /** Default: the name of the first path's folder. */
  readonly name?: string;
}

export function appFromCommandLine({ root, name, workingFolder = '.', ...app }: CommandLine): AppInput {
  const tree = folderTree(root);
  const policyNear = app.paths.every((path) => path === STDIN) ? { tree, paths: [workingFolder] } : undefined;
  return { ...app, tree, policyNear, name: name ?? folderNameOf(root, app.paths) };
}
