import { formatPath, type Json, type Path, scalarText, valueAt } from '../kube/json.ts';
import { type KubeObject, refOf } from '../kube/object.ts';
import type { Finding, Problem, SourceLocation } from '../report/finding.ts';
import type { FileTree } from './tree.ts';

export interface Position {
  /** A scalar's own place, or the key of a map or list. A path that is not there gets its nearest ancestor's. */
  readonly source: SourceLocation;
  /** The place of the key, when the path is a member of a map. */
  readonly key?: SourceLocation;
  /** The template that copied the value from `source`. */
  readonly related?: SourceLocation;
  /** What to set, where that has another name than the path: a chart's value, say. */
  readonly setting?: string;
  /** The scalar at exactly this path, as typed. */
  readonly scalar?: { readonly text: string; readonly quoted: boolean };
}

/** A value, and a lazy way to find where each part of it was written. */
export interface Document<Value extends Json = Json> {
  readonly value: Value;
  /** Where relative references start from. Absent for stdin. */
  readonly home?: { readonly tree: FileTree; readonly path: string };
  locate(path: Path): Position;
}

/** A document that is a Kubernetes object. */
export type Manifest = Document<KubeObject>;

/** What a stage got out of its input, and what it has to say about the rest. */
export interface Reading<Item = Document> {
  readonly documents: readonly Item[];
  readonly findings: readonly Finding[];
}

export function joinReadings<Item>(readings: readonly Reading<Item>[]): Reading<Item> {
  return { documents: readings.flatMap((it) => it.documents), findings: readings.flatMap((it) => it.findings) };
}

/** For a program's output, where only the file is known. */
export function documentWithoutLines(value: Json, file: string, home?: Document['home']): Document {
  return { value, home, locate: () => ({ source: { file } }) };
}

export function withValue<Value extends Json>(document: Document, value: Value): Document<Value> {
  return { value, home: document.home, locate: (path) => document.locate(path) };
}

/** A part of a document, such as an item of a List. */
export function subDocument(document: Document, prefix: Path): Document {
  const value = valueAt(document.value, ...prefix) ?? null;
  return { value, home: document.home, locate: (path) => document.locate([...prefix, ...path]) };
}

export function sourceOf(document: Document, path: Path = []): SourceLocation {
  return document.locate(path).source;
}

/** A number or boolean as it was typed, so that `1.10` is not `1.1` and `yes` is not `true`. */
export function textAt(document: Document, path: Path): string {
  const value = valueAt(document.value, ...path);
  return typeof value === 'string' ? value : (document.locate(path).scalar?.text ?? scalarText(value));
}

/** A finding about a field of an object as the user wrote it. */
export function findingIn(manifest: Manifest, path: Path, problem: Problem & Partial<Finding>): Finding {
  const field = path.length > 0 ? { field: formatPath(path) } : {};
  const { source, related } = manifest.locate(path);
  return { ...(related && { related }), ...problem, object: problem.object ?? refOf(manifest.value), ...field, source };
}
