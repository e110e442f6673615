import { messageOf, PolicyError, ToolError, UsageError } from '../report/errors.ts';
import { formatFindings, printable } from '../report/formats/text.ts';
import { gradeByDefault } from '../report/grade.ts';
import { STDERR, wantsColour, write } from './terminal.ts';

export const EXIT = { passed: 0, failed: 1, usage: 2, tool: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export function exitCodeOf({ ok }: { readonly ok: boolean }): ExitCode {
  return ok ? EXIT.passed : EXIT.failed;
}

export function exitCodeOfError(error: unknown): ExitCode {
  return error instanceof UsageError ? EXIT.usage : EXIT.tool;
}

/** What went wrong, in one paragraph. A stack trace is for maintainers, who ask for it. */
export function describeError(error: unknown): string {
  if (error instanceof UsageError || error instanceof ToolError) return error.message;
  if (process.env.PRESYNC_DEBUG && error instanceof Error) return error.stack ?? error.message;
  return `Unexpected error: ${messageOf(error)}. This is a bug in presync; PRESYNC_DEBUG=1 shows where.`;
}

export function reportError(error: unknown): ExitCode {
  if (error instanceof PolicyError)
    write(STDERR, formatFindings(gradeByDefault(error.findings), { colour: wantsColour(STDERR) }));
  write(STDERR, `plugin: ${describeError(error).split('\n').map(printable).join('\n')}\n`);
  return exitCodeOfError(error);
}

/** Makes a command's result the exit code. Until it has one, the process stands to exit with a failure. */
export function action<Args extends unknown[]>(
  command: (...args: Args) => Promise<ExitCode> | ExitCode,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await command(...args);
  };
}
