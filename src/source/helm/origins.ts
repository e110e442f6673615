import { type Json, jsonEquals, type Path, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import type { SourceLocation } from '../../report/finding.ts';
import { type Document, type Position, sourceOf } from '../document.ts';
import type { InlineValues } from './options.ts';
import type { ChartScope, WrittenValue } from './scope.ts';
import type { TemplatePart } from './template-lines.ts';
import { layerOf } from './values.ts';

const VALUES_REFERENCE = /\.Values((?:\.\w+)+)/g;
/** Shorter text is too often the same by chance. */
const SHORTEST_DISTINCT = 6;
const MOST_ALIKE = 200;

const isScalar = (value: Json | undefined): boolean => typeof value !== 'object' && value !== undefined;

function couldGive({ value }: WrittenValue, printed: Json | undefined, isInline: boolean): boolean {
  if (!isScalar(printed) || !isScalar(value)) return jsonEquals(value, printed);
  const [whole, part] = [scalarText(printed), scalarText(value)];
  return whole === part || (isInline && typeof printed === 'string' && part !== '' && whole.includes(part));
}

/** The value that the template's own actions name. A field that is absent belongs in a map that is copied whole. */
function namedValue(scope: ChartScope, part: TemplatePart, printed: Json | undefined): WrittenValue | undefined {
  const { actions, below, isLeaf } = part;
  const references = [...actions.matchAll(VALUES_REFERENCE)].map(([, path = '']) => path.slice(1).split('.'));
  const written = references.flatMap((path) => scope.valueAt([...path, ...below]) ?? []);
  const [best] = written.filter((it) => couldGive(it, printed, below.length === 0)).sort((a, b) => a.rank - b.rank);
  const [copied] = references;
  if (best || !copied || !isLeaf || isScalar(printed) || !/\bto(?:Yaml|Json)\b/.test(actions)) return best;
  const map = scope.valueAt(copied);
  return map && { ...map, path: [...map.path, ...below], own: [...map.own, ...below] };
}

/** How many keys the paths share at their ends. `replicaCount` is as good as `replicas`. */
function likeness(own: Path, path: Path): number {
  const stems = (it: Path): string[] =>
    it.flatMap((step) => (typeof step === 'string' ? step.slice(0, 7).toLowerCase() : [])).reverse();
  const [ours, theirs] = [stems(own), stems(path)];
  const differing = ours.findIndex((stem, at) => stem !== theirs[at]);
  return differing < 0 ? ours.length : differing;
}

/** Where helpers stand between a value and its field: the one value with that text that is named most like it. */
function likeliestValue(scope: ChartScope, object: Json, path: Path): WrittenValue | undefined {
  const printed = valueAt(object, ...path);
  const text = scalarText(printed);
  const spellings = path.at(-1) === 'image' ? [text, text.replace(/[:@][^/]*$/, '')] : [text];
  const alike = isScalar(printed) ? spellings.flatMap((it) => scope.scalars().get(it) ?? []) : [];
  const name = (stringAt(object, 'metadata', 'name') ?? '').toLowerCase();
  const scored = (alike.length > MOST_ALIKE ? [] : alike).map((written) => {
    const isOfObject = written.own.some((step) => String(step).length > 2 && name.includes(String(step).toLowerCase()));
    return { written, score: 2 * likeness(written.own, path) + Number(isOfObject) };
  });
  const [first, second] = scored.sort((a, b) => b.score - a.score);
  const isTelling = first && (first.score >= 2 || (typeof printed === 'string' && text.length >= SHORTEST_DISTINCT));
  return isTelling && first.score !== second?.score ? first.written : undefined;
}

/** Says where the fields of one release's objects were written. */
export class ReleaseOrigins {
  readonly top: ChartScope;
  readonly #overrides: InlineValues | undefined;

  constructor(top: ChartScope, overrides: InlineValues | undefined) {
    this.top = top;
    this.#overrides = overrides;
  }

  /** Where to set a value of the release that no file of the user's has yet. */
  override(path: Path): Position | undefined {
    const layer = this.#overrides ? layerOf(this.#overrides) : this.top.layers.find((it) => it.place([])?.source.line);
    const source = layer?.place(path)?.source;
    return source && { source, ...(path.length > 0 && { setting: layer?.name(path) }) };
  }

  /** A line of a chart that the user cannot edit is only related to the line that brings the chart in. */
  inChart(scope: ChartScope, source: SourceLocation): Position {
    if (scope.isEditable) return { source };
    const isDeclared = ({ value }: Document): boolean =>
      (stringAt(value, 'alias') ?? stringAt(value, 'name')) === scope.prefix[0];
    const declared = this.top.isEditable ? this.top.chart.dependencies.find(isDeclared) : undefined;
    const own = declared ? sourceOf(declared) : this.override([])?.source;
    return own ? { source: own, related: source } : { source };
  }

  #position(scope: ChartScope, file: string, object: Json, path: Path): Position {
    const part = scope.template(file).partFor(object, path);
    const isLiteral = part.below.length === 0 && !part.actions.includes('{{');
    const written =
      isLiteral || path.length === 0
        ? undefined
        : (namedValue(scope, part, valueAt(object, ...path)) ?? likeliestValue(scope, object, path));
    if (!written) return this.inChart(scope, part.source);
    const source = written.layer.place(written.path)?.source;
    const setting = written.layer.name(written.path);
    if (source) return { source, related: part.source, setting };
    const override = written.layer.isParameter ? undefined : this.override(scope.releasePath(written.own));
    return override ? { ...override, related: part.source } : { ...this.inChart(scope, part.source), setting };
  }

  /** `printed` is a document of Helm's output, from the template that Helm calls `name`. */
  restore(printed: Document, name: string): Document {
    const [scope, file] = this.top.fileNamed(name);
    const { value } = printed;
    return {
      value,
      locate: (path) => ({ ...this.#position(scope, file, value, path), scalar: printed.locate(path).scalar }),
    };
  }
}
