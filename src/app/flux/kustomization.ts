import { posix } from 'node:path';
import type { KustomizationSpec } from '../../api/flux-kustomization.ts';
import { FLUX } from '../../host/flux.ts';
import { nameOf } from '../../kube/object.ts';
import { type Manifest, sourceOf, subDocument } from '../../source/document.ts';
import type { FileTree } from '../../source/tree.ts';
import type { AppInput } from '../input.ts';

/** Flux keeps a path inside its source, whatever it starts with. */
export function pathInSource(path: string): string {
  return posix.join('/', path).replace(/^\/|\/$/g, '') || '.';
}

/** What a Flux Kustomization says of its app. Its variables are in other objects, and are the caller's to add. */
export function appFromKustomization(manifest: Manifest, spec: KustomizationSpec, tree: FileTree): AppInput {
  const { namespace } = manifest.value.metadata;
  return {
    tree,
    paths: [pathInSource(spec.path)],
    named: sourceOf(manifest, ['spec', 'path']),
    name: nameOf(manifest.value),
    namespace: spec.targetNamespace || namespace,
    project: namespace,
    host: FLUX,
    syncOptions: { force: spec.force },
    kustomize: { as: 'flux', settings: subDocument(manifest, ['spec']) },
    unguarded: true,
  };
}
