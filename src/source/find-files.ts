import { posix } from 'node:path';
import { matchesGlob } from '../kube/glob.ts';
import { type Budget, LimitExceeded } from './budget.ts';
import type { FileTree } from './tree.ts';

/** Each multiplies the time that a failing match can take. */
const MOST_WILDCARDS = 4;

/** The files that a pattern from the root matches, in the order of their names. `**` is any number of folders. */
export function findFiles(tree: FileTree, pattern: string, budget: Budget): string[] {
  if (pattern.split(/\*+/).length > MOST_WILDCARDS + 1) {
    throw new LimitExceeded(`A pattern for files may hold at most ${MOST_WILDCARDS} wildcards.`);
  }
  const search = (path: string, [step, ...rest]: readonly string[]): string[] => {
    budget.spend('steps', 100);
    const entry = tree.entry(path);
    if (step === undefined) return entry.type === 'file' ? [path] : [];
    if (entry.type !== 'folder') return [];
    if (!/[*?[{]/.test(step)) return search(posix.join(path, step), rest);
    const children = tree.list(path).map((name) => ({ name, child: posix.join(path, name) }));
    if (step !== '**')
      return children.flatMap(({ name, child }) => (matchesGlob(step, name) ? search(child, rest) : []));
    const isUnlinked = ({ name, child }: { name: string; child: string }): boolean => {
      const below = tree.entry(child);
      return below.type === 'folder' && below.real === posix.join(entry.real, name);
    };
    const deeper = children.filter(isUnlinked).flatMap(({ child }) => search(child, [step, ...rest]));
    return [...search(path, rest.length > 0 ? rest : ['*']), ...deeper];
  };
  return [...new Set(search('.', pattern.split('/')))];
}
