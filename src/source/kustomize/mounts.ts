import { posix } from 'node:path';
import type { Entry, FileTree } from '../tree.ts';

/** No tree shows what is in `.git`, so these names are free. */
const MOUNTS = '.git/mounts';
const MOUNTED = /^\.git\/mounts\/(\d+)(?:\/(.*))?$/s;

export interface Place {
  readonly tree: FileTree;
  readonly path: string;
}

export type Reached = Entry & { readonly path: string };

/** The trees of one build in one space of paths: the app's own at the top, and each other in a folder of its own. */
export class Mounts {
  readonly #own: FileTree;
  readonly #others: FileTree[] = [];

  constructor(own: FileTree) {
    this.#own = own;
  }

  /** Returns the folder that stands for the tree's root. With `isCopy` that is a new one. */
  add(tree: FileTree, isCopy = false): string {
    const known = isCopy ? -1 : this.#others.indexOf(tree);
    return `${MOUNTS}/${known >= 0 ? known : this.#others.push(tree) - 1}`;
  }

  #split(path: string): Place & { readonly root: string } {
    const [, index, inner] = MOUNTED.exec(path) ?? [];
    const tree = this.#others[Number(index)];
    return tree ? { tree, path: inner || '.', root: `${MOUNTS}/${index}` } : { tree: this.#own, path, root: '.' };
  }

  placeOf(path: string): Place {
    const { root: _, ...place } = this.#split(path);
    return place;
  }

  display(path: string): string {
    const place = this.#split(path);
    return place.tree.display(place.path);
  }

  /** Puts the names that findings use in place of a message's mounted paths. */
  displayIn(message: string): string {
    return message.replace(/(?:\.\.?\/)*\.git\/mounts\/\d+[^\s'":]*/g, (path) =>
      this.display(path.replace(/^[./]*\//, '')),
    );
  }

  /** What a kustomization in `folder` means by a path, which cannot leave the tree of that folder. */
  find(folder: string, text: string): Reached {
    const { tree, root, path: start } = this.#split(folder);
    const inner = posix.join(start, text);
    const entry = tree.entry(posix.isAbsolute(text) ? text : inner);
    const path = posix.join(root, inner);
    return 'real' in entry ? { ...entry, real: posix.join(root, entry.real), path } : { ...entry, path };
  }
}
