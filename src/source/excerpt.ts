import type { Path } from '../kube/json.ts';
import type { SourceLocation } from '../report/finding.ts';

// Whether a report may show the line that it points at. Nothing else sets or removes an excerpt.

const SECRET_KIND = /\bkind["']?\s*:\s*["']?\w*Secret|\bstringData\b|\bsecretGenerator\b/i;
const KATALOG_SECRETS = [/\borkestra\b/, /\bsecrets["']?\s*:/];
const SECRET_LINE =
  /passw(?:or)?d|(?:\b|_)token|api.?key|:\/\/[^/\s]*@|\benv["']?\s*:\s*\S|\bvalue["']?\s*:|^[\s-]*["']?[A-Z_\d]+=/i;

/** Judged on the text, so that it also works for a document that cannot be parsed. */
export function mayHoldSecrets(text: string): boolean {
  return SECRET_KIND.test(text) || KATALOG_SECRETS.every((pattern) => pattern.test(text));
}

export interface LineInDocument {
  readonly text: string;
  /** The field that is on it. */
  readonly path: Path;
  /** What `mayHoldSecrets` says of the document. */
  readonly amongSecrets: boolean;
}

export function withExcerpt(place: SourceLocation, { text, path, amongSecrets }: LineInDocument): SourceLocation {
  return amongSecrets || path.includes('env') || SECRET_LINE.test(text) ? place : { ...place, excerpt: text };
}

/** For a caller that knows of a secret which the line and its document do not give away. */
export function withoutExcerpt({ excerpt: _, ...place }: SourceLocation): SourceLocation {
  return place;
}
