import { type Render, type RenderHelm, relativePathOf } from '../../api/render.ts';
import { FLUX } from '../../host/flux.ts';
import type { Json } from '../../kube/json.ts';
import { type Document, documentWithoutLines, sourceOf, subDocument } from '../../source/document.ts';
import type { HelmOptions } from '../../source/helm/options.ts';
import type { FileTree } from '../../source/tree.ts';
import type { AppInput } from '../input.ts';

function helmOptionsOf({ valuesFiles = [], releaseName }: RenderHelm, written: Document): HelmOptions {
  const files = valuesFiles.map((file, at) => ({ file, named: sourceOf(written, ['valuesFiles', at]) }));
  const values = subDocument(written, ['values']);
  const inline = values.value === null ? [] : [{ document: values, field: 'spec.helm.values' }];
  return { values: [...files, ...inline], releaseName };
}

/** What a Render says of its app. Its variables are in other objects, and are the caller's to add. */
export function appFromRender({ metadata, spec }: Render, tree: FileTree, written?: Document): AppInput {
  const { name, namespace = 'default' } = metadata;
  const document = written ?? documentWithoutLines({ spec } as object as Json, `Render ${namespace}/${name}`);
  return {
    tree,
    paths: [relativePathOf(spec)],
    name,
    namespace: spec.kustomize?.namespace ?? spec.targetNamespace ?? namespace,
    project: namespace,
    host: FLUX,
    helm: spec.helm && helmOptionsOf(spec.helm, subDocument(document, ['spec', 'helm'])),
    kustomize: spec.kustomize && { as: 'render', settings: subDocument(document, ['spec', 'kustomize']) },
    allowEmpty: spec.allowEmpty,
  };
}
