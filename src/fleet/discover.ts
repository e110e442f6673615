import { posix } from 'node:path';
import { rootsOfInstances } from '../app/flux/instance.ts';
import { pathInSource } from '../app/flux/kustomization.ts';
import type { AppInput } from '../app/input.ts';
import { jsonEquals, listAt, stringAt, valueAt } from '../kube/json.ts';
import { nameOf } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { append } from '../rules/collections.ts';
import { mapConcurrently } from '../source/concurrency.ts';
import { matcherOf } from '../source/directory/argocd.ts';
import { type Manifest, type Reading, sourceOf } from '../source/document.ts';
import { clusterFolderOf, clusterOfRoot, folderLabelOf, isWithin } from './clusters.ts';
import type { Definition, FollowContext } from './definition.ts';
import { type Builder, Descent, hasFailed, identityIn, lineageOf } from './descent.ts';
import type { EntryPoint } from './entry-points.ts';
import { definitionsAmong } from './follow.ts';
import { type Omission, omissionOf } from './member.ts';

// No file says which definitions are applied by hand. So the search starts from those that no other seems to apply, and
// starts over if it finds that an app makes one of them after all.

/** A definition that may be a root, or an entry point that is yet to be built. */
interface Candidate {
  readonly entry: EntryPoint;
  readonly manifest?: Manifest;
}

/** What earlier passes have found out. */
interface Lessons {
  /** The candidates that some app makes, by `keyOf`. */
  readonly superseded: Set<string>;
  /** Roots as their own apps make them. */
  readonly remade: Map<string, Manifest>;
  /** The labels of folders whose definitions have namesakes in another, and so are for a cluster of their own. */
  readonly separate: Set<string>;
}

const MOST_PASSES = 6;

const fileOf = (manifest: Manifest): string => sourceOf(manifest).file;
const keyOf = ({ entry, manifest }: Candidate): string =>
  `${entry.file} ${manifest ? `${fileOf(manifest)} ${manifest.value.kind} ${nameOf(manifest.value)}` : ''}`;

