import { EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { readEvents } from '../yaml/events.ts';
import { toJson } from './inputs.ts';

// To Go's YAML, U+2028 and U+2029 end a line, so it indents what follows them. To ours they are characters.

const SEPARATOR = /[\u2028\u2029]/;

function unquoted(written: string): string {
  return written.replace(/([\u2028\u2029]) *|\n */g, (_, separator = ' ') => separator).replaceAll("''", "'");
}

function unindented(written: string, lines: string, block: ScalarEvent): string {
  const ends = written.matchAll(/[\n\u2028\u2029]/g);
  return getScalarValue(lines, block).replace(/\n/g, () => ends.next().value?.[0] ?? '\n');
}

/** Kustomize's output with each scalar that holds one in double quotes, on which both agree. */
export function withSeparatorsEscaped(printed: string): string {
  if (!SEPARATOR.test(printed)) return printed;
  // Each offset stays. A closing quote is not indented, so it must stay on its line.
  const lines = printed.replace(/[\u2028\u2029]+(')?/g, (run, quote) => (quote ? run : '\n'.repeat(run.length)));
  const parsed = readEvents(lines);
  let [result, done] = ['', 0];
  for (const event of 'events' in parsed ? parsed.events : []) {
    if (event.type !== EVENT_ID.SCALAR) continue;
    const written = printed.slice(event.valueStart, event.valueEnd);
    if (!SEPARATOR.test(written)) continue;
    const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK;
    result += printed.slice(done, printed.lastIndexOf(isBlock ? '|' : "'", event.valueStart - 1));
    result += isBlock ? `${toJson(unindented(written, lines, event))}\n` : toJson(unquoted(written));
    done = event.valueEnd + (isBlock ? 0 : 1);
  }
  return result + printed.slice(done);
}
