import { NoAnswer } from '../service/worker-process.ts';
import { causeOf } from '../state/cluster-error.ts';

/** Every reason for `Ready=False`, and whether trying again with the same inputs can help. */
const RETRIED = {
  Rejected: false,
  InvalidSpec: false,
  InvalidPolicy: false,
  AccessDenied: false,
  DependencyCycle: false,
  DependencyNotReady: true,
  SourceNotReady: true,
  FetchFailed: true,
  VerificationFailed: true,
  UnpackFailed: true,
  VariablesFailed: true,
  RenderFailed: true,
  DeadlineExceeded: true,
  StorageOperationFailed: true,
  PublishFailed: true,
} as const;

export type FailureReason = keyof typeof RETRIED;

export function isRetried(reason: FailureReason): boolean {
  return RETRIED[reason];
}

/** Ends an attempt at a Render. The message goes into its status, for the app's team to read. */
export class Failure extends Error {
  override readonly name = 'Failure';
  readonly reason: FailureReason;

  constructor(reason: FailureReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** For `.catch`: gives a step's errors its reason, unless they have one. */
export function failAs(reason: FailureReason, step: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof NoAnswer) throw new Failure(error.why === 'late' ? 'DeadlineExceeded' : reason, error.message);
    throw error instanceof Failure ? error : new Failure(reason, `${step}: ${causeOf(error)}`);
  };
}
