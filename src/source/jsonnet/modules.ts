import { posix } from 'node:path';
import type { Finding, SourceLocation } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import type { Budget } from '../budget.ts';
import { readText, unreadableFinding } from '../file.ts';
import { type FileTree, leavesRoot } from '../tree.ts';
import { LineIndex } from '../yaml/lines.ts';
import { type Import, scanImports } from './imports.ts';

export interface ResolvedImport extends Import {
  /** Absent when no such file exists, which only matters if the import is evaluated. */
  readonly found?: { readonly path: string; readonly real: string };
}

/** One file of Jsonnet code. */
export interface Module {
  readonly path: string;
  readonly text: string;
  readonly links: readonly ResolvedImport[];
  readonly findings: readonly Finding[];
}

/** Reads modules once each, and resolves their imports inside the root. */
export class Modules {
  readonly #tree: FileTree;
  readonly #libraryPaths: readonly string[];
  readonly #budget: Budget;
  readonly #byPath = new Map<string, Module>();

  constructor(tree: FileTree, libraryPaths: readonly string[], budget: Budget) {
    this.#tree = tree;
    this.#libraryPaths = libraryPaths;
    this.#budget = budget;
  }

  /** Links among a path's folders are resolved. A file that is itself a link imports from where the link is. */
  pathOf(path: string): string {
    const folder = this.#tree.entry(posix.dirname(path));
    return folder.type === 'folder' ? posix.join(folder.real, posix.basename(path)) : path;
  }

  /** The modules at these paths, and all that they import as code. */
  reachableFrom(paths: readonly string[]): Module[] {
    const pending = new Set(paths);
    const modules: Module[] = [];
    for (const path of pending) {
      if (this.#budget.exhausted) break;
      this.#budget.checkDeadline();
      const module = this.#byPath.get(path) ?? this.#load(path);
      this.#byPath.set(path, module);
      modules.push(module);
      for (const { isCode, found } of module.links) if (isCode && found) pending.add(found.path);
    }
    return modules;
  }

  #load(path: string): Module {
    const text = readText(this.#tree, path, this.#budget);
    if (typeof text !== 'string') return { path, text: '', links: [], findings: [text] };
    const lines = new LineIndex(text, this.#tree.display(path));
    const imports = scanImports(text);
    if ('problem' in imports) {
      const message = `The file is not valid Jsonnet: ${imports.problem}.`;
      const source = lines.at(imports.offset).place;
      return {
        path,
        text,
        links: [],
        findings: [{ rule: 'input.syntax', message, remedy: 'Correct the code here.', source }],
      };
    }
    const links: ResolvedImport[] = [];
    const findings: Finding[] = [];
    for (const site of imports) {
      this.#budget.checkDeadline();
      const resolved = this.#resolve(site, posix.dirname(path), lines.at(site.start).place);
      if ('rule' in resolved) findings.push(resolved);
      else links.push(resolved);
    }
    return { path, text, links, findings };
  }

  #resolve(site: Import, folder: string, source: SourceLocation): ResolvedImport | Finding {
    const { target } = site;
    if (posix.isAbsolute(target) || leavesRoot(posix.join(folder, target))) return outsideRoot(target, source);
    const candidates = [folder, ...this.#libraryPaths].map((base) => posix.join(base, target));
    for (const path of target.includes('\0') ? [] : candidates.filter((candidate) => !leavesRoot(candidate))) {
      const entry = this.#tree.entry(path);
      if (entry.type === 'file') return { ...site, found: { path: this.pathOf(path), real: entry.real } };
      if (entry.type === 'outside') return outsideRoot(target, source);
      if (entry.type === 'unreadable') return { ...unreadableFinding(this.#tree.display(path), entry), source };
    }
    return site;
  }
}

function outsideRoot(target: string, source: SourceLocation): Finding {
  return {
    rule: 'input.outside-root',
    message: `The import of ${quoteValue(target)} leads outside the root.`,
    remedy:
      'Move the file into the repository and import it by a relative path. Locally, pass --root if the root was guessed wrongly.',
    source,
  };
}
