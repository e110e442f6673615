import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Finding } from '../report/finding.ts';
import { type Budget, LimitExceeded, limitFinding } from './budget.ts';
import { readText } from './file.ts';
import type { FileTree } from './tree.ts';

const IGNORE_FILE = '.presyncignore';
// Patterns become backtracking regular expressions, whose cost multiplies with each wildcard.
const MOST_WILDCARDS = 5;

const TRIES_PER_STEP = 4;

interface Patterns {
  readonly matcher: Ignore;
  /** How many patterns have no `**` before their end, one, two and so on. */
  readonly byGlobstars: readonly number[];
}

function patternsOf(text: string): Patterns {
  const byGlobstars = Array.from({ length: MOST_WILDCARDS + 1 }, () => 0);
  for (const line of text.split('\n').filter((it) => it !== '' && !it.startsWith('#'))) {
    const count = Math.min(MOST_WILDCARDS, line.split('**/').length - 1);
    byGlobstars[count] = (byGlobstars[count] ?? 0) + 1;
  }
  return { matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text), byGlobstars };
}

/** A pattern that does not match has tried every way to share the path's folders among its `**`. */
function mostTries({ byGlobstars }: Patterns, depth: number): number {
  let ways = 1;
  return byGlobstars.reduce((sum, patterns, globstars) => {
    if (globstars > 0) ways = Math.max(1, (ways * (depth - globstars + 1)) / globstars);
    // Each try also costs more with each of them.
    return sum + patterns * ways * 2 ** Math.max(0, globstars - 1);
  }, 0);
}

/** The `.presyncignore` files of a tree. Each works as a `.gitignore` does, and a deeper one has the last word. */
export class IgnoreFiles {
  readonly findings: Finding[] = [];
  readonly #tree: FileTree;
  readonly #budget: Budget;
  readonly #byFolder = new Map<string, Patterns | undefined>();
  #gaveUp = false;

  constructor(tree: FileTree, budget: Budget) {
    this.#tree = tree;
    this.#budget = budget;
  }

  #load(path: string): Patterns | undefined {
    const entry = this.#tree.entry(path);
    if (entry.type === 'missing' || (entry.type === 'unreadable' && entry.isLimit)) return undefined;
    const text = readText(this.#tree, path, this.#budget);
    if (typeof text !== 'string') {
      this.findings.push(text);
      return undefined;
    }
    const costly = text
      .split('\n')
      .findIndex((it) => !it.startsWith('#') && it.split(/\*+/).length > MOST_WILDCARDS + 1);
    if (costly < 0) return patternsOf(text);
    const source = { file: this.#tree.display(path), line: costly + 1 };
    const tooMany = limitFinding(`A pattern may hold at most ${MOST_WILDCARDS} wildcards.`, source);
    this.findings.push({ ...tooMany, remedy: 'Split it into simpler patterns.' });
    return undefined;
  }

  #canAfford(patterns: Patterns | undefined, folder: string, inFolder: string): boolean {
    if (this.#gaveUp || !patterns) return !this.#gaveUp;
    try {
      this.#budget.spend('steps', mostTries(patterns, inFolder.split('/').length) / TRIES_PER_STEP);
      return true;
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      const source = { file: this.#tree.display(posix.join(folder, IGNORE_FILE)) };
      const tooSlow = limitFinding('Matching these patterns against the folders takes too many steps.', source);
      this.findings.push({ ...tooSlow, remedy: 'Use fewer patterns, with fewer "**" in each.' });
      this.#gaveUp = true;
      return false;
    }
  }

  /** Past the budget it ignores everything, and `findings` says so. */
  ignores(path: string, isFolder: boolean): boolean {
    for (let folder = posix.dirname(path); ; folder = posix.dirname(folder)) {
      if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, this.#load(posix.join(folder, IGNORE_FILE)));
      const inFolder = folder === '.' ? path : path.slice(folder.length + 1);
      const patterns = this.#byFolder.get(folder);
      if (!this.#canAfford(patterns, folder, inFolder)) return true;
      const verdict = patterns?.matcher.test(isFolder ? `${inFolder}/` : inFolder);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === '.') return false;
    }
  }
}