/** The folders that a definition seems to apply. The root is left out, as that is mostly another repository's. */
function foldersOf({ value: { spec } }: Manifest): string[] {
  const specs = [spec, valueAt(spec, 'template', 'spec')];
  const sources = specs.flatMap((it) => [it, valueAt(it, 'source'), ...listAt(it, 'sources')]);
  const generated = listAt(spec, 'generators').flatMap((it) => listAt(it, 'git', 'directories'));
  const paths = [...sources, ...generated].flatMap((it) => stringAt(it, 'path') ?? []);
  return paths.map((path) => pathInSource(path.replace(/[^/]*[{*].*/s, ''))).filter((path) => path !== '.');
}

/** Those that lie in no folder that another seems to apply. Templates come last, as an app may have their values. */
function outermost(all: readonly Candidate[]): readonly Candidate[] {
  const plain = all.filter(({ entry, manifest }) => manifest || entry.type !== 'template' || entry.isNamed);
  const appliers = new Map<string, Set<Candidate>>();
  for (const candidate of plain) {
    const manifests = candidate.manifest ? [candidate.manifest] : candidate.entry.written.documents;
    for (const folder of manifests.flatMap(foldersOf))
      appliers.set(folder, (appliers.get(folder) ?? new Set()).add(candidate));
  }
  const isApplied = (candidate: Candidate, path: string): boolean => {
    const by = appliers.get(path);
    if (by && !by.has(candidate)) return true;
    return posix.dirname(path) !== path && isApplied(candidate, posix.dirname(path));
  };
  const free = plain.filter((it) => !isApplied(it, it.entry.path));
  if (free.length > 0) return free;
  const appliesOthers = new Set([...appliers.values()].flatMap((set) => [...set]));
  const first = plain.find((it) => appliesOthers.has(it));
  return first ? [first] : all;
}

function unlisted({ entry }: Candidate): Finding {
  return {
    rule: 'input.skipped',
    message: `${entry.isUnlisted ? 'No kustomization lists this file' : 'The app of its folder leaves this file out'}, so its apps are taken to be switched off.`,
    remedy: 'If it is applied by hand, name it after --fleet.',
    source: { file: entry.file },
  };
}

function unbuilt({ path, file }: EntryPoint, { findings: [first] }: Reading): Finding {
  return {
    rule: 'fleet.not-followed',
    message: `${path} seems to define apps, but no app builds it, and it does not build on its own. ${first?.message}`,
    remedy: 'Pass its output with --apps, or name it in .presyncignore.',
    source: { file },
    related: first?.source,
    cause: 'definition',
  };
}

class Pass {
  readonly #descent: Descent;
  readonly #findings: Finding[] = [];
  readonly #roots = new Map<Definition, Candidate>();
  readonly #context: FollowContext;
  readonly #search: Search;
  readonly #lessons: Lessons;

  constructor(search: Search, lessons: Lessons) {
    this.#context = search.newContext();
    this.#search = search;
    this.#lessons = lessons;
    this.#descent = new Descent(this.#context, search);
  }

  get entries(): Omission[] {
    const { own } = this.#context.repositories;
    return [...this.#findings.map((finding) => omissionOf(own, finding)), ...this.#descent.entries];
  }

  /** By the file that they were written in, the definitions that apps have made, each with the folders of its app. */
  #made(): Map<string, { definition: Definition; folders: readonly string[] }[]> {
    const made = new Map<string, { definition: Definition; folders: readonly string[] }[]>();
    for (const { folders, made: definitions } of this.#descent.built) {
      for (const definition of definitions) {
        const { source, related } = definition.manifest.locate([]);
        for (const { file } of related ? [source, related] : [source]) append(made, file, { definition, folders });
      }
    }
    return made;
  }

  /** A test for the definitions that apps have made of a candidate. An overlay's base may serve other overlays too. */
  #makers(): (candidate: Candidate) => Definition[] {
    const made = this.#made();
    return ({ entry, manifest }) => {
      const written = manifest ? [manifest] : entry.written.documents;
      const files =
        entry.type === 'template' ? [...made.keys()].filter((it) => isWithin(it, entry.path)) : written.map(fileOf);
      return [...new Set(files)]
        .flatMap((file) => made.get(file) ?? [])
        .filter(({ folders }) => entry.type !== 'kustomization' || folders.some((it) => isWithin(entry.path, it)))
        .map(({ definition }) => definition);
    };
  }

  async #open({ entry }: Candidate): Promise<Candidate[]> {
    const name = posix
      .basename(entry.path)
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^-|-$/g, '');
    const built = await this.#search.readEntry(entry, name || 'apps');
    if (!hasFailed(built)) {
      const roots = rootsOfInstances(built.documents, this.#context.repositories.own);
      return [...definitionsAmong(built.documents), ...roots].map((manifest) => ({ entry, manifest }));
    }
    if (entry.isNamed) this.#findings.push(...built.findings);
    else if (entry.type === 'template') this.#findings.push(unbuilt(entry, built));
    else this.#findings.push(...entry.written.findings);
    return entry.written.documents.map((manifest) => ({ entry, manifest }));
  }

  #rootOf(candidate: Candidate, written: Manifest): Definition {
    const manifest = this.#lessons.remade.get(keyOf(candidate)) ?? written;
    const root = { manifest, cluster: clusterOfRoot(manifest, candidate.entry.file, this.#lessons.separate) };
    this.#roots.set(root, candidate);
    return root;
  }

  /** Drops what the apps so far have made, or have passed over. */
  #remaining(candidates: readonly Candidate[]): Candidate[] {
    const makersOf = this.#makers();
    const folders = [...new Set(this.#descent.built.flatMap((it) => it.folders))];
    const open = candidates.filter((it) => makersOf(it).length === 0 && !this.#lessons.superseded.has(keyOf(it)));
    const excludes = this.#descent.built
      .flatMap((it) => (it.failed ? [] : it.excludes))
      .map(([folder, pattern]) => ({ folder, matches: matcherOf(pattern, false) }));
    const isOff = ({ entry: { path, type, isNamed, isUnlisted, isMarked } }: Candidate): boolean => {
      if (isNamed || type !== 'file') return false;
      if ((isUnlisted || isMarked) && folders.some((it) => isWithin(path, it))) return true;
      return excludes.some(({ folder, matches }) => isWithin(path, folder) && matches(posix.relative(folder, path)));
    };
    this.#findings.push(...open.filter(isOff).map(unlisted));
    const built = new Set(this.#descent.built.flatMap((it) => (it.failed ? [] : it.folders)));
    return open.filter((it) => !isOff(it) && !built.has(it.entry.path));
  }

  async run(entries: readonly EntryPoint[]): Promise<void> {
    const candidatesOf = (entry: EntryPoint): Candidate[] =>
      entry.type === 'file' ? entry.written.documents.map((manifest) => ({ entry, manifest })) : [{ entry }];
    let waiting = this.#remaining(entries.flatMap(candidatesOf));
    while (waiting.length > 0) {
      const next = outermost(waiting);
      const closed = new Set(next.filter(({ manifest }) => !manifest));
      const opened = await mapConcurrently([...closed], (it) => this.#open(it));
      // What was just opened may apply some of the rest.
      const started = closed.size > 0 ? closed : new Set(next);
      if (closed.size === 0)
        await this.#descent.descend(next.flatMap((it) => (it.manifest ? this.#rootOf(it, it.manifest) : [])));
      waiting = this.#remaining([...waiting.filter((it) => !started.has(it)), ...opened.flat()]);
    }
    const files = entries.filter(({ type }) => type === 'file');
    const folders = this.#descent.built.flatMap((it) => it.folders);
    const isPassedOver = ({ path }: EntryPoint): boolean => folders.some((folder) => isWithin(path, folder));
    this.#findings.push(
      ...files.flatMap((it) => (it.written.findings.length > 0 && !isPassedOver(it) ? it.written.findings : [])),
    );
  }

  /** Whether another pass would go otherwise. */
  learn(): boolean {
    const { superseded, remade, separate } = this.#lessons;
    const before = superseded.size + remade.size + separate.size;
    const makersOf = this.#makers();
    const isLive = (root: Definition | undefined): boolean => {
      const candidate = root && this.#roots.get(root);
      return candidate !== undefined && !superseded.has(keyOf(candidate));
    };
    for (const [root, candidate] of this.#roots) {
      const alike = makersOf(candidate).filter(({ manifest }) => manifest.value.kind === root.manifest.value.kind);
      const isSame = ({ manifest }: Definition): boolean =>
        nameOf(manifest.value) === nameOf(root.manifest.value) ||
        sourceOf(manifest).line === sourceOf(root.manifest).line;
      const made = alike.filter(isSame);
      const own = made.find((it) => lineageOf(it).includes(root));
      if (made.some((it) => !lineageOf(it).includes(root) && isLive(lineageOf(it).at(-1))))
        superseded.add(keyOf(candidate));
      else if (own && !remade.has(keyOf(candidate)) && !isAlike(own, root)) remade.set(keyOf(candidate), own.manifest);
    }
    if (superseded.size + remade.size + separate.size === before) this.#separateNamesakes();
    return superseded.size + remade.size + separate.size > before;
  }

  /** The folder with the most apps stays in the shared cluster, so that a stray copy does not split a fleet's quotas. */
  #separateNamesakes(): void {
    const labelOf = (definition: Definition): string =>
      folderLabelOf(this.#roots.get(lineageOf(definition).at(-1) ?? definition)?.entry.file ?? '');
    const groups = [...this.#descent.taken.values()].map((namesakes) => [...new Set(namesakes.map(labelOf))]);
    const sizes = new Map<string, number>();
    for (const label of groups.flat()) sizes.set(label, (sizes.get(label) ?? 0) + 1);
    const sizeOf = (label = ''): number => sizes.get(label) ?? 0;
    for (const labels of groups.filter(({ length }) => length > 1)) {
      const [first = '', ...rest] = labels.toSorted((a, b) => sizeOf(b) - sizeOf(a));
      const stays = sizeOf(first) > sizeOf(rest[0]) && !clusterFolderOf(`${first}/`);
      for (const label of stays ? rest : labels) this.#lessons.separate.add(label);
    }
  }
}

function isAlike(a: Definition, b: Definition): boolean {
  return identityIn(a) === identityIn(b) && jsonEquals(a.manifest.value.spec, b.manifest.value.spec);
}

export interface Search extends Builder {
  /** One for each pass, since it collects what the apps make. */
  readonly newContext: () => FollowContext;
  readonly readEntry: (entry: EntryPoint, name: AppInput['name']) => Promise<Reading<Manifest>>;
}

/** Every app that these entry points deploy, and what stood in the way. */
export async function discover(entries: readonly EntryPoint[], search: Search): Promise<Omission[]> {
  const lessons: Lessons = { superseded: new Set(), remade: new Map(), separate: new Set() };
  for (let count = 1; ; count++) {
    const pass = new Pass(search, lessons);
    await pass.run(entries);
    if (count === MOST_PASSES || !pass.learn()) return pass.entries;
  }
}
