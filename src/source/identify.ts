import {
  formatPath,
  isList,
  isObject,
  type Json,
  type JsonObject,
  type Path,
  stringAt,
  valueAt,
} from '../kube/json.ts';
import { isApiVersion, isKindName } from '../kube/names.ts';
import { groupOf } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { quoteValue } from '../report/wording.ts';
import { type Budget, LimitExceeded, limitFinding } from './budget.ts';
import { findingAboutData, misnamedKustomization } from './data.ts';
import { type Document, type Manifest, type Reading, sourceOf, subDocument } from './document.ts';
import { keepText } from './keep-text.ts';

const IDENTITY_KEYS = ['apiVersion', 'kind', 'metadata'];
// Flux turns U+0085 into a space, and half of a surrogate pair is no character at all.
const UNPORTABLE_TEXT = /[\u0085\p{Cs}]/u;
// kustomize, and so Flux, takes it for a merge even in quotes.
const MERGE_KEY = '<<';

/** These stand for other objects, which a slip in their case would hide. */
const FOLLOWED_KINDS = new Map([
  ['argoproj.io', ['Application', 'ApplicationSet']],
  ['kustomize.toolkit.fluxcd.io', ['Kustomization']],
  ['helm.toolkit.fluxcd.io', ['HelmRelease']],
]);

function invalid(document: Document, path: Path, message: string, remedy: string): Finding {
  const field = path.length > 0 ? { field: formatPath(path) } : {};
  return { rule: 'input.invalid', message, remedy, ...field, source: sourceOf(document, path) };
}

/** The path of the items, if the document is an array or a `List`. */
function itemsPath(value: Json): Path | undefined {
  if (isList(value)) return [];
  const items = valueAt(value, 'items');
  const kind = stringAt(value, 'kind');
  // A custom kind may end in "List" too, but then it has a name.
  const isListKind = kind === 'List' || (kind?.endsWith('List') && !stringAt(value, 'metadata', 'name'));
  return isListKind && (isList(items) || items === null) ? ['items'] : undefined;
}

/** Opens arrays and `List`s, at any depth. */
export function flatten(document: Document, budget: Budget): Document[] {
  const path = itemsPath(document.value);
  if (!path) return document.value === null ? [] : [document];
  const items = valueAt(document.value, ...path);
  if (!isList(items)) return [];
  // A data file may be a long array, and is then one skipped document.
  if (path.length === 0 && items.length > 0 && !items.some(mayHoldObjects)) return [document];
  budget.spend('documents', Math.max(0, items.length - 1));
  return items.flatMap((_, index) => flatten(subDocument(document, [...path, index]), budget));
}

export function flattenAll({ documents, findings }: Reading, budget: Budget): Reading {
  const flat: Document[][] = [];
  for (const document of budget.exhausted ? [] : documents) {
    try {
      flat.push(flatten(document, budget));
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      return { documents: [], findings: [...findings, limitFinding(error.message, { file: sourceOf(document).file })] };
    }
  }
  return { documents: flat.flat(), findings };
}

function mayHoldObjects(value: Json): boolean {
  return isList(value) ? value.some(mayHoldObjects) : isObject(value) && !isData(value);
}

function identityKeyLike(object: JsonObject, wanted: string): string | undefined {
  if (Object.hasOwn(object, wanted)) return wanted;
  return Object.keys(object).find((key) => key.trim().toLowerCase() === wanted.toLowerCase());
}

function isData(object: JsonObject): boolean {
  return IDENTITY_KEYS.every((key) => identityKeyLike(object, key) === undefined);
}

function missingKey(document: Document, object: JsonObject): Finding | undefined {
  const missing = IDENTITY_KEYS.find((key) => !Object.hasOwn(object, key));
  if (missing === undefined) return undefined;
  const typed = identityKeyLike(object, missing);
  if (typed) return invalid(document, [typed], `The key "${typed}" is not "${missing}".`, `Write it as ${missing}.`);
  const remedy = `Add ${missing}. If the file is not a manifest, name it in .presyncignore.`;
  return invalid(document, [], `This document looks like a Kubernetes object, but has no ${missing}.`, remedy);
}

