import { isHelmHook } from '../../../host/helm.ts';
import { type JsonObject, objectAt, type Path, valueAt } from '../../../kube/json.ts';
import { nameOf } from '../../../kube/object.ts';
import { type Document, joinReadings, type Manifest, type Reading, subDocument } from '../../../source/document.ts';
import { identify } from '../../../source/identify.ts';
import type { Release } from './release.ts';

function isOfCrdsFolder(document: Document): boolean {
  const { source, related = source } = document.locate([]);
  return /(?:^|\/)crds\//.test(related.file) && !related.file.includes('/templates/');
}

function withCommonMetadata(manifest: Manifest, release: Release): Manifest {
  const { labels, annotations } = release.spec.commonMetadata;
  const { metadata } = manifest.value;
  const origin = {
    'helm.toolkit.fluxcd.io/name': nameOf(release.manifest.value),
    'helm.toolkit.fluxcd.io/namespace': release.namespace,
  };
  const added: JsonObject = {
    labels: { ...objectAt(metadata, 'labels'), ...labels, ...origin },
    ...(annotations && { annotations: { ...objectAt(metadata, 'annotations'), ...annotations } }),
  };
  const common = subDocument(release.manifest, ['spec', 'commonMetadata']);
  const isCommon = (path: Path): boolean =>
    path.length === 3 && path[0] === 'metadata' && valueAt(common.value, ...path.slice(1)) !== undefined;
  return {
    value: { ...manifest.value, metadata: { ...metadata, ...added } },
    locate: (path) => (isCommon(path) ? common.locate(path.slice(1)) : manifest.locate(path)),
  };
}

/** What helm-controller does to a chart's objects before Helm applies them. */
export async function postRender(manifests: readonly Manifest[], release: Release): Promise<Reading<Manifest>> {
  const { spec, context } = release;
  const isSpared = (it: Manifest): boolean =>
    (it.value.kind === 'CustomResourceDefinition' && isOfCrdsFolder(it)) ||
    (spec.postRenderStrategy === 'nohooks' && isHelmHook(it.value));
  const spared = new Set(manifests.filter(isSpared));
  let reading: Reading<Manifest> = { documents: manifests.filter((it) => !spared.has(it)), findings: [] };
  for (const at of spec.postRenderers.keys()) {
    const settings = subDocument(release.manifest, ['spec', 'postRenderers', at, 'kustomize']);
    if (settings.value === null) continue;
    const { transform } = await import('../../../source/kustomize/transform.ts');
    const { documents, findings } = await transform(reading.documents, settings, context);
    reading = joinReadings([
      { documents: [], findings: [...reading.findings, ...findings] },
      identify(documents, true),
    ]);
  }
  return { ...reading, documents: [...spared, ...reading.documents.map((it) => withCommonMetadata(it, release))] };
}
