import { join, posix } from 'node:path';
import type { Finding } from '../../report/finding.ts';
import type { Budget } from '../budget.ts';
import { readBytes } from '../file.ts';
import { ROOT_COPY, type Sandbox } from '../sandbox.ts';
import type { FileTree } from '../tree.ts';
import type { Module, ResolvedImport } from './modules.ts';

/** Copies modules into a sandbox with each import rewritten, so that jsonnet opens the very file that was checked. */
export class Copier {
  readonly findings: Finding[] = [];
  readonly #tree: FileTree;
  readonly #sandbox: Sandbox;
  readonly #budget: Budget;
  readonly #copied = new Set<string>();
  readonly #missing: string[] = [];

  constructor(tree: FileTree, sandbox: Sandbox, budget: Budget) {
    this.#tree = tree;
    this.#sandbox = sandbox;
    this.#budget = budget;
  }

  copy({ path, text, links }: Module): void {
    let position = 0;
    const pieces = links.map((link) => {
      const before = text.slice(position, link.start);
      position = link.end;
      return before + JSON.stringify(this.#targetOf(link, posix.dirname(path)));
    });
    this.#sandbox.write(posix.join(ROOT_COPY, path), pieces.join('') + text.slice(position));
  }

  /** The import that jsonnet complains it could not open, as it was written. */
  missingImportIn(complaint: string): string | undefined {
    return this.#missing[Number(/^couldn't open import ".*missing-(\d+)"/.exec(complaint)?.[1])];
  }

  #targetOf({ isCode, target, found }: ResolvedImport, folder: string): string {
    const { directory } = this.#sandbox;
    if (!found) return join(directory, `missing-${this.#missing.push(target) - 1}`);
    if (!isCode) return join(directory, this.#copyData(found.real));
    // Jsonnet evaluates a file once for each spelling of its path, so `..` is avoided where the root's spelling is safe.
    const relative = posix.relative(`/${folder}`, `/${found.path}`);
    const isShadowed = this.#tree.entry(posix.join(folder, found.path)).type !== 'missing';
    return relative.startsWith('../') && !isShadowed ? found.path : relative;
  }

  /** Apart from the code, because the same file may be imported both ways and must then keep its bytes. */
  #copyData(path: string): string {
    const copy = posix.join('data', path);
    if (this.#copied.has(path)) return copy;
    this.#copied.add(path);
    const content = readBytes(this.#tree, path, this.#budget);
    if ('rule' in content) this.findings.push(content);
    else this.#sandbox.write(copy, content);
    return copy;
  }
}
