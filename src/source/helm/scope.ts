import { posix } from 'node:path';
import { once } from '../../api/kind.ts';
import { type Json, type Path, scalarText, startsWithPath, stringAt, valueAt } from '../../kube/json.ts';
import { decodeText } from '../decode.ts';
import { mapScalars } from '../map-scalars.ts';
import type { FileTree } from '../tree.ts';
import { type Chart, chartName, readChartFile } from './chart.ts';
import { TemplateLines } from './template-lines.ts';
import { layerOf, type ValuesLayer } from './values.ts';

/** A layer, and where in it one chart's `.Values` are. */
interface ScopedLayer {
  readonly layer: ValuesLayer;
  readonly prefix: Path;
}

/** A value that a chart sees, in the layer that has the last word on it. */
export interface WrittenValue {
  readonly layer: ValuesLayer;
  /** In the layer. */
  readonly path: Path;
  /** As the chart's templates know it. */
  readonly own: Path;
  readonly value: Json;
  /** 0 for the layer that wins over all. */
  readonly rank: number;
}

/** A chart of a release, under the alias by which its parent knows it. */
export class ChartScope {
  readonly chart: Chart;
  /** Where its values are among the release's. */
  readonly prefix: Path;
  /** Its files are in the app's repository. */
  readonly isEditable: boolean;
  readonly parent: ChartScope | undefined;
  readonly #ownTree: FileTree | undefined;
  readonly #layers: () => readonly ScopedLayer[];
  readonly #children = new Map<string, ChartScope>();
  readonly #templates = new Map<string, TemplateLines>();

  constructor(chart: Chart, above: readonly ValuesLayer[] | [ChartScope, string], ownTree: FileTree | undefined) {
    const [parent, alias] = above[0] instanceof ChartScope ? [above[0], String(above[1])] : [undefined, ''];
    this.chart = chart;
    this.parent = parent;
    this.prefix = parent ? [...parent.prefix, alias] : [];
    this.#ownTree = ownTree;
    this.isEditable = chart.tree === ownTree;
    this.#layers = once(() => {
      const inherited = parent
        ? parent.#layers().map(({ layer, prefix }) => ({ layer, prefix: [...prefix, alias] }))
        : (above as readonly ValuesLayer[]).map((layer) => ({ layer, prefix: [] })).reverse();
      const defaults = readChartFile(chart, 'values.yaml').documents.toReversed();
      return [
        ...inherited,
        ...defaults.map((document) => ({ layer: layerOf({ document }, this.isEditable), prefix: [] })),
      ];
    });
  }

  get layers(): readonly ValuesLayer[] {
    return this.#layers().map(({ layer }) => layer);
  }

  child(alias: string): ChartScope | undefined {
    const declared = this.chart.dependencies.find(({ value }) => stringAt(value, 'alias') === alias);
    const chart = this.chart.subcharts.find((it) => chartName(it) === (stringAt(declared?.value, 'name') ?? alias));
    if (chart && !this.#children.has(alias))
      this.#children.set(alias, new ChartScope(chart, [this, alias], this.#ownTree));
    return this.#children.get(alias);
  }

  /** The chart and file that Helm means by `shop/charts/web/templates/service.yaml`. */
  fileNamed(name: string): [ChartScope, string] {
    const [, folder, alias = '', ...rest] = name.split('/');
    const child = folder === 'charts' ? this.child(alias) : undefined;
    return child ? child.fileNamed([alias, ...rest].join('/')) : [this, name.slice(name.indexOf('/') + 1)];
  }

  display(file: string): string {
    return this.chart.tree.display(posix.join(this.chart.path, file));
  }

  text(file: string): string {
    const text = decodeText(this.chart.files.get(file) ?? new Uint8Array(), file);
    return typeof text === 'string' ? text : '';
  }

  template(file: string): TemplateLines {
    const lines = this.#templates.get(file) ?? new TemplateLines(this.text(file), this.display(file));
    this.#templates.set(file, lines);
    return lines;
  }

  /** The path among the release's values. */
  releasePath(own: Path): Path {
    return own[0] === 'global' ? own : [...this.prefix, ...own];
  }

  valueAt(own: Path): WrittenValue | undefined {
    for (const [rank, { layer, prefix }] of this.#layers().entries()) {
      for (const path of own[0] === 'global' ? [own, [...prefix, ...own]] : [[...prefix, ...own]]) {
        const value = valueAt(layer.value, ...path);
        if (value !== undefined) return { layer, path, own, value, rank };
      }
    }
    return undefined;
  }

  /** The scalars that are in force, by their text. */
  readonly scalars = once((): ReadonlyMap<string, readonly WrittenValue[]> => {
    const byText = new Map<string, WrittenValue[]>();
    for (const { layer, prefix } of this.#layers()) {
      mapScalars(layer.value, (scalar, path) => {
        const written = startsWithPath(path, prefix) ? this.valueAt(path.slice(prefix.length)) : undefined;
        const alike = byText.get(scalarText(scalar)) ?? [];
        if (written?.layer === layer) alike.push(written);
        byText.set(scalarText(scalar), alike);
        return null;
      });
    }
    return byText;
  });
}
