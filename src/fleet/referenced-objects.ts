import { once } from '../api/kind.ts';
import { FluxObjects } from '../app/flux/object-index.ts';
import type { FluxReference } from '../app/flux/surroundings.ts';
import { type Manifest, sourceOf } from '../source/document.ts';
import type { FileTree } from '../source/tree.ts';
import { clusterFolderOf } from './clusters.ts';
import type { Definition } from './definition.ts';
import { generatorOf, readIfMatching, scan } from './scan.ts';

const REFERENCED = [
  /\bkind["']?\s*:\s*["']?(?:(?:Git|OCI|Helm)Repository|Bucket|HelmChart|ArtifactGenerator|ConfigMap|Secret|Render)\b/,
];

function indexOf(manifests: readonly Manifest[]): FluxObjects {
  const index = new FluxObjects();
  for (const manifest of manifests) index.add(manifest);
  return index;
}

/** The sources, ConfigMaps and Secrets in a repository's files, as they are written. */
export function objectsInFiles(tree: FileTree): () => FluxObjects {
  return once(() =>
    indexOf(
      scan(tree, ['.']).claims.flatMap(
        (claim) => (generatorOf(claim) ? undefined : readIfMatching(tree, claim, REFERENCED))?.documents ?? [],
      ),
    ),
  );
}

function sharedFolders(file: string, other: string): number {
  const [ours, theirs] = [file.split('/'), other.split('/')];
  const differing = ours.findIndex((name, depth) => name !== theirs[depth]);
  return differing < 0 ? ours.length : differing;
}

/** A repository often has a namesake for each cluster. Those of another are dropped, and the nearest comes first. */
function nearestFirst(candidates: readonly Manifest[], { manifest, cluster }: Definition): Manifest[] {
  const own = sourceOf(manifest).file;
  const folder = clusterFolderOf(`${cluster}/`) ?? clusterFolderOf(own);
  const nearness = (file: string): number => Math.max(sharedFolders(file, own), sharedFolders(file, `${cluster}/`));
  return candidates
    .map((it) => ({ it, file: sourceOf(it).file }))
    .filter(({ file }) => !folder || (clusterFolderOf(file) ?? folder) === folder)
    .sort((a, b) => nearness(b.file) - nearness(a.file))
    .map(({ it }) => it);
}

/** What definitions name: the objects given with them, else those of the cluster's apps, else the repository's. */
export class ReferencedObjects {
  readonly #given: FluxObjects;
  readonly #inFiles: () => FluxObjects;
  readonly #applied = new Map<string | undefined, FluxObjects>();

  constructor(given: readonly Manifest[], inFiles: () => FluxObjects) {
    this.#given = indexOf(given);
    this.#inFiles = inFiles;
  }

  /** The objects of the apps that have been built for a cluster. */
  appliedTo(cluster: string | undefined): FluxObjects {
    const objects = this.#applied.get(cluster) ?? new FluxObjects();
    this.#applied.set(cluster, objects);
    return objects;
  }

  /** Whether no app that is built later could give a better answer. */
  isSettled(reference: FluxReference, { cluster }: Definition): boolean {
    return [this.#given, this.appliedTo(cluster)].some((index) => index.all(reference).length > 0);
  }

  find(reference: FluxReference, definition: Definition): Manifest | undefined {
    // A kustomization may be what sets the namespace.
    const written = (index: FluxObjects): Manifest | undefined =>
      nearestFirst(index.all(reference), definition)[0] ??
      nearestFirst(index.all({ ...reference, namespace: '' }), definition)[0];
    return written(this.#given) ?? this.appliedTo(definition.cluster).all(reference)[0] ?? written(this.#inFiles());
  }

  /** In any namespace, the surest first. */
  ofKind(kind: string, definition: Definition): Manifest[] {
    const built = [...this.#given.ofKind(kind), ...this.appliedTo(definition.cluster).ofKind(kind)];
    return [...built, ...nearestFirst(this.#inFiles().ofKind(kind), definition)];
  }
}