function malformedIdentity(document: Document, object: JsonObject): Finding | undefined {
  if (!isApiVersion(stringAt(object, 'apiVersion') ?? '')) {
    return invalid(
      document,
      ['apiVersion'],
      'apiVersion is not a version or a group/version.',
      'Write it like apps/v1.',
    );
  }
  if (!isKindName(stringAt(object, 'kind') ?? '')) {
    return invalid(
      document,
      ['kind'],
      `kind is ${quoteValue(object.kind)}, but it must be ASCII letters and digits.`,
      'Write it like Deployment.',
    );
  }
  if (!stringAt(object, 'metadata', 'name') && !stringAt(object, 'metadata', 'generateName')) {
    return invalid(document, ['metadata'], `This ${object.kind} has no name.`, 'Set metadata.name.');
  }
  const notText = ['name', 'namespace'].find((key) => typeof (valueAt(object, 'metadata', key) ?? '') !== 'string');
  if (notText)
    return invalid(document, ['metadata', notText], `metadata.${notText} is not text.`, 'Give it a plain name.');
  if (!isList(object.items)) return undefined;
  const message = `Argo CD and kubectl would apply the items of this ${object.kind} in its place, unchecked.`;
  return invalid(document, ['items'], message, 'Make it a List, or remove the top-level "items".');
}

function miscasedKind(document: Document): Finding | undefined {
  const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((key) => stringAt(document.value, key));
  const meant = FOLLOWED_KINDS.get(groupOf(apiVersion))?.find((it) => it.toLowerCase() === kind.toLowerCase());
  if (meant === undefined || meant === kind) return undefined;
  return invalid(document, ['kind'], `${apiVersion} has no kind ${kind}.`, `Write it as ${meant}.`);
}

function isUnportable(value: Json | undefined): boolean {
  return typeof value === 'string' ? UNPORTABLE_TEXT.test(value) : typeof value === 'number' && !Number.isFinite(value);
}

/** The path of the first value that the hosts would refuse or change. */
function unportablePath(value: Json | undefined): Path | undefined {
  if (typeof value !== 'object' || value === null) return isUnportable(value) ? [] : undefined;
  for (const key of Object.keys(value)) {
    const rest = isUnportable(key) || key === MERGE_KEY ? [] : unportablePath((value as JsonObject)[key]);
    if (rest) return [isList(value) ? Number(key) : key, ...rest];
  }
  return undefined;
}

function unportable(document: Document): Finding | undefined {
  const path = unportablePath(document.value);
  if (!path) return undefined;
  if (path.at(-1) === MERGE_KEY) {
    return invalid(document, path, 'A key named "<<" does not survive a sync.', 'Rename it, or unquote it to merge.');
  }
  if (typeof valueAt(document.value, ...path) === 'number') {
    return invalid(document, path, `${formatPath(path)} is not a finite number.`, 'Quote it if it is meant as text.');
  }
  const message = `${formatPath(path)} holds U+0085 or half of a surrogate pair, which does not survive a sync.`;
  return invalid(document, path, message, 'Remove the character, or store the value as base64.');
}

/** Sorts flattened documents into Kubernetes objects, data, and mistakes. `asTheyAre` is for those that presync does not emit. */
export function identify(flattened: readonly Document[], asTheyAre = false): Reading<Manifest> {
  const documents: Manifest[] = [];
  const findings: Finding[] = [];
  for (const document of asTheyAre ? flattened : flattened.map(keepText)) {
    const { value } = document;
    const finding =
      misnamedKustomization(document) ??
      (isObject(value) && !isData(value)
        ? (missingKey(document, value) ??
          malformedIdentity(document, value) ??
          miscasedKind(document) ??
          unportable(document))
        : findingAboutData(document));
    if (finding) findings.push(finding);
    else documents.push(document as Manifest);
  }
  return { documents, findings };
}
