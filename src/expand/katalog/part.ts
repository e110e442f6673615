import { formatPath, isList, isObject, type Json, type Path, setMember, valueAt } from '../../kube/json.ts';
import type { ObjectRef } from '../../kube/object.ts';
import type { Finding, Problem, SourceLocation } from '../../report/finding.ts';
import { type Document, sourceOf, textAt } from '../../source/document.ts';

/** A piece of a Katalog, a Motif or a file that they include, which knows where it was written. */
export interface Part {
  /** The Katalog or Motif. */
  readonly owner: ObjectRef;
  readonly document: Document;
  readonly path: Path;
  /** With every scalar as the text that was typed. */
  readonly value: Json | undefined;
}

const TEXT_MAPS: ReadonlySet<unknown> = new Set(['data', 'labels', 'annotations', 'with']);

function asText(document: Document, value: Json, path: Path): Json {
  if (isList(value)) return value.map((item, index) => asText(document, item, [...path, index]));
  if (!isObject(value)) return value === null || typeof value === 'string' ? value : textAt(document, path);
  const members: Record<string, Json> = {};
  for (const [key, member] of Object.entries(value)) {
    if (member !== null && member !== undefined) setMember(members, key, asText(document, member, [...path, key]));
    else if (TEXT_MAPS.has(path.at(-1))) setMember(members, key, '');
  }
  return members;
}

export function wholePart(owner: ObjectRef, document: Document): Part {
  return { owner, document, path: [], value: asText(document, document.value, []) };
}

export function partAt({ owner, document, path, value }: Part, ...steps: Path): Part {
  return { owner, document, path: [...path, ...steps], value: valueAt(value, ...steps) };
}

/** The items of a list, or the members of a map. */
export function partsIn(part: Part, ...steps: Path): Part[] {
  const value = valueAt(part.value, ...steps);
  if (isList(value)) return value.map((_, index) => partAt(part, ...steps, index));
  return isObject(value) ? Object.keys(value).map((key) => partAt(part, ...steps, key)) : [];
}

/** A key of the last layer that has it. */
export function overridden(layers: readonly Part[], key: string): Part | undefined {
  return layers.map((layer) => partAt(layer, key)).findLast(({ value }) => value !== undefined);
}

export function keyOf(part: Part): string {
  return String(part.path.at(-1));
}

export function textIn(part: Part, ...steps: Path): string {
  const value = valueAt(part.value, ...steps);
  return typeof value === 'string' ? value : '';
}

export function isTemplate(value: Json | undefined): value is string {
  return typeof value === 'string' && value.includes('{{');
}

/** Whether a value says anything: `{}`, `[]` and `""` do not. */
export function isStated(value: Json | undefined): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(isStated);
  return value !== undefined && value !== null && value !== '';
}

export function placeOf(part: Part): SourceLocation {
  return sourceOf(part.document, part.path);
}

/** `platform/sites.yaml:12`. */
export function describePlace(part: Part): string {
  const { file, line } = placeOf(part);
  return line === undefined ? file : `${file}:${line}`;
}

/** A finding about the Katalog or Motif itself. */
export function findingAbout(part: Part, problem: Problem & Partial<Finding>): Finding {
  const field = part.path.length > 0 ? { field: formatPath(part.path) } : {};
  return { object: part.owner, ...field, source: placeOf(part), ...problem };
}

export function keysOf(path: string): string[] {
  return path.replace(/^\./, '').split('.');
}
