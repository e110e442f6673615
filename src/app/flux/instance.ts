import { stringAt } from '../../kube/json.ts';
import { isKind } from '../../kube/object.ts';
import type { Manifest } from '../../source/document.ts';
import type { FileTree } from '../../source/tree.ts';
import { pathInSource } from './kustomization.ts';

const FLUX_INSTANCE = { group: 'fluxcd.controlplane.io', kind: 'FluxInstance' };

/** The root Kustomization that the Flux Operator makes of each FluxInstance that syncs a folder of `tree`. */
export function rootsOfInstances(manifests: readonly Manifest[], tree: FileTree): Manifest[] {
  return manifests.flatMap((manifest): Manifest[] => {
    const sync = (field: string): string | undefined => stringAt(manifest.value.spec, 'sync', field);
    const path = pathInSource(sync('path') ?? '');
    if (!isKind(manifest.value, FLUX_INSTANCE) || path === '.' || tree.entry(path).type !== 'folder') return [];
    const { namespace = 'flux-system' } = manifest.value.metadata;
    const name = sync('name') ?? namespace;
    const value = {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name, namespace },
      spec: { path, sourceRef: { kind: sync('kind') ?? 'GitRepository', name } },
    };
    return [{ value, locate: () => manifest.locate(['spec', 'sync', 'path']) }];
  });
}
