import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import { messageOf, systemCodeOf } from '../report/errors.ts';
import { LIMITS } from './budget.ts';

export type Entry =
  /** `real` is the path after links, which is the same however the entry was reached. */
  | { readonly type: 'file'; readonly real: string; readonly size: number }
  | { readonly type: 'folder'; readonly real: string }
  | { readonly type: 'missing' | 'outside' }
  | { readonly type: 'unreadable'; readonly reason: string; readonly isLimit?: true };

/** Files under one root. Paths are relative to it, with `/`, and the root itself is `.`. */
export interface FileTree {
  /** The root's real path on disk, for programs that read files themselves. */
  readonly directory?: string;
  /** The name of a path in findings. */
  display(path: string): string;
  entry(path: string): Entry;
  /** Names in a folder, sorted. */
  list(path: string): string[];
  read(path: string): Uint8Array;
}

export function leavesRoot(path: string): boolean {
  const normal = posix.normalize(path);
  return normal === '..' || normal.startsWith('../') || isAbsolute(path);
}

/** An absolute path as a path of the tree at `root`. */
export function treePath(root: string, path: string): string {
  return relative(root, path).split(sep).join('/') || '.';
}

/** Finding a path costs the square of its depth. */
function refusalOf(path: string): Entry | undefined {
  if (leavesRoot(path)) return { type: 'outside' };
  if (path.length < 2 * LIMITS.folderDepth || posix.normalize(path).split('/').length <= LIMITS.folderDepth + 1)
    return undefined;
  return { type: 'unreadable', reason: `it is more than ${LIMITS.folderDepth} folders deep`, isLimit: true };
}

function entryOnDisk(directory: string, path: string): Entry {
  try {
    const absolute = join(directory, path);
    const stats = statSync(absolute, { throwIfNoEntry: false });
    if (!stats) return { type: 'missing' };
    const real = treePath(directory, realpathSync.native(absolute));
    // Git's own files are no part of a commit, and may hold a token.
    if (leavesRoot(real) || real.split('/').includes('.git')) return { type: 'outside' };
    if (stats.isDirectory()) return { type: 'folder', real };
    // Reading a pipe or a device could block for ever.
    if (!stats.isFile()) return { type: 'unreadable', reason: 'it is not a regular file' };
    return { type: 'file', real, size: stats.size };
  } catch (error) {
    const code = systemCodeOf(error);
    if (code === 'ENOTDIR') return { type: 'missing' };
    return { type: 'unreadable', reason: code === 'ELOOP' ? 'its links form a loop' : (code ?? messageOf(error)) };
  }
}

/** `label` goes before every path in findings, for files that are not under the app's root. */
export function folderTree(root: string, label = ''): FileTree {
  const directory = realpathSync.native(root);
  return {
    directory,
    display: (path) => posix.join(label, path),
    entry: (path) => refusalOf(path) ?? entryOnDisk(directory, path),
    list: (path) => readdirSync(join(directory, path)).sort(),
    read: (path) => readFileSync(join(directory, path)),
  };
}

/** `files` is by path. */
export function memoryTree(files: ReadonlyMap<string, Uint8Array>, label = ''): FileTree {
  const folders = new Map<string, Set<string>>([['.', new Set()]]);
  for (const file of files.keys()) {
    for (let path = file; path !== posix.dirname(path); path = posix.dirname(path)) {
      const known = folders.get(posix.dirname(path));
      folders.set(posix.dirname(path), (known ?? new Set<string>()).add(posix.basename(path)));
      if (known) break;
    }
  }
  return {
    display: (path) => posix.join(label, path),
    entry(path) {
      const refusal = refusalOf(path);
      if (refusal) return refusal;
      const real = posix.join(path, '.').replace(/\/$/, '');
      const size = files.get(real)?.length;
      if (size !== undefined) return { type: 'file', real, size };
      return folders.has(real) ? { type: 'folder', real } : { type: 'missing' };
    },
    list: (path) => [...(folders.get(posix.join(path, '.').replace(/\/$/, '')) ?? [])].sort(),
    read: (path) => files.get(posix.normalize(path)) ?? new Uint8Array(),
  };
}

/** A folder of a tree as a root of its own. Findings still name its files by their whole paths. */
export function subTree(tree: FileTree, folder: string): FileTree {
  return {
    display: (path) => tree.display(posix.join(folder, path)),
    entry(path) {
      const entry = leavesRoot(path) ? { type: 'outside' as const } : tree.entry(posix.join(folder, path));
      if (!('real' in entry)) return entry;
      const real = posix.relative(folder, entry.real) || '.';
      return leavesRoot(real) ? { type: 'outside' } : { ...entry, real };
    },
    list: (path) => tree.list(posix.join(folder, path)),
    read: (path) => tree.read(posix.join(folder, path)),
  };
}
