import type { Finding } from './finding.ts';

/** The caller asked for something that makes no sense. Exit code 2. */
export class UsageError extends Error {
  override readonly name: string = 'UsageError';
}

/** Platform policy is missing or invalid, which no app's team can mend. Exit code 2. */
export class PolicyError extends UsageError {
  override readonly name: string = 'PolicyError';
  readonly findings: readonly Finding[];

  constructor(message: string, findings: readonly Finding[] = []) {
    super(message);
    this.findings = findings;
  }
}

/** No verdict could be reached: a cluster is unreachable, a program is missing or time ran out. Exit code 3. */
export class ToolError extends Error {
  override readonly name: string = 'ToolError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `ENOENT` and the like. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** One line about a failure. Later lines are dropped: a parser quotes its input there, and that may be a credential. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return causeOf(error.errors[0]);
  return messageOf(error).trim().split('\n', 1)[0] ?? '';
}
