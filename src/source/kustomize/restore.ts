import { posix } from 'node:path';
import { once } from '../../api/kind.ts';
import { type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { type Document, subDocument, withValue } from '../document.ts';
import { withoutExcerpt } from '../excerpt.ts';
import { mapScalars } from '../map-scalars.ts';
import { isHostsOwn } from './options.ts';
import type { Kustomization, Plan } from './plan.ts';
import { locateBuilt, type Provenance, writtenValue } from './trace.ts';

/** Asks kustomize to say in an annotation which file each object came from. */
export const ORIGIN_OPTION = 'originAnnotations';
const ORIGIN = 'config.kubernetes.io/origin';
/** Marks a chart's objects, whose namespaces kustomize leaves to Helm. Older releases neither heed nor remove it. */
export const FROM_HELM = 'internal.config.kubernetes.io/helm-generated';
const GENERATORS: Readonly<Record<string, string>> = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' };

function withoutMarks(object: JsonObject, marks: readonly string[]): JsonObject {
  const { annotations: _, ...metadata } = objectAt(object, 'metadata') ?? {};
  const all = Object.entries(objectAt(object, 'metadata', 'annotations') ?? {});
  const annotations = Object.fromEntries(all.filter(([key]) => !marks.includes(key)));
  return { ...object, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}

function withItems(document: Document): Document[] {
  const items = listAt(document.value, 'items');
  return items.length === 0
    ? [document]
    : items.flatMap((_, index) => withItems(subDocument(document, ['items', index])));
}

/** An object in a file, or the entry of a generator. */
interface Written {
  readonly document: Document;
  readonly kind: string | undefined;
  readonly name: string;
  readonly namespace: string | undefined;
}

function writtenIn(document: Document): Written[] {
  const described = (it: Document, kind: string | undefined, metadata: Json | undefined): Written => ({
    document: it,
    kind,
    name: stringAt(metadata, 'name') ?? '',
    namespace: stringAt(metadata, 'namespace'),
  });
  const generated = Object.entries(GENERATORS).flatMap(([kind, field]) =>
    listAt(document.value, field).map((entry, index) => described(subDocument(document, [field, index]), kind, entry)),
  );
  return [described(document, stringAt(document.value, 'kind'), objectAt(document.value, 'metadata')), ...generated];
}

/** The candidate whose name became the object's: the longest that it holds, and at best in the same namespace. */
function namesake(candidates: readonly Written[], object: JsonObject): Document | undefined {
  const [name = '', namespace] = ['name', 'namespace'].map((key) => stringAt(object, 'metadata', key));
  let best: Document | undefined;
  let bestScore = -Infinity;
  for (const candidate of candidates) {
    if (candidate.kind !== object.kind) continue;
    const score = name.includes(candidate.name)
      ? 2 * candidate.name.length + Number(candidate.namespace === namespace)
      : -1;
    if (score > bestScore) [best, bestScore] = [candidate.document, score];
  }
  return best;
}

interface SourceFile {
  readonly home: Document['home'];
  readonly written: () => readonly Written[];
}

function sourceFileOf(annotation: string, { inputs }: Plan, top: Kustomization): SourceFile {
  const [origin] = inputs.parseEmbedded(annotation, top.document, []);
  const named = posix.join(
    top.folder,
    stringAt(origin?.value, 'path') ?? stringAt(origin?.value, 'configuredIn') ?? '',
  );
  const path = inputs.documents.has(named) ? named : top.path;
  const documents = inputs.documents.get(path) ?? [];
  return { home: documents[0]?.home, written: once(() => documents.flatMap(withItems).flatMap(writtenIn)) };
}

function restored(
  printed: Document<JsonObject>,
  home: Document['home'],
  provenance: () => Provenance,
  { inputs }: Plan,
): Document {
  const built = printed.value;
  const asWritten = (scalar: Json, path: Path): Json => writtenValue(built, path, scalar, provenance);
  const value = isHostsOwn(inputs.options) ? built : mapScalars(built, asWritten);
  return {
    value,
    home,
    locate(path) {
      const position = locateBuilt(withValue(printed, value), path, provenance());
      // A patch does not always say that it is a Secret's.
      return built.kind === 'Secret' ? { source: withoutExcerpt(position.source), scalar: position.scalar } : position;
    },
  };
}

/** Turns what kustomize printed into documents that know the files they were written in. */
export function restoreOrigins(printed: readonly Document[], plan: Plan, top: Kustomization): Document[] {
  const keepsOrigin = listAt(top.document.value, 'buildMetadata').includes(ORIGIN_OPTION);
  const marks = keepsOrigin ? [FROM_HELM] : [FROM_HELM, ORIGIN];
  const kustomizations = plan.kustomizations.map(({ document }) => document).reverse();
  const files = new Map<string, SourceFile>();
  return printed.map((document) => {
    const object = objectAt(document.value) ?? {};
    const annotation = stringAt(object, 'metadata', 'annotations', ORIGIN) ?? '';
    const file = files.get(annotation) ?? sourceFileOf(annotation, plan, top);
    files.set(annotation, file);
    const provenance = once(() => ({
      base: namesake(file.written(), object) ?? top.document,
      patches: plan.patches,
      kustomizations,
    }));
    return restored(withValue(document, withoutMarks(object, marks)), file.home, provenance, plan);
  });
}
