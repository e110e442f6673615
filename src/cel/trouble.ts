/**
 * Why an expression has no value. `failed` is an error that the API server would also meet. `unsupported` is an
 * expression that cannot be run here. `unknown` needs a fact that a render does not have.
 */
export interface Trouble {
  readonly trouble: 'failed' | 'unsupported' | 'unknown';
  /** A clause that quotes no value, since that may be a secret. */
  readonly reason: string;
}

/** Unwinds an evaluation, unless the other side of a `||` or `&&` decides it. */
export class CelError extends Error {
  readonly outcome: Trouble;

  constructor(reason: string, trouble: Trouble['trouble'] = 'failed') {
    super(reason);
    this.outcome = { trouble, reason };
  }
}

export function fail(reason: string): never {
  throw new CelError(reason);
}

export function refuse(reason: string): never {
  throw new CelError(reason, 'unsupported');
}
