import { writeSync } from 'node:fs';
import { printable } from '../report/formats/text.ts';

const STDERR = 2;
const REDRAW_MS = 100;

/** One line on the terminal, which is gone when the download ends. */
export class Progress {
  readonly #subject: string;
  #drawn = 0;

  constructor(subject: string) {
    this.#subject = printable(subject);
    this.update(0);
  }

  #draw(text: string): void {
    try {
      // With wrapping off, so that a long line can still be erased.
      writeSync(STDERR, `\r\u001b[K\u001b[?7l${text}\u001b[?7h`);
    } catch {
      // A terminal that is behind misses a frame.
    }
  }

  update(bytes: number): void {
    if (Date.now() - this.#drawn < REDRAW_MS) return;
    this.#drawn = Date.now();
    this.#draw(`Fetching ${bytes > 0 ? `${(bytes / 2 ** 20).toFixed(1)} MiB of ` : ''}${this.#subject}`);
  }

  end(): void {
    this.#draw('');
  }
}
