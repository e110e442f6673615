import { nameOf } from '../kube/object.ts';
import { type Manifest, sourceOf } from '../source/document.ts';
import type { FileTree } from '../source/tree.ts';
import { generatorOf, readIfMatching, scan } from './scan.ts';

const REFERENCED = [/\bkind["']?\s*:\s*["']?(?:GitRepository|OCIRepository|Bucket|ConfigMap|Secret)\b/];
const GROUPS = /^(?:v1$|source\.toolkit\.fluxcd\.io\/)/;

type Index = ReadonlyMap<string, readonly Manifest[]>;

function indexOf(manifests: readonly Manifest[]): Index {
  const index = new Map<string, Manifest[]>();
  for (const manifest of manifests.filter(({ value }) => GROUPS.test(value.apiVersion))) {
    const { value } = manifest;
    const key = `${value.kind}/${value.metadata.namespace ?? ''}/${nameOf(value)}`;
    const namesakes = index.get(key) ?? [];
    namesakes.push(manifest);
    index.set(key, namesakes);
  }
  return index;
}

function sharedFolders(a: Manifest, b: Manifest): number {
  const [ours = [], theirs = []] = [a, b].map((manifest) => sourceOf(manifest).file.split('/'));
  const differing = ours.findIndex((name, depth) => name !== theirs[depth]);
  return differing < 0 ? ours.length : differing;
}

/** The sources, ConfigMaps and Secrets that Renders name: those given with the Renders, else the repository's. */
export class ReferencedObjects {
  readonly #given: Index;
  readonly #tree: FileTree;
  #inRepository: Index | undefined;

  constructor(given: readonly Manifest[], tree: FileTree) {
    this.#given = indexOf(given);
    this.#tree = tree;
  }

  #repository(): Index {
    this.#inRepository ??= indexOf(
      scan(this.#tree, ['.']).claims.flatMap(
        (claim) => (generatorOf(claim) ? undefined : readIfMatching(this.#tree, claim, REFERENCED))?.documents ?? [],
      ),
    );
    return this.#inRepository;
  }

  /** A repository often has a namesake for each cluster; the one whose file is nearest to the Render's is taken. */
  find(kind: string, namespace: string, name: string, render: Manifest): Manifest | undefined {
    // A kustomization may be what sets the namespace.
    const lookUp = (index: Index): readonly Manifest[] | undefined =>
      index.get(`${kind}/${namespace}/${name}`) ?? index.get(`${kind}//${name}`);
    const candidates = lookUp(this.#given) ?? lookUp(this.#repository()) ?? [];
    if (candidates.length < 2) return candidates[0];
    return candidates.toSorted((a, b) => sharedFolders(b, render) - sharedFolders(a, render))[0];
  }
}
