import { ToolError } from '../report/errors.ts';

export { causeOf } from '../report/errors.ts';

/** The cluster could not be reached, or refused a request. The message is fit to show to a user. */
export class ClusterError extends ToolError {
  override readonly name = 'ClusterError';
  /** The HTTP status, if the server answered at all. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, status: number): error is ClusterError {
  return error instanceof ClusterError && error.status === status;
}
