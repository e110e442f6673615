/** `absent` is a value that is needed and not set. `runtime` needs the cluster, the clock or randomness. */
export type FailureKind = 'syntax' | 'evaluation' | 'absent' | 'runtime' | 'limit';

/** Unwinds the parser or the evaluator. Messages name types and never quote data, which may be secret. */
export class TemplateFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function syntaxError(message: string): never {
  throw new TemplateFailure('syntax', message);
}

export function fail(message: string): never {
  throw new TemplateFailure('evaluation', message);
}

export function absent(message: string): never {
  throw new TemplateFailure('absent', message);
}

export function needsRuntime(what: string): never {
  throw new TemplateFailure('runtime', what);
}

const MAX_DEPTH = 100;

/** More than the API server stores for a whole object. */
const MAX_TEXT = 4 * 1024 * 1024;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new TemplateFailure('limit', `nesting is deeper than ${MAX_DEPTH}`);
}

/** Called before a text is built, wherever it can be much longer than its ingredients. */
export function checkLength(length: number): void {
  if (length > MAX_TEXT) throw new TemplateFailure('limit', 'the text would be longer than 4 MiB');
}

/** Copying text is far cheaper, per character, than a step of evaluation. */
export function costOfText(length: number): number {
  return length >>> 5;
}
