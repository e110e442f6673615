import { type Json, type Path, stringAt, valueAt } from '../../kube/json.ts';
import type { SourceLocation } from '../../report/finding.ts';
import { mayHoldSecrets, withExcerpt } from '../excerpt.ts';
import { LineIndex } from '../yaml/lines.ts';

/** A line of a template that starts with a key, as it will in the output. */
interface KeyLine {
  readonly index: number;
  readonly indent: number;
  readonly key: string;
  readonly startsItem: boolean;
  readonly rest: string;
}

/** The part of a template that makes a field. */
export interface TemplatePart {
  readonly source: SourceLocation;
  /** The steps of the path below the last key that the template spells out. */
  readonly below: Path;
  /** The actions that fill in what is under that key. */
  readonly actions: string;
  /** Nothing under that key is spelt out. */
  readonly isLeaf: boolean;
}

const KEY_LINE = /^( *)(- +)?["']?([\w./-]{1,300})["']?:(?: +(.*)|$)/;

const unquoted = (text: string): string => text.trim().replace(/^["']|["']$/g, '');

function splitAt(lines: readonly KeyLine[], starts: (line: KeyLine) => boolean): KeyLine[][] {
  const parts: KeyLine[][] = [];
  for (const line of lines) {
    if (parts.length === 0 || starts(line)) parts.push([]);
    parts.at(-1)?.push(line);
  }
  return parts;
}

/** Conditions and loops change the positions of a list's items, so one is found by its name where it can be. */
function itemAmong(lines: readonly KeyLine[], position: number, item: Json | undefined): KeyLine[] | undefined {
  const level = lines[0]?.indent;
  const items = splitAt(lines, ({ indent, startsItem }) => startsItem && indent === level);
  const nameIn = (it: KeyLine[]): string =>
    unquoted(it.find(({ key, indent }) => key === 'name' && indent === level)?.rest ?? '{{');
  const open = items.filter((it) => nameIn(it).includes('{{'));
  return items.find((it) => nameIn(it) === stringAt(item, 'name')) ?? open[position] ?? open.at(-1);
}

/** Reads a template as the YAML that it nearly is. */
export class TemplateLines {
  readonly #lines: readonly string[];
  readonly #offsets: number[] = [0];
  readonly #keys: readonly KeyLine[];
  readonly #index: LineIndex;
  readonly #amongSecrets: boolean;

  constructor(text: string, file: string) {
    this.#lines = text.split('\n');
    for (const line of this.#lines) this.#offsets.push((this.#offsets.at(-1) ?? 0) + line.length + 1);
    this.#keys = this.#lines.flatMap((line, index) => {
      const [, spaces = '', dash = '', key, rest = ''] = KEY_LINE.exec(line) ?? [];
      return key ? { index, indent: spaces.length + dash.length, key, startsItem: dash !== '', rest } : [];
    });
    this.#index = new LineIndex(text, file);
    this.#amongSecrets = mayHoldSecrets(text);
  }

  at(line: number, column = 1, path: Path = []): SourceLocation {
    const { place, text } = this.#index.at((this.#offsets[line - 1] ?? 0) + column - 1);
    return withExcerpt(place, { text, path, amongSecrets: this.#amongSecrets });
  }

  /** The first line with the key that a line of the output has. */
  lineLike(printed: string): number | undefined {
    const key = KEY_LINE.exec(printed)?.[3];
    const same = this.#lines.findIndex((line) => line.trim() !== '' && line.trim() === printed.trim());
    const index = same >= 0 ? same : this.#keys.find((it) => it.key === key)?.index;
    return index === undefined ? undefined : index + 1;
  }

  #documentOf(object: Json): readonly KeyLine[] {
    const documents = splitAt(this.#keys, ({ key, indent }) => key === 'apiVersion' && indent === 0);
    const kindIn = (lines: KeyLine[]): string =>
      unquoted(lines.find((it) => it.key === 'kind' && it.indent === 0)?.rest ?? '');
    const ofKind = documents.find((it) => kindIn(it) === stringAt(object, 'kind'));
    return ofKind ?? documents.find((it) => kindIn(it).includes('{{')) ?? [];
  }

  partFor(object: Json, path: Path): TemplatePart {
    let lines = this.#documentOf(object);
    let [found, depth] = [lines[0], 0];
    for (const [at, step] of path.entries()) {
      const level = lines[0]?.indent ?? 0;
      const members = splitAt(lines, ({ indent }) => indent <= level);
      const next =
        typeof step === 'number'
          ? itemAmong(lines, step, valueAt(object, ...path.slice(0, at + 1)))
          : members.find(([first]) => first?.key === step);
      if (!next) break;
      [found, depth, lines] = [next[0], at + 1, typeof step === 'number' ? next : next.slice(1)];
    }
    if (!found) return { source: this.at(1), below: path, actions: '{{', isLeaf: false };
    const source = this.at(found.index + 1, found.indent + 1, path);
    return { source, below: path.slice(depth), actions: this.#actionsUnder(found, lines), isLeaf: lines.length === 0 };
  }

  #actionsUnder({ index, rest }: KeyLine, children: readonly KeyLine[]): string {
    const opening = /\{\{-?\s*with\b/.test(this.#lines[index - 1] ?? '') ? [this.#lines[index - 1]] : [];
    if (rest.trim() !== '' && children.length === 0) return rest.includes('{{') ? [rest, ...opening].join('\n') : '';
    const last = children.at(-1)?.index ?? index;
    const end = this.#keys.find((line) => line.index > last)?.index;
    const under = this.#lines.slice(index + 1, end).filter((line) => !KEY_LINE.test(line));
    // What follows the block's own end opens the next field.
    const closing = under.findIndex((line) => /\{\{-?\s*end\b/.test(line));
    return [...opening, ...(children.length === 0 && closing >= 0 ? under.slice(0, closing) : under)].join('\n');
  }
}
