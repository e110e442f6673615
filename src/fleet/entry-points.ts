import { posix } from 'node:path';
import { rootsOfInstances } from '../app/flux/instance.ts';
import { listAt, stringAt } from '../kube/json.ts';
import type { Finding } from '../report/finding.ts';
import { Budget } from '../source/budget.ts';
import { SKIP_MARKER } from '../source/directory/files.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { readDocuments, readText } from '../source/file.ts';
import { DIRECTORY, KUSTOMIZE } from '../source/tools.ts';
import type { FileTree } from '../source/tree.ts';
import type { Claim } from '../source/walk.ts';
import { DEFINITION } from './definitions.ts';
import { definitionsAmong } from './follow.ts';
import { generatorOf, readIfMatching, scan } from './scan.ts';

/** A file of definitions, or a kustomization, chart or jsonnet file that makes some, which nothing else lists. */
export interface EntryPoint {
  readonly path: string;
  /** The file itself, or the one that marks the folder. */
  readonly file: string;
  readonly type: 'file' | 'kustomization' | 'template';
  /** What it holds before any tool has run. */
  readonly written: Reading<Manifest>;
  /** The user has named it. */
  readonly isNamed?: boolean;
  /** It lies in the folder of a kustomization, and none lists it. */
  readonly isUnlisted?: boolean;
  /** It tells Argo CD to pass over it. */
  readonly isMarked?: boolean;
}

/** Which files and folders the repository's kustomizations list. */
class Kustomizations {
  /** As a resource, a component or a patch. */
  readonly listed = new Set<string>();
  readonly #tree: FileTree;
  readonly #read: (file: string) => Reading<Manifest> | undefined;
  readonly #reached = new Map<string, readonly string[]>();

  constructor(tree: FileTree, read: (file: string) => Reading<Manifest> | undefined) {
    this.#tree = tree;
    this.#read = read;
  }

  /** The files of definitions that a folder's kustomization takes in. A component is of no use on its own. */
  reach(folder: string): readonly string[] {
    const known = this.#reached.get(folder);
    if (known) return known;
    this.#reached.set(folder, []);
    const marker = KUSTOMIZE.markers?.map((name) => posix.join(folder, name)).find((it) => this.#isFile(it));
    const value =
      marker === undefined ? undefined : readDocuments(this.#tree, marker, new Budget()).documents[0]?.value;
    const pathsIn = (...fields: string[]): string[] =>
      fields
        .flatMap((field) => listAt(value, field))
        .flatMap((entry) => stringAt(entry) ?? stringAt(entry, 'path') ?? [])
        .map((path) => posix.join(folder, path).replace(/\/$/, ''));
    const resources = pathsIn('resources', 'bases', 'components');
    for (const path of [...resources, ...pathsIn('patches', 'patchesStrategicMerge')]) this.listed.add(path);
    if (stringAt(value, 'kind') === 'Component') this.listed.add(folder);
    const files = resources.flatMap((path) => {
      if (!this.#isFile(path)) return this.#tree.entry(path).type === 'folder' ? this.reach(path) : [];
      return this.#read(path) ? [path] : [];
    });
    this.#reached.set(folder, [...new Set(files)]);
    return this.reach(folder);
  }

  #isFile(path: string): boolean {
    return this.#tree.entry(path).type === 'file';
  }
}

function outermostTemplate(claim: Claim): Claim {
  return claim.within && generatorOf(claim.within) ? outermostTemplate(claim.within) : claim;
}

const NOTHING: Reading<Manifest> = { documents: [], findings: [] };

/** Where the search for every app under `paths` can start. */
export function findEntryPoints(
  tree: FileTree,
  paths: readonly string[],
): { entries: EntryPoint[]; findings: readonly Finding[] } {
  const { claims, findings } = scan(tree, paths);
  const readings = new Map<string, Reading<Manifest> | undefined>();
  const read = (file: string): Reading<Manifest> | undefined => {
    if (!readings.has(file)) {
      const reading = readIfMatching(tree, { tool: DIRECTORY, path: file, file }, DEFINITION);
      const documents = [
        ...definitionsAmong(reading?.documents ?? []),
        ...rootsOfInstances(reading?.documents ?? [], tree),
      ];
      readings.set(
        file,
        reading && documents.length + reading.findings.length > 0 ? { ...reading, documents } : undefined,
      );
    }
    return readings.get(file);
  };
  const named = new Set(paths.map((path) => posix.join(path, '.').replace(/\/$/, '')));
  const plain = claims.filter((claim) => !generatorOf(claim));
  const kustomizations = new Kustomizations(tree, read);
  const folders = plain
    .filter(({ tool }) => tool === KUSTOMIZE)
    .map((it) => ({ ...it, reached: kustomizations.reach(it.path) }));
  const isFree = ({ path }: Claim): boolean => named.has(path) || !kustomizations.listed.has(path);

  const templates = claims
    .filter((it) => generatorOf(it) && readIfMatching(tree, it, DEFINITION))
    .map(outermostTemplate);
  const entries = [
    ...plain
      .filter((it) => it.tool === DIRECTORY && isFree(it))
      .flatMap(({ path, file, within }): EntryPoint[] => {
        const written = read(file);
        if (!written) return [];
        const text = readText(tree, file, new Budget());
        const isMarked = typeof text === 'string' && text.includes(SKIP_MARKER);
        return [{ path, file, type: 'file', written, isNamed: named.has(path), isUnlisted: Boolean(within), isMarked }];
      }),
    ...folders
      .filter((it) => isFree(it) && it.reached.length > 0)
      .map(({ path, file, reached }): EntryPoint => {
        const all = reached.map((it) => read(it) ?? NOTHING);
        const written = { documents: all.flatMap((it) => it.documents), findings: all.flatMap((it) => it.findings) };
        return { path, file, type: 'kustomization', written, isNamed: named.has(path) };
      }),
    ...[...new Set([...templates, ...claims.filter((it) => it.tool.templated && named.has(it.path))])].map(
      ({ path, file }): EntryPoint => ({ path, file, type: 'template', written: NOTHING, isNamed: named.has(path) }),
    ),
  ];
  return { entries, findings };
}
