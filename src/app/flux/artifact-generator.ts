import { posix } from 'node:path';
import type { ArtifactGeneratorSpec, CopyOperation } from '../../api/flux-kustomization.ts';
import { toYaml } from '../../emit/serialise.ts';
import { matchesGlob } from '../../kube/glob.ts';
import { type JsonObject, mergeObjects, objectAt } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { Budget } from '../../source/budget.ts';
import { readDocuments } from '../../source/file.ts';
import { findFiles } from '../../source/find-files.ts';
import { type FileTree, memoryTree } from '../../source/tree.ts';

interface Place {
  readonly tree: FileTree;
  readonly path: string;
}

/** A source of the generator, by its alias. `path` is one that it should hold. */
export type SourceByAlias = (alias: string, path: string) => Promise<FileTree | Problem>;

const CAPTURE = /\{(\w+)\}/g;
const isGlob = (text: string): boolean => /[*?[\]]/.test(text);

function split(address: string): [alias: string, path: string] {
  const slash = address.indexOf('/');
  return [address.slice(1, slash), address.slice(slash + 1)];
}

/** The steps of a pattern before its first wildcard. */
function literalStart(pattern: string): string {
  const steps = pattern.split('/');
  const wild = steps.findIndex((step) => isGlob(step) || step.includes('{'));
  return posix.join('.', ...(wild < 0 ? steps : steps.slice(0, wild)));
}

/** The captures of each folder that a `pathPattern` matches. */
function capturesIn(tree: FileTree, folder: string, [step, ...rest]: readonly string[]): Record<string, string>[] {
  if (tree.entry(folder).type !== 'folder') return [];
  if (step === undefined) return [{}];
  const [, before = '', name, after = ''] = /^([^{]*)\{(\w+)\}(.*)$/.exec(step) ?? [];
  if (name === undefined) return capturesIn(tree, posix.join(folder, step), rest);
  const fitting = tree.list(folder).filter((it) => it.startsWith(before) && it.endsWith(after));
  return fitting.flatMap((it) =>
    capturesIn(tree, posix.join(folder, it), rest).map((deeper) => ({
      ...deeper,
      [name]: it.slice(before.length, it.length - after.length),
    })),
  );
}

/** The copies that make the artifact of this name, if the generator has it. */
export async function copiesFor(
  name: string,
  { artifacts, pathPattern }: ArtifactGeneratorSpec,
  source: SourceByAlias,
): Promise<readonly CopyOperation[] | undefined> {
  if (!pathPattern) return artifacts.find((it) => it.name === name)?.copy;
  const [alias, pattern] = split(pathPattern);
  const tree = await source(alias, literalStart(pattern));
  for (const captures of 'rule' in tree ? [] : capturesIn(tree, '.', pattern.split('/').filter(Boolean))) {
    const fill = (text: string): string => text.replace(CAPTURE, (written, key: string) => captures[key] ?? written);
    const artifact = artifacts.find((it) => fill(it.name).toLowerCase() === name);
    if (artifact) return artifact.copy.map((it) => ({ ...it, from: fill(it.from), to: fill(it.to) }));
  }
  return undefined;
}

/** Each file that one copy takes, and where it goes, as with `cp`. */
function filesOf({ from, to, exclude }: CopyOperation, tree: FileTree, made: ReadonlyMap<string, Place>): string[][] {
  const [pattern, target] = [posix.join('.', split(from)[1]).replace(/\/$/, ''), posix.join('.', split(to)[1])];
  const start = literalStart(pattern);
  const isKept = (file: string): boolean =>
    !exclude.some((glob) =>
      [glob.includes('/') ? file : posix.basename(file), posix.relative(start, file)].some((it) =>
        matchesGlob(glob.replace(/^\*\*\//, '*'), it),
      ),
    );
  if (tree.entry(pattern).type === 'file') {
    const isFolder = to.endsWith('/') || [...made.keys()].some((path) => path.startsWith(`${target}/`));
    return isKept(pattern) ? [[pattern, isFolder ? posix.join(target, posix.basename(pattern)) : target]] : [];
  }
  const isContents = pattern === posix.join(start, '**');
  const base = isGlob(pattern) ? (isContents ? start : '.') : posix.dirname(pattern);
  const budget = new Budget();
  const below = pattern.endsWith('**') ? [] : findFiles(tree, `${pattern}/**`, budget);
  const files = [...findFiles(tree, pattern, budget), ...below].filter(isKept);
  return files.map((file) => [file, posix.join(target, posix.relative(base, file))]);
}

function merged(...places: Place[]): Place {
  const value = places
    .flatMap(({ tree, path }) => readDocuments(tree, path, new Budget()).documents)
    .reduce<JsonObject>((all, it) => mergeObjects(all, objectAt(it.value) ?? {}), {});
  const { tree, path } = places.at(-1) as Place;
  return {
    tree: { ...memoryTree(new Map([[path, Buffer.from(toYaml(value))]])), display: (it) => tree.display(it) },
    path,
  };
}

/** Findings name each file by its place in the repository. */
function treeOf(places: ReadonlyMap<string, Place>, folders: ReadonlyMap<string, Place>): FileTree {
  const shape = memoryTree(new Map([...places.keys()].map((path) => [path, new Uint8Array()])));
  const placeOf = (path: string): Place | undefined => places.get(posix.normalize(path));
  const display = (path: string): string => {
    const place = placeOf(path) ?? folders.get(posix.normalize(path));
    if (place) return place.tree.display(place.path);
    return posix.dirname(path) === path ? path : posix.join(display(posix.dirname(path)), posix.basename(path));
  };
  return {
    display,
    list: shape.list,
    entry(path) {
      const [entry, place] = [shape.entry(path), placeOf(path)];
      const original = place?.tree.entry(place.path);
      return entry.type === 'file' && original?.type === 'file' ? { ...entry, size: original.size } : entry;
    },
    read(path) {
      const place = placeOf(path);
      return place ? place.tree.read(place.path) : new Uint8Array();
    },
  };
}

function unusable({ from, strategy }: CopyOperation): Problem {
  if (strategy === 'Extract') {
    const remedy = 'Commit the files that the archive holds.';
    return {
      rule: 'fleet.not-followed',
      message: 'its artifact is extracted from an archive',
      remedy,
      cause: 'definition',
    };
  }
  const message = `Its ArtifactGenerator copies ${quoteValue(from)}, which matches no file, so it makes no artifact.`;
  return { rule: 'input.invalid', message, remedy: 'Correct that path, or what .sourceignore leaves out.' };
}

/** The files of an ExternalArtifact that source-watcher puts together. */
export async function generateArtifact(
  copies: readonly CopyOperation[],
  source: SourceByAlias,
): Promise<FileTree | Problem> {
  const places = new Map<string, Place>();
  const folders = new Map<string, Place>();
  for (const copy of copies) {
    const [alias, pattern] = split(copy.from);
    const tree = await source(alias, literalStart(pattern));
    if ('rule' in tree) return tree;
    const files = copy.strategy === 'Extract' ? [] : filesOf(copy, tree, places);
    if (files.length === 0) return unusable(copy);
    for (const [path = '', target = ''] of files) {
      const earlier = copy.strategy === 'Merge' ? places.get(target) : undefined;
      places.set(target, earlier ? merged(earlier, { tree, path }) : { tree, path });
      folders.set(posix.dirname(target), { tree, path: posix.dirname(path) });
    }
  }
  return treeOf(places, folders);
}
