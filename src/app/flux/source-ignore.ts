import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { Budget, LimitExceeded } from '../../source/budget.ts';
import { readText } from '../../source/file.ts';
import type { Entry, FileTree } from '../../source/tree.ts';

const IGNORE_FILE = '.sourceignore';
const ALWAYS = '.git/ .gitignore .gitmodules .gitattributes';
/** Any pattern of the user's takes the place of these. */
const BY_DEFAULT = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .goreleaser.yml .sops.yaml .flux.yaml .github/ .circleci/',
  '.travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml',
].join(' ');
// Patterns become backtracking regular expressions, whose cost multiplies with each wildcard.
const MOST_WILDCARDS = 4;

interface Pattern {
  readonly folder: string;
  readonly keeps: boolean;
  readonly matcher: Ignore;
}

/** One matcher each, because in Flux, unlike Git, a pattern can bring back a file of a folder that is left out. */
function patternsIn(text: string, folder: string): Pattern[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  return lines.map((line) => {
    if (line.split(/\*+/).length > MOST_WILDCARDS + 1) {
      throw new LimitExceeded(`A pattern of ${IGNORE_FILE} may hold at most ${MOST_WILDCARDS} wildcards.`);
    }
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, ''));
    return { folder, keeps: line.startsWith('!'), matcher };
  });
}

class Artifact implements FileTree {
  readonly #tree: FileTree;
  readonly #own: readonly Pattern[];
  readonly #patterns = new Map<string, readonly Pattern[]>();
  readonly #entries = new Map<string, Entry>();

  constructor(tree: FileTree, own: string) {
    this.#tree = tree;
    this.#own = patternsIn(own, '.');
  }

  #patternsFor(folder: string): readonly Pattern[] {
    const known = this.#patterns.get(folder);
    if (known) return known;
    const file = posix.join(folder, IGNORE_FILE);
    const text = this.#tree.entry(file).type === 'file' ? readText(this.#tree, file, new Budget()) : '';
    const here = patternsIn(typeof text === 'string' ? text : '', folder);
    const builtIn = (): string => (here.length + this.#own.length > 0 ? ALWAYS : `${ALWAYS} ${BY_DEFAULT}`);
    const above =
      folder === '.' ? patternsIn(builtIn().replaceAll(' ', '\n'), '.') : this.#patternsFor(posix.dirname(folder));
    this.#patterns.set(folder, [...above, ...here]);
    return [...above, ...here];
  }

  #holds(path: string, entry: Entry): boolean {
    if (path === '.' || (entry.type !== 'file' && entry.type !== 'folder')) return path === '.';
    if (entry.real !== path) return false;
    if (entry.type === 'folder') {
      // A submodule that is not checked out must stay in sight, to be refused.
      const names = this.#tree.list(path);
      return names.length === 0 || names.some((name) => this.entry(`${path}/${name}`).type !== 'missing');
    }
    const matches = ({ folder, matcher }: Pattern): boolean =>
      matcher.ignores(folder === '.' ? path : path.slice(folder.length + 1));
    return (this.#own.findLast(matches) ?? this.#patternsFor(posix.dirname(path)).findLast(matches))?.keeps ?? true;
  }

  entry(typed: string): Entry {
    const path = posix.join(typed, '.').replace(/\/$/, '');
    if (path === '..' || path.startsWith('../') || posix.isAbsolute(typed)) return { type: 'outside' };
    let entry = this.#entries.get(path);
    if (!entry) {
      const found = this.#tree.entry(path);
      entry = found.type === 'unreadable' || this.#holds(path, found) ? found : { type: 'missing' };
      this.#entries.set(path, entry);
    }
    return entry;
  }

  list(path: string): string[] {
    return this.#tree.list(path).filter((name) => this.entry(posix.join(path, name)).type !== 'missing');
  }

  read(path: string): Uint8Array {
    return this.#tree.read(path);
  }

  display(path: string): string {
    return this.#tree.display(path);
  }
}

/** A repository as source-controller packs it: without links, and without what `.sourceignore` and `spec.ignore` name. */
export function asArtifact(tree: FileTree, ignored = ''): FileTree {
  return new Artifact(tree, ignored);
}
