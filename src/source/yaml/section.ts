import type { Path } from '../../kube/json.ts';
import type { SourceLocation } from '../../report/finding.ts';
import type { Position } from '../document.ts';
import { mayHoldSecrets, withExcerpt } from '../excerpt.ts';
import { LineIndex } from './lines.ts';
import { type Outline, outlinesOf } from './outline.ts';

/** The part of a file from one `---` to the next, which nearly always is one document. */
export class Section {
  readonly #text: string;
  readonly #lines: LineIndex;
  /** Of the text that offsets refer to, where reading had to indent some lines further. */
  readonly #indented: LineIndex | undefined;
  #amongSecrets: boolean | undefined;
  #outlines: readonly Outline[] | undefined;

  constructor(text: string, file: string, firstLine: number, asRead = text) {
    this.#text = asRead;
    this.#indented = asRead === text ? undefined : new LineIndex(asRead, file, firstLine);
    this.#lines = new LineIndex(text, file, firstLine);
  }

  at(offset: number, path: Path = []): SourceLocation {
    this.#amongSecrets ??= mayHoldSecrets(this.#text);
    const { place, text, previous } = this.#lines.at(
      this.#indented ? this.#lines.offsetLike(this.#indented, offset) : offset,
    );
    return withExcerpt(place, { text, previous, path, amongSecrets: this.#amongSecrets });
  }

  locate(document: number, path: Path): Position {
    this.#outlines ??= outlinesOf(this.#text);
    let node = this.#outlines[document] ?? { offset: 0 };
    for (const step of path) {
      const child = node.children?.get(step);
      if (!child) return { source: this.at(node.keyOffset ?? node.offset, path) };
      node = child;
    }
    const { offset, keyOffset, scalar } = node;
    return {
      source: this.at(offset, path),
      key: keyOffset === undefined ? undefined : this.at(keyOffset, path),
      scalar,
    };
  }
}
