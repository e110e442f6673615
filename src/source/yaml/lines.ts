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

  at(offset: number): { readonly place: SourceLocation; readonly text: string } {
    const starts = this.#lineStarts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] ?? 0;
    const end = Math.min((starts[low + 1] ?? Infinity) - 1, start + LONGEST_EXCERPT);
    const place = { file: this.#file, line: low + this.#firstLine, column: offset - start + 1 };
    return { place, text: this.#text.slice(start, end) };
  }
}
