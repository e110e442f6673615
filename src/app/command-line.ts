import { folderNameOf } from '../source/root.ts';
import { folderTree } from '../source/tree.ts';
import type { AppInput } from './input.ts';

/** What a command line or a caller of the library says. */
export interface CommandLine extends Omit<AppInput, 'tree' | 'name'> {
  readonly root: string;
  /** Default: the name of the first path's folder. */
  readonly name?: string;
}

export function appFromCommandLine({ root, name, ...app }: CommandLine): AppInput {
  return { ...app, tree: folderTree(root), name: name ?? folderNameOf(root, app.paths) };
}
