import type { SourceLocation } from '../../report/finding.ts';

const LONGEST_EXCERPT = 200;

/** Turns offsets in a file into lines and columns. */
export class LineIndex {
  readonly #text: string;
  readonly #file: string;
  readonly #firstLine: number;
  #starts: number[] | undefined;

  constructor(text: string, file: string, firstLine = 1) {
    this.#firstLine = firstLine;
    this.#text = text;
    this.#file = file;
  }

  #lineStarts(): number[] {
    if (!this.#starts) {
      this.#starts = [0];
      for (let at = this.#text.indexOf('\n'); at >= 0; at = this.#text.indexOf('\n', at + 1)) this.#starts.push(at + 1);
    }
    return this.#starts;
  }

  #lineAt(offset: number): number {
    const starts = this.#lineStarts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #endOf(line: number): number {
    return (this.#lineStarts()[line + 1] ?? this.#text.length + 1) - 1;
  }

  /** The offset here of one in `other`, whose lines differ from these only in indentation. */
  offsetLike(other: LineIndex, offset: number): number {
    const line = other.#lineAt(offset);
    return Math.max(this.#lineStarts()[line] ?? 0, this.#endOf(line) - (other.#endOf(line) - offset));
  }

  at(offset: number): { readonly place: SourceLocation; readonly text: string; readonly previous: string } {
    const [starts, line] = [this.#lineStarts(), this.#lineAt(offset)];
    const textOf = (index: number): string => {
      const start = starts[index];
      return start === undefined ? '' : this.#text.slice(start, Math.min(this.#endOf(index), start + LONGEST_EXCERPT));
    };
    const place = { file: this.#file, line: line + this.#firstLine, column: offset - (starts[line] ?? 0) + 1 };
    return { place, text: textOf(line), previous: textOf(line - 1) };
  }
}
