import { counted } from '../wording.ts';
import { printable } from './text.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const COMMENT_LENGTH = 60_000;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function asHtml(text: string): string {
  return text
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replace(/(?<!\w)@(?=\w)|#(?=\d)/g, '$&&#8203;');
}

/** Text as text, anywhere but at the start of a line: no markup, HTML, link, mention or reference to an issue. */
export function plain(text: string): string {
  return asHtml(printable(text).replace(/[\\`*_[\]|~$]|:(?=\/\/)|(?<=www)\./gi, '\\$&'));
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** Not for a table's cell, which a `|` would end. */
export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return `${fence}${padding}${printable(text) || ' '}${padding}${fence}`;
}

export function codeBlock(language: string, lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The summary is HTML, in which Markdown's escapes mean nothing. */
export function folded(summary: string, body: string): string {
  return `<details><summary>${asHtml(printable(summary))}</summary>\n\n${body}\n\n</details>`;
}

/** Joins blocks, given in order of importance, and leaves out those that a comment has no room for. */
export function comment(blocks: readonly string[]): string {
  let room = COMMENT_LENGTH;
  const kept = blocks.filter(({ length }) => {
    if (length + 2 > room) return false;
    room -= length + 2;
    return true;
  });
  const left = blocks.length - kept.length;
  const note =
    left > 0
      ? [`${counted(left, 'more entry', 'more entries')} did not fit; \`--format text --show all\` shows all.`]
      : [];
  return `${[...kept, ...note].join('\n\n')}\n`;
}
