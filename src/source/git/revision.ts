import { scratchFolder } from '../scratch.ts';
import { extractRevision } from './repository.ts';

/** Calls `use` with a copy of `root` as it was at a revision. The work tree and the index are left alone. */
export async function atRevision<T>(root: string, revision: string, use: (copy: string) => Promise<T>): Promise<T> {
  const scratch = scratchFolder();
  try {
    return await use(await extractRevision(root, revision, scratch.path));
  } finally {
    scratch.remove();
  }
}
