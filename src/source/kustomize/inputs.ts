import { posix } from 'node:path';
import { formatPath, isList, isObject, type Json, type JsonObject, listAt, type Path } from '../../kube/json.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import type { Budget } from '../budget.ts';
import { type Document, sourceOf } from '../document.ts';
import { parseEmbedded } from '../embedded.ts';
import { withoutExcerpt } from '../excerpt.ts';
import { readBytes, readText } from '../file.ts';
import { ROOT_COPY } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import type { Entry, FileTree } from '../tree.ts';
import { parseYaml } from '../yaml/parse.ts';
import type { KustomizeOptions } from './options.ts';
import { foldCase } from './references.ts';

/** JSON that a YAML parser reads back the same: it would refuse these characters, or take them for line ends. */
export function toJson(value: Json): string {
  if (typeof value === 'bigint') return String(value);
  if (isList(value)) return `[${value.map(toJson).join(', ')}]`;
  if (isObject(value)) {
    const members = Object.entries(value).flatMap(([key, it]) =>
      it === undefined ? [] : `${toJson(key)}: ${toJson(it)}`,
    );
    return `{${members.join(', ')}}`;
  }
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A value that is no list stays, for kustomize to complain about. */
export function withEntries(kustomization: JsonObject, field: string, entries: readonly string[]): JsonObject {
  const key = Object.keys(kustomization).find((candidate) => foldCase(candidate) === foldCase(field)) ?? field;
  return entries.length > 0 && Array.isArray(kustomization[key] ?? [])
    ? { ...kustomization, [key]: [...listAt(kustomization, key), ...entries] }
    : kustomization;
}

/** No URL starts with `./`. */
export const pathFrom = (folder: string, path: string): string => `./${posix.relative(`/${folder}`, `/${path}`)}`;

/** How a kustomization in `folder` names a path of the sandbox. */
export function referenceTo(sandboxPath: string, folder: string): string {
  return pathFrom(posix.join(ROOT_COPY, folder), sandboxPath);
}

/** The files of one build, each read once, and what the sandbox must hold. */
export class BuildFiles {
  /** Any of these stops the build. */
  readonly findings: Finding[] = [];
  readonly notices: Finding[] = [];
  /** By path in the sandbox. */
  readonly copies = new Map<string, string | Uint8Array>();
  /** By path in the tree. */
  readonly documents = new Map<string, readonly Document[]>();
  readonly data = new Map<string, Uint8Array>();
  readonly tree: FileTree;
  readonly budget: Budget;
  readonly context: BuildContext;
  readonly options: KustomizeOptions | undefined;

  constructor(context: BuildContext, options?: KustomizeOptions) {
    this.tree = context.tree;
    this.budget = context.budget;
    this.context = context;
    this.options = options;
  }

  report(document: Document, path: Path, problem: Problem): void {
    // The line is left out, because a URL in it may carry a token.
    const source = withoutExcerpt(sourceOf(document, path));
    this.findings.push({ ...problem, ...(path.length > 0 && { field: formatPath(path) }), source });
  }

  /** What a kustomization in `folder` means by a path. */
  find(folder: string, text: string): Entry & { readonly path: string } {
    const path = posix.join(folder, text);
    return { ...this.tree.entry(posix.isAbsolute(text) ? text : path), path };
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

  /** Adds an object that another tool has built. With a file of its own, kustomize can tell what became of it. */
  addBuilt(document: Document, folder: string): string {
    const reference = this.addGenerated(toJson(document.value), folder);
    this.documents.set(posix.join(folder, reference), [document]);
    return reference;
  }

  /** YAML inside a string. Kustomize is left to complain if it cannot be parsed. */
  parseEmbedded(text: string, holder: Document, field: Path): readonly Document[] {
    const { documents, findings } = parseEmbedded(text, holder, field, this.budget);
    this.findings.push(...findings.filter(({ rule }) => rule === 'input.limit'));
    return documents;
  }
}
