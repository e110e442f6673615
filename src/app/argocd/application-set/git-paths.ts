import { posix } from 'node:path';
import type { Budget } from '../../../source/budget.ts';
import { matchingPrefixes } from '../../../source/substitution/glob.ts';
import type { FileTree } from '../../../source/tree.ts';

const WILDCARD = /[*?[\\]/;

/** Here `*` takes a `/` too. */
function matches(pattern: string, text: string, budget: Budget): boolean {
  budget.spend('steps', 1 + ((pattern.length * text.length) >>> 5));
  const characters = [...text];
  return matchingPrefixes([...pattern], characters).at(-1) === characters.length;
}

/** To Git, a link to a folder is a file. */
function isFolder(tree: FileTree, path: string): boolean {
  const entry = tree.entry(path);
  return entry.type === 'folder' && entry.real === path;
}

/** As Go's `path.Match` over all folders but the hidden ones: `**` is only `*`, and `./a` or `a/` is nothing. */
export function foldersMatching(tree: FileTree, pattern: string, budget: Budget): string[] {
  const within = (folder: string, segment: string): string[] =>
    tree
      .list(folder)
      .filter((name) => !name.startsWith('.') && matches(segment, name, budget))
      .map((name) => posix.join(folder, name))
      .filter((path) => isFolder(tree, path));
  return pattern.split('/').reduce((found, segment) => found.flatMap((folder) => within(folder, segment)), ['.']);
}

function filesUnder(tree: FileTree, path: string, budget: Budget): string[] {
  budget.spend('steps', 10);
  if (posix.basename(path) === '.git' || tree.entry(path).type === 'missing') return [];
  if (!isFolder(tree, path)) return [path];
  return tree.list(path).flatMap((name) => filesUnder(tree, posix.join(path, name), budget));
}

/** As `git ls-files`, which Argo CD runs by default: `*` goes into folders, and a folder stands for all that it holds. */
export function filesMatching(tree: FileTree, written: string, budget: Budget): string[] {
  const pattern = posix.normalize(written).replaceAll('[!', '[^');
  const wildcard = pattern.search(WILDCARD);
  if (wildcard < 0) return filesUnder(tree, pattern.replace(/\/$/, ''), budget);
  const folder = posix.dirname(`${pattern.slice(0, wildcard)}x`);
  return filesUnder(tree, folder, budget).filter((path) => matches(pattern, path, budget));
}
