import { posix } from 'node:path';
import { isObject, listAt, stringAt } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { Budget, LimitExceeded } from '../budget.ts';
import { decodeText } from '../decode.ts';
import { type Document, type Reading, sourceOf, subDocument, textAt } from '../document.ts';
import { readBytes, readText, unreadableFinding } from '../file.ts';
import { Submodules } from '../submodule.ts';
import type { BuildContext } from '../tool.ts';
import type { FileTree } from '../tree.ts';
import { parseYaml } from '../yaml/parse.ts';
import { unpackChart } from './archive.ts';
import { findDependency } from './dependencies.ts';
import { helmIgnore, type Ignores } from './helmignore.ts';

export interface ChartPlace {
  readonly tree: FileTree;
  /** A folder or a `.tgz`. */
  readonly path: string;
}

/** A chart with all that Helm will read of it. */
export interface Chart extends ChartPlace {
  /** `Chart.yaml`. */
  readonly metadata: Document;
  /** By path in its folder, apart from `charts/`. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly dependencies: readonly Document[];
  readonly subcharts: readonly Chart[];
}

const DEEPEST_CHART = 20;
const DEEPEST_FOLDER = 100;
/** About what copying a file costs, so that links cannot multiply a small chart without end. */
const STEPS_PER_FILE = 400;

export const chartName = ({ metadata }: Chart): string => stringAt(metadata.value, 'name') ?? '';

/** One of a chart's YAML files, as Helm reads it. */
export function readChartFile(chart: Pick<Chart, 'tree' | 'path' | 'files'>, name: string): Reading {
  const content = chart.files.get(name);
  const file = chart.tree.display(posix.join(chart.path, name));
  const text = content ? decodeText(content, file) : '';
  if (typeof text !== 'string') return { documents: [], findings: [text] };
  return parseYaml(text, { file, budget: new Budget(), lastKeyWins: true });
}

export class ChartLoader {
  readonly findings: Finding[] = [];
  readonly #context: BuildContext;

  constructor(context: BuildContext) {
    this.#context = context;
  }

