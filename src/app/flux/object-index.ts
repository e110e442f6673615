import { nameOf } from '../../kube/object.ts';
import { append } from '../../rules/collections.ts';
import type { Manifest } from '../../source/document.ts';
import { describeReference, type FluxReference } from './surroundings.ts';

const REFERABLE = /^(?:v1 (?:ConfigMap|Secret)$|presync\.dev\/v1 Render$|source\.(?:toolkit|extensions)\.fluxcd\.io\/)/;

/** The objects that Flux's own can name. */
export class FluxObjects {
  readonly #byReference = new Map<string, Manifest[]>();
  readonly #byKind = new Map<string, Manifest[]>();

  /** `namespace` is for an object that has none. */
  add(manifest: Manifest, namespace = ''): void {
    const { apiVersion, kind, metadata } = manifest.value;
    if (!REFERABLE.test(`${apiVersion} ${kind}`)) return;
    const key = describeReference({ kind, namespace: metadata.namespace || namespace, name: nameOf(manifest.value) });
    append(this.#byReference, key, manifest);
    append(this.#byKind, kind, manifest);
  }

  ofKind(kind: string): readonly Manifest[] {
    return this.#byKind.get(kind) ?? [];
  }

  all(reference: FluxReference): readonly Manifest[] {
    return this.#byReference.get(describeReference(reference)) ?? [];
  }
}
