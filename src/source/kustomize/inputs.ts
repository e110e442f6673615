import { posix } from 'node:path';
import type { Json } from '../../kube/json.ts';
import type { Finding, SourceLocation } from '../../report/finding.ts';
import type { Budget } from '../budget.ts';
import type { Document } from '../document.ts';
import { readBytes, readText } from '../file.ts';
import { ROOT_COPY } from '../sandbox.ts';
import type { FileTree } from '../tree.ts';
import { parseYaml } from '../yaml/parse.ts';

/** JSON that a YAML parser reads back the same: it would refuse these characters, or take them for line ends. */
export function toJson(value: Json): string {
  return JSON.stringify(value, (_, member: unknown) => (typeof member === 'bigint' ? Number(member) : member)).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** How a kustomization in `folder` names a path of the sandbox. No URL starts with `./`. */
export function referenceTo(sandboxPath: string, folder: string): string {
  return `./${posix.relative(posix.join('/', ROOT_COPY, folder), `/${sandboxPath}`)}`;
}

/** The files of one build, each read once, and what the sandbox must hold. */
export class BuildFiles {
  readonly findings: Finding[] = [];
  /** By path in the sandbox. */
  readonly copies = new Map<string, string | Uint8Array>();
  /** By path in the tree. */
  readonly documents = new Map<string, readonly Document[]>();
  readonly data = new Map<string, Uint8Array>();
  readonly tree: FileTree;
  readonly budget: Budget;

  constructor(tree: FileTree, budget: Budget) {
    this.tree = tree;
    this.budget = budget;
  }

  /** Parsing first gives syntax errors their line, and stops an alias bomb before kustomize sees it. */
  addYaml(path: string): readonly Document[] {
    const known = this.documents.get(path);
    if (known) return known;
    const { tree, budget } = this;
    const text = readText(tree, path, budget);
    const { documents, findings } =
      typeof text === 'string'
        ? parseYaml(text, { file: tree.display(path), home: { tree, path }, budget })
        : { documents: [], findings: [text] };
    this.findings.push(...findings);
    this.documents.set(path, documents);
    if (typeof text === 'string' && !this.data.has(path)) this.copies.set(posix.join(ROOT_COPY, path), text);
    return documents;
  }

  /** Its bytes are kept, because they end up in a ConfigMap or a Secret and in the hash of its name. */
  addData(path: string): Uint8Array {
    const known = this.data.get(path);
    if (known) return known;
    const content = readBytes(this.tree, path, this.budget);
    const bytes = 'rule' in content ? new Uint8Array() : content;
    this.data.set(path, bytes);
    if ('rule' in content) this.findings.push(content);
    else this.copies.set(posix.join(ROOT_COPY, path), content);
    return bytes;
  }

  /** Adds a file that is not in the tree, and returns how a kustomization in `folder` names it. */
  addGenerated(text: string, folder: string): string {
    const path = `generated/${this.copies.size}.yaml`;
    this.copies.set(path, text);
    return referenceTo(path, folder);
  }

  /** YAML inside a string, placed where the string is. Kustomize is left to complain if it cannot be parsed. */
  parseEmbedded(text: string, place: () => SourceLocation): Document[] {
    const { documents, findings } = parseYaml(text, { file: '', budget: this.budget });
    for (const finding of findings)
      if (finding.rule === 'input.limit') this.findings.push({ ...finding, source: place() });
    return documents.map((inner) => ({
      value: inner.value,
      locate: (path) => ({ source: place(), scalar: inner.locate(path).scalar }),
    }));
  }
}
