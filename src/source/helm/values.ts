import { posix } from 'node:path';
import { formatPath, isObject, type Json, type Path, withValueAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import type { Finding, Problem, SourceLocation } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import type { Document, Position } from '../document.ts';
import { readText, unreadableFinding } from '../file.ts';
import { findFiles } from '../find-files.ts';
import { toJson } from '../kustomize/inputs.ts';
import type { BuildContext } from '../tool.ts';
import { parseYaml } from '../yaml/parse.ts';
import type { ChartPlace } from './chart.ts';
import type { HelmParameter, InlineValues, ValuesFile } from './options.ts';

/** One source of values. */
export interface ValuesLayer {
  readonly value: Json;
  /** Where a value is written, if the user can edit it there. */
  place(path: Path): Position | undefined;
  /** What a remedy calls it. */
  name(path: Path): string;
  /** No other layer can override it. */
  readonly isParameter?: true;
}

/** A file to give to Helm. */
export interface ValuesText {
  readonly text: string;
  readonly layers: readonly ValuesLayer[];
  /** Only shown if Helm refuses the file too. */
  readonly faults: readonly Finding[];
}

export function layerOf({ document, field }: InlineValues, isEditable = true): ValuesLayer {
  return {
    value: document.value,
    place: (path) => (isEditable ? document.locate(path) : undefined),
    name: (path) => (field ? `${field}.${formatPath(path)}` : `the chart value ${formatPath(path)}`),
  };
}

/** The path that `--set` makes of `a.b[0].c\.d`. */
export function pathOfParameter(name: string): Path {
  return [...name.matchAll(/\[(\d{1,4})\]|((?:\\.|[^.[\\])+)/g)].map(([, index, key = '']) =>
    index === undefined ? key.replace(/\\(.)/g, '$1') : Number(index),
  );
}

/** Unlike `withValueAt`, this lengthens lists, as `--set` does. */
export function withParameter(values: Json | undefined, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return value;
  if (typeof step === 'string') {
    const current = isObject(values) && Object.hasOwn(values, step) ? values[step] : undefined;
    return withValueAt(values, [step], withParameter(current, rest, value));
  }
  const items: readonly Json[] = Array.isArray(values) ? values : [];
  const longer = Array.from({ length: Math.max(items.length, step + 1) }, (_, index) => items[index] ?? null);
  return longer.with(step, withParameter(longer[step], rest, value));
}

export function layerOfParameter({ name, value, written }: HelmParameter): ValuesLayer {
  return {
    value: withParameter({}, pathOfParameter(name).slice(0, 100), typeof value === 'string' ? value : null),
    place: () => written && { source: written },
    isParameter: true,
    name: () => `the Helm parameter ${name}`,
  };
}

/** Reads the files that a definition names, from the folder of its chart. */
export class ValuesReader {
  readonly findings: Finding[] = [];
  readonly #chart: ChartPlace;
  readonly #context: BuildContext;

  constructor(chart: ChartPlace, context: BuildContext) {
    this.#chart = chart;
    this.#context = context;
  }

  #report(problem: Problem, named: SourceLocation | undefined): [] {
    const { tree, path } = this.#chart;
    this.findings.push({ ...problem, source: named ?? { file: tree.display(posix.join(path, 'Chart.yaml')) } });
    return [];
  }

  async #download(url: string, named: SourceLocation | undefined): Promise<ChartPlace[]> {
    if (!/^https?:/i.test(url)) {
      const message = `A values file at ${url.split(':')[0]}:// needs a Helm plugin, which presync does not run.`;
      const remedy = 'Keep secret values in an encrypted Secret, or pipe what Helm prints into "plugin check -".';
      return this.#report({ rule: 'input.unsupported', message, remedy }, named);
    }
    const remote = await this.#context.remotes.get({ type: 'file', url });
    if ('rule' in remote) return this.#report(remote, named);
    if (remote.unpinned) this.#report(remote.unpinned, named);
    return [remote];
  }

  async #find({ file, tree: other, optional, named }: ValuesFile): Promise<ChartPlace[]> {
    if (/^[a-z][\w+.-]*:\/\//i.test(file)) return this.#download(file, named);
    const tree = other ?? this.#chart.tree;
    const path = posix.join(other || file.startsWith('/') ? '.' : this.#chart.path, file.replace(/^\/+/, ''));
    const entry = tree.entry(path);
    const found = entry.type === 'missing' && /[*?[]/.test(file) ? findFiles(tree, path, this.#context.budget) : [];
    if (found.length > 0 || (optional && entry.type === 'missing')) return found.map((it) => ({ tree, path: it }));
    if (entry.type === 'file') return [{ tree, path }];
    const problem = unreadableFinding(tree.display(path), entry);
    const remedy = `Correct the path ${quoteValue(file)}, or commit the file.`;
    return this.#report(problem.rule === 'input.invalid' ? { ...problem, remedy } : problem, named);
  }

  #text({ tree, path }: ChartPlace): string[] {
    const text = readText(tree, path, this.#context.budget);
    if (typeof text === 'string') return [text];
    this.findings.push(text);
    return [];
  }

  async contentOf(file: ValuesFile): Promise<string> {
    return (await this.#find(file)).flatMap((place) => this.#text(place)).join('');
  }

  #parsed(text: string, { tree, path }: ChartPlace, isEditable: boolean): ValuesText {
    const file = tree.display(path);
    const { documents, findings } = parseYaml(text, { file, budget: this.#context.budget, lastKeyWins: true });
    this.findings.push(...findings.filter(({ rule }) => rule === 'input.limit'), ...documents.flatMap(encrypted));
    return { text, faults: findings, layers: documents.map((document) => layerOf({ document }, isEditable)) };
  }

  /** As in Argo CD, a file is read once, and one that is named itself keeps its own place among those of a glob. */
  async read(sources: readonly (ValuesFile | InlineValues)[]): Promise<ValuesText[]> {
    const found = await Promise.all(sources.map((it) => ('file' in it ? this.#find(it) : [])));
    const nameOf = ({ tree, path }: ChartPlace): string => tree.display(path);
    const isGlob = (it?: ValuesFile | InlineValues): boolean => Boolean(it && 'file' in it && /[*?[]/.test(it.file));
    const named = new Set(found.flatMap((places, at) => (isGlob(sources[at]) ? [] : places.map(nameOf))));
    const seen = new Set<string>();
    return sources.flatMap((source, at): ValuesText[] => {
      if ('document' in source) return [{ text: toJson(source.document.value), layers: [layerOf(source)], faults: [] }];
      return (found[at] ?? []).flatMap((place) => {
        if (seen.has(nameOf(place)) || (isGlob(source) && named.has(nameOf(place)))) return [];
        seen.add(nameOf(place));
        const isEditable = place.tree === this.#context.tree || place.tree === source.tree;
        return this.#text(place).map((text) => this.#parsed(text, place, isEditable));
      });
    });
  }
}

function encrypted(document: Document): Finding[] {
  if (!isObject(document.value) || !isSopsEncrypted(document.value)) return [];
  return [
    {
      rule: 'input.unsupported',
      message: 'These values are encrypted with SOPS, and the chart would be rendered with the ciphertext.',
      remedy: 'Keep the secret values in an encrypted Secret, and have the chart refer to that.',
      source: document.locate(['sops']).source,
    },
  ];
}
