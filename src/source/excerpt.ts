import type { Path } from '../kube/json.ts';
import type { SourceLocation } from '../report/finding.ts';

// Whether a report may show the line that it points at. Nothing else sets or removes an excerpt.

const SECRET_KIND = /\bkind["']?\s*:\s*["']?\w*Secret|\bstringData\b|\bsecretGenerator\b/i;
const KATALOG_SECRETS = [/\borkestra\b/, /\bsecrets["']?\s*:/];
const SECRET_WORD =
  /passw(?:or)?d|passphrase|\bpass\b|pwd|(?:\b|_)token|[a-z]Token|secret(?!s?\b["']?\s*:\s*$|Name|(?:Key|Store)?Ref)|credential|bearer|authorization|\bdsn\b|(?:api|access|private|signing|encryption|license|account).?key|[-_]key\s*=|:\/\/[^/\s]*@/i;
const SECRET_LINE = /\benv["']?\s*:\s*\S|\bvalue["']?\s*:|^[\s-]*["']?[A-Z_\d]+=/i;
/** The line ends with a key or a flag, so its value is on the next. */
const OPEN_ENDED = /(?::\s*[|>]?[-+]?|\s["']?--?[\w-]+["']?,?|\\)\s*$/;
/** These hold whatever a program is configured with. */
const FREE_TEXT: readonly Path[number][] = ['env', 'args', 'command', 'data', 'httpHeaders'];

/** Judged on the text, so that it also works for a document that cannot be parsed. */
export function mayHoldSecrets(text: string): boolean {
  return SECRET_KIND.test(text) || KATALOG_SECRETS.every((pattern) => pattern.test(text));
}

export function namesSecret(line: string): boolean {
  return SECRET_WORD.test(line);
}

export interface LineInDocument {
  readonly text: string;
  readonly previous?: string;
  /** The field that is on it. */
  readonly path: Path;
  /** What `mayHoldSecrets` says of the document. */
  readonly amongSecrets: boolean;
}

function mayShow({ text, previous = '', path, amongSecrets }: LineInDocument): boolean {
  if (amongSecrets || path.slice(0, -1).some((step) => FREE_TEXT.includes(step)) || path.includes('env')) return false;
  const continuesSecret = SECRET_WORD.test(previous) && OPEN_ENDED.test(previous);
  return !continuesSecret && !SECRET_WORD.test(text) && !SECRET_LINE.test(text);
}

export function withExcerpt(place: SourceLocation, line: LineInDocument): SourceLocation {
  return mayShow(line) ? { ...place, excerpt: line.text } : place;
}

/** For a caller that knows of a secret which the line and its document do not give away. */
export function withoutExcerpt({ excerpt: _, ...place }: SourceLocation): SourceLocation {
  return place;
}
