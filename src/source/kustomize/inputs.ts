import { posix } from 'node:path';
import { formatPath, isList, isObject, type Json, type JsonObject, listAt, type Path } from '../../kube/json.ts';
import type { Finding, Problem, SourceLocation } from '../../report/finding.ts';
import type { Budget } from '../budget.ts';
import { type Document, sourceOf } from '../document.ts';
import { parseEmbedded } from '../embedded.ts';
import { withoutExcerpt } from '../excerpt.ts';
import { readBytes, readText } from '../file.ts';
import { keepText } from '../keep-text.ts';
import { holdsNull } from '../null-members.ts';
import { ROOT_COPY } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import type { FileTree } from '../tree.ts';
import { parseYaml } from '../yaml/parse.ts';
import { entriesOf, itemsOf } from './edit.ts';
import { lossesIn, standInForData } from './losses.ts';
import { Mounts, type Place } from './mounts.ts';
import { isHostsOwn, type KustomizeOptions } from './options.ts';
import { foldCase, type Role } from './references.ts';
import { unusableUrl } from './refusals.ts';
import type { RemoteTarget } from './remote-url.ts';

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

/** Whether it has a key or an item with nothing after it. Kustomize does not treat that like a written `null`. */
export function holdsEmpty(document: Document): boolean {
  const { value } = document;
  if (value === null) return document.locate([]).scalar?.text === '';
  return holdsNull(value) && [...itemsOf(document), ...entriesOf(document).map(([, it]) => it)].some(holdsEmpty);
}

/** JSON, but in block style on the way to each empty value, which between braces would become text. */
function toYaml(document: Document, newLine = '\n'): string {
  if (!holdsEmpty(document)) return toJson(document.value);
  const inner = `${newLine}  `;
  return [
    ...itemsOf(document).map((it) => `${newLine}- ${toYaml(it, inner)}`),
    ...entriesOf(document).map(([key, it]) => `${newLine}${toJson(key)}: ${toYaml(it, inner)}`),
  ].join('');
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
  /** By path in `mounts`. */
  readonly documents = new Map<string, readonly Document[]>();
  readonly data = new Map<string, Buffer>();
  /** Those of `data` whose content no message may show. */
  readonly secretFiles = new Map<string, Role>();
  readonly tree: FileTree;
  readonly mounts: Mounts;
  readonly budget: Budget;
  readonly context: BuildContext;
  readonly options: KustomizeOptions | undefined;

  constructor(context: BuildContext, options?: KustomizeOptions) {
    this.tree = context.tree;
    this.mounts = new Mounts(context.tree);
    this.budget = context.budget;
    this.context = context;
    this.options = options;
  }

  report(document: Document, path: Path, problem: Problem): void {
    // The line is left out, because a URL in it may carry a token.
    const source = withoutExcerpt(sourceOf(document, path));
    this.findings.push({ ...problem, ...(path.length > 0 && { field: formatPath(path) }), source });
  }

  /** For what kustomize would silently lose or change. Where it does so in a host's own build, that is no failure. */
  reportLoss(problem: Problem, source: SourceLocation, isEditable = true): void {
    if (isEditable && !isHostsOwn(this.options)) this.findings.push({ ...problem, source: withoutExcerpt(source) });
    else this.notices.push({ ...problem, rule: 'input.skipped', source: withoutExcerpt(source) });
  }

  /** The first of `targets` that is at hand. `document` names them at `field`. */
  async getRemote(targets: readonly RemoteTarget[], document: Document, field: Path): Promise<Place | undefined> {
    const problems: Problem[] = [];
    for (const { ref, path } of targets) {
      const files = await this.context.remotes.get(ref);
      if ('rule' in files) problems.push(files);
      else {
        if (files.unpinned) this.notices.push({ ...files.unpinned, source: withoutExcerpt(sourceOf(document, field)) });
        return { tree: files.tree, path: posix.join(files.path, path) };
      }
    }
    this.report(document, field, problems[0] ?? unusableUrl());
    return undefined;
  }

  /** Parsing first gives syntax errors their line, and stops an alias bomb before kustomize sees it. */
  addYaml(path: string): readonly Document[] {
    const known = this.documents.get(path);
    if (known) return known;
    const home = this.mounts.placeOf(path);
    const file = this.mounts.display(path);
    const text = readText(home.tree, home.path, this.budget);
    const { documents, findings } =
      typeof text === 'string'
        ? parseYaml(text, { file, home, budget: this.budget })
        : { documents: [], findings: [text] };
    this.findings.push(...findings);
    this.documents.set(path, documents);
    if (typeof text !== 'string') return documents;
    for (const [problem, line] of lossesIn(text)) this.reportLoss(problem, { file, line }, home.tree === this.tree);
    if (!this.data.has(path)) this.copies.set(posix.join(ROOT_COPY, path), this.asWeRead(text, documents));
    return documents;
  }

  /** Kustomize would take U+2028 and U+2029 for the ends of lines. */
  asWeRead(text: string, documents: readonly Document[]): string {
    const differs = !isHostsOwn(this.options) && documents.length > 0 && /[\u2028\u2029]/.test(text);
    return differs ? documents.map((it) => toYaml(keepText(it))).join('\n---\n') : text;
  }

  /** Its bytes are kept, because they end up in a ConfigMap or a Secret and in the hash of its name. */
  addData(path: string): Buffer {
    const known = this.data.get(path);
    if (known) return known;
    const place = this.mounts.placeOf(path);
    const content = readBytes(place.tree, place.path, this.budget);
    const bytes = 'rule' in content ? Buffer.alloc(0) : Buffer.from(content);
    this.data.set(path, bytes);
    if ('rule' in content) this.findings.push(content);
    else this.copies.set(posix.join(ROOT_COPY, path), content);
    const standIn = standInForData(bytes);
    if (standIn) this.reportLoss(standIn, { file: this.mounts.display(path) });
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
    const reference = this.addGenerated(toYaml(keepText(document)), folder);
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
