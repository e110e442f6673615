import { posix } from 'node:path';
import { isObject, type Json, type JsonObject, mergeObjects, objectAt, valueAt } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { Budget } from '../../source/budget.ts';
import { type Document, sourceOf, withValue } from '../../source/document.ts';
import { readDocuments } from '../../source/file.ts';
import { withoutNulls } from '../../source/null-members.ts';
import type { FileTree } from '../../source/tree.ts';

const TYPES = ['plugin', 'helm', 'kustomize', 'directory'] as const;

/** A source as the repo-server sees it. */
export interface EffectiveSource {
  readonly document: Document<JsonObject>;
  /** The block that it has, if it has one. */
  readonly type?: (typeof TYPES)[number];
  /** Argo CD would refuse it. */
  readonly findings: readonly Finding[];
}

const isZero = (value: Json | undefined): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).every(isZero) : !value;

/** The controller removes a block that says nothing, apart from `plugin`. */
function normalised(source: Document): Document<JsonObject> {
  const members = Object.entries(objectAt(withoutNulls(source.value)) ?? {});
  return withValue(source, Object.fromEntries(members.filter(([key, value]) => key === 'plugin' || !isZero(value))));
}

/** Argo CD merges these files of the app's folder over the source. A `null` in them removes nothing. */
function overridesIn(tree: FileTree, folder: string, app: string): { layers: Document[]; findings: Finding[] } {
  const readings = ['.argocd-source.yaml', `.argocd-source-${app}.yaml`]
    .map((name) => posix.join(folder, name))
    .filter((path) => tree.entry(path).type === 'file')
    .map((path) => readDocuments(tree, path, new Budget()));
  return {
    layers: readings
      .flatMap(({ documents }) => documents.slice(0, 1))
      .map((it) => withValue(it, withoutNulls(it.value))),
    findings: readings.flatMap(({ findings }) => findings),
  };
}

function severalTypes(document: Document, types: readonly string[]): Finding {
  const place = document.locate([types.at(-1) ?? '']);
  const instead = types.includes('plugin') ? " presync's plugin takes those options as parameters." : '';
  return {
    rule: 'input.invalid',
    message: `This source has ${listed(types)}, which Argo CD refuses as "multiple application sources".`,
    remedy: `Keep one of them.${instead}`,
    source: place.key ?? place.source,
    related: sourceOf(document, [types[0] ?? '']),
  };
}

/** `files` is the source's folder, if it is at hand. */
export function effectiveSource(
  source: Document,
  app: string,
  files?: { tree: FileTree; path: string },
): EffectiveSource {
  const { layers: overrides, findings } = files
    ? overridesIn(files.tree, files.path, app)
    : { layers: [], findings: [] };
  const layers = [normalised(source), ...overrides];
  const document: Document<JsonObject> = {
    value: layers.map(({ value }) => objectAt(value) ?? {}).reduce((base, over) => mergeObjects(base, over)),
    locate: (path) => (layers.findLast(({ value }) => valueAt(value, ...path) !== undefined) ?? source).locate(path),
  };
  const types = TYPES.filter((type) => isObject(document.value[type]));
  return {
    document,
    type: types[0],
    findings: types.length > 1 ? [...findings, severalTypes(document, types)] : findings,
  };
}
