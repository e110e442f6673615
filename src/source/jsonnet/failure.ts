import { posix } from 'node:path';
import type { Finding, SourceLocation } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { Redaction } from '../redaction.ts';
import type { FileTree } from '../tree.ts';

export interface FailedRun {
  readonly tree: FileTree;
  readonly entry: string;
  readonly secrets: readonly string[];
  /** The import that a complaint is about, if it is about a missing one. */
  readonly missingImportIn: (complaint: string) => string | undefined;
}

const LONGEST_COMPLAINT = 400;
/** `file:3:5`, `file:3:5-9` or `file:(3:5)-(4:1)`. */
const PLACE = /^([^\t\n]+?):\(?(\d+):\d+[-\d():]*(?:\s|$)/;

/** Columns are left out, because rewriting an import moves them. */
function placeOf(text: string, tree: FileTree): SourceLocation | undefined {
  const [, path, line] = PLACE.exec(text) ?? [];
  if (path === undefined || tree.entry(path).type !== 'file') return undefined;
  return { file: tree.display(posix.normalize(path)), line: Number(line) };
}

function remedyFor(complaint: string): string {
  if (/undefined external variable/i.test(complaint))
    return 'Supply it with --ext-str NAME=VALUE, or the jsonnet-ext-vars parameter in Argo CD.';
  if (/not bound in call|missing argument/i.test(complaint)) {
    return 'Pass the argument or give it a default. A top-level one comes from --tla-str NAME=VALUE, or the jsonnet-tlas parameter in Argo CD.';
  }
  return 'Correct the code. If this file is a library, end its name in .libsonnet.';
}

/** Reads the error format of both the C++ and the Go implementation. */
export function explainFailure(stderr: string, { tree, entry, secrets, missingImportIn }: FailedRun): Finding {
  const start = Math.max(0, stderr.search(/^(?:STATIC|RUNTIME) ERROR: /m));
  const [head = '', ...frames] = stderr
    .slice(start)
    .replace(/^\w+ ERROR: /, '')
    .split('\n\t');
  const places = [head, ...frames].flatMap((text) => placeOf(text, tree) ?? []);
  const complaint = head
    .replace(placeOf(head, tree) ? PLACE : '', '')
    // After a syntax error, Go's implementation prints the lines of source.
    .replace(/\n\n.*/s, '')
    .replace(/\s+/g, ' ')
    .trim();

  // An error inside a library is usually the caller's, so the entry's line goes with it.
  const file = tree.display(entry);
  const [source = { file }] = places;
  const related = source.file === file ? undefined : (places.find((place) => place.file === file) ?? { file });
  const where = { source, ...(related && { related }) };

  const missing = missingImportIn(complaint);
  if (missing !== undefined) {
    const message = `The import ${quoteValue(missing)} is no file beside this one or in a library path.`;
    const remedy =
      'Correct the path or commit the file. Libraries are found in vendor/ and lib/ beside a jsonnetfile.json, with --jpath, and with the jsonnet-libs parameter in Argo CD.';
    return { rule: 'input.invalid', message, remedy, ...where };
  }
  const shown = new Redaction(secrets).apply(complaint.slice(0, 2 * LONGEST_COMPLAINT));
  const message = `jsonnet failed: ${shown.slice(0, LONGEST_COMPLAINT).replace(/\.$/, '')}.`;
  return { rule: 'input.syntax', message, remedy: remedyFor(complaint), ...where };
}