  /** `resolves` is for the charts whose missing dependencies `helm dependency build` or source-controller would add. */
  async load({ tree, path }: ChartPlace, resolves: boolean, depth = 0, ignores?: Ignores): Promise<Chart | undefined> {
    if (depth > DEEPEST_CHART)
      throw new LimitExceeded(`Charts are nested more than ${DEEPEST_CHART} deep, or in a loop.`);
    if (tree.entry(path).type === 'file') {
      const unpacked = await unpackChart(tree, path, this.#context.budget);
      if (!('rule' in unpacked)) return this.load({ tree: unpacked, path: '.' }, resolves, depth + 1, () => false);
      this.findings.push(unpacked);
      return undefined;
    }
    const skips = ignores ?? this.#helmIgnore({ tree, path });
    const files = new Map<string, Uint8Array>();
    const vendored: string[] = [];
    this.#collect({ tree, path }, '.', { files, vendored, skips });
    const [metadata] = this.#parse({ tree, path, files }, 'Chart.yaml');
    if (!metadata || !isObject(metadata.value)) return this.#notAChart(tree.display(path));

    const subcharts: Chart[] = [];
    for (const name of vendored) {
      const below: Ignores = (it, isFolder) => skips(posix.join(name, it), isFolder);
      const subchart = await this.load({ tree, path: posix.join(path, name) }, false, depth + 1, below);
      if (subchart) subcharts.push(subchart);
    }
    const [listing = metadata] = this.#parse({ tree, path, files }, 'requirements.yaml');
    const dependencies = listAt(listing.value, 'dependencies').map((_, at) =>
      subDocument(listing, ['dependencies', at]),
    );
    const chart = { tree, path, metadata, files, dependencies, subcharts };
    return resolves ? { ...chart, subcharts: [...subcharts, ...(await this.#missingOf(chart, depth))] } : chart;
  }

  #notAChart(file: string): undefined {
    if (this.findings.some(({ source }) => source?.file.startsWith(file))) return undefined;
    const remedy = 'Give it a Chart.yaml with apiVersion, name and version, or correct the path that leads here.';
    this.findings.push({ rule: 'input.invalid', message: `${file} is not a chart.`, remedy, source: { file } });
    return undefined;
  }

  #parse(chart: Pick<Chart, 'tree' | 'path' | 'files'>, name: string): readonly Document[] {
    const { documents, findings } = readChartFile(chart, name);
    this.findings.push(...findings);
    return documents;
  }

  #helmIgnore({ tree, path }: ChartPlace): Ignores {
    const file = posix.join(path, '.helmignore');
    const text = tree.entry(file).type === 'missing' ? '' : readText(tree, file, this.#context.budget);
    if (typeof text !== 'string') this.findings.push(text);
    return helmIgnore(typeof text === 'string' ? text : '');
  }

  #collect(chart: ChartPlace, folder: string, into: Collection): void {
    const { tree } = chart;
    const names = this.#list(tree, posix.join(chart.path, folder));
    if (folder.split('/').length > DEEPEST_FOLDER)
      throw new LimitExceeded("The chart's folders are nested too deeply.");
    // The ignore file has done its work, and Helm would apply it again to what is added here.
    for (const name of names.filter((it) => it !== '.git' && it !== '.helmignore')) {
      const inChart = posix.join(folder, name);
      const path = posix.join(chart.path, inChart);
      const isFolder = tree.entry(path).type === 'folder';
      this.#context.budget.spend('steps', STEPS_PER_FILE);
      if (into.skips(inChart, isFolder)) continue;
      if (folder === 'charts') into.vendored.push(...(/^[._]|\.prov$/.test(name) ? [] : [inChart]));
      else if (isFolder) this.#collect(chart, inChart, into);
      else this.#addFile(readBytes(tree, path, this.#context.budget), inChart, into);
    }
  }

  #addFile(content: Uint8Array | Finding, name: string, { files }: Collection): void {
    if ('rule' in content) this.findings.push({ ...content, remedy: content.remedy.replace('presync', 'helm') });
    else files.set(name, content);
  }

  #list(tree: FileTree, path: string): string[] {
    const entry = tree.entry(path);
    if (entry.type !== 'folder') {
      this.findings.push(unreadableFinding(tree.display(path), entry));
      return [];
    }
    const names = tree.list(path);
    const submodules = new Submodules(tree, this.#context.budget);
    if (names.length === 0) submodules.checkEmptyFolder(entry.real);
    this.findings.push(...submodules.findings);
    return names;
  }

  async #missingOf(chart: Chart, depth: number): Promise<Chart[]> {
    const present = new Set(chart.subcharts.map(chartName));
    const [lock] = ['Chart.lock', 'requirements.lock'].flatMap((name) => this.#parse(chart, name));
    const loaded = new Set<string>();
    const added: Chart[] = [];
    for (const dependency of chart.dependencies) {
      const field = (name: string): string => textAt(dependency, [name]);
      const key = JSON.stringify([field('name'), field('version')]);
      if (present.has(field('name')) || loaded.has(key)) continue;
      loaded.add(key);
      const source = sourceOf(dependency);
      const found = await findDependency(dependency, { ...chart, lock }, this.#context.remotes);
      const problem = 'rule' in found ? found : found.unpinned;
      if (problem) this.findings.push({ ...problem, source });
      // Helm packages a local dependency as it is, without resolving its own.
      const subchart = 'rule' in found ? undefined : await this.load(found, false, depth + 1);
      if (subchart) added.push(subchart);
    }
    return added;
  }
}

interface Collection {
  readonly files: Map<string, Uint8Array>;
  /** The entries of `charts/`. */
  readonly vendored: string[];
  readonly skips: Ignores;
}
