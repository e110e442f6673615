import { type Json, valueAt } from '../../kube/json.ts';
import type { Budget } from '../budget.ts';
import { parseYaml } from '../yaml/parse.ts';

// Flux writes an object out as YAML, substitutes in that text, and parses the result. So the quotes that count are the
// ones that Go's YAML writer chooses, and not the author's.

const UNPRINTABLE = /[^\n\x20-\x7e\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;

export interface WrittenScalar {
  /** The text that Flux substitutes in. */
  readonly text: string;
  /** Undefined if the substituted text is no longer YAML. */
  readonly read: (filled: string, isItem: boolean, budget: Budget) => Json | undefined;
}

function parseValue(text: string, isItem: boolean, budget: Budget): Json | undefined {
  const { documents, findings } = parseYaml(`${isItem ? '-' : 'key:'} ${text}\n`, {
    file: '',
    budget,
    lastKeyWins: true,
  });
  return findings.length === 0 ? valueAt(documents[0]?.value, isItem ? 0 : 'key') : undefined;
}

/** A block keeps as many final line breaks as it was written with, unless that was several. */
function chomped(filled: string, written: string): string {
  if (written.endsWith('\n\n')) return filled;
  let end = filled.length;
  while (filled[end - 1] === '\n') end--;
  return filled.slice(0, end) + (written.endsWith('\n') && end > 0 ? '\n' : '');
}

export function asFluxWrites(text: string): WrittenScalar {
  if (UNPRINTABLE.test(text) || (text.includes('\n') && / (?:\n|$)/.test(text)))
    return { text: JSON.stringify(text), read: parseValue };
  if (text.includes('\n')) return { text, read: (filled) => chomped(filled, text) };
  return { text: NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text, read: parseValue };
}
