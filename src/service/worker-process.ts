import { type ChildProcess, fork } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Reply } from './answer-jobs.ts';

export interface WorkerOptions {
  /** The script and arguments that have Node run `answerJobs`. */
  readonly command: readonly string[];
  /** Holds each worker's temporary folder. */
  readonly scratch: string;
  readonly timeoutMs: number;
  readonly log: Logger;
  /** Kills every worker. */
  readonly stop: AbortSignal;
}

export interface WorkerProcess {
  readonly child: ChildProcess;
  /** Resolves to how it ended. */
  readonly ended: Promise<string>;
}

/** A job that got no answer. */
export class NoAnswer extends Error {
  override readonly name = 'NoAnswer';
  readonly why: 'late' | 'died' | 'busy';

  constructor(why: NoAnswer['why'], message: string) {
    super(message);
    this.why = why;
  }
}

// V8 would otherwise let the young generation alone grow to a hundred megabytes.
const HEAP_LIMITS = ['--max-old-space-size=1024', '--max-semi-space-size=8'];

/** The whole group, since a program that it started may be running. */
export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // Nothing of it is left.
  }
}

export async function startWorker({ command, scratch, log, stop }: WorkerOptions): Promise<WorkerProcess> {
  // A killed worker cannot remove its temporary files, so each gets a folder that we remove.
  // A full disk is left for the renders that need room to report.
  const temporary = await mkdtemp(join(scratch, 'worker-')).catch(() => undefined);
  stop.throwIfAborted();
  const [script = '', ...args] = command;
  const child = fork(script, args, {
    execArgv: HEAP_LIMITS,
    env: { ...process.env, ...(temporary && { TMPDIR: temporary }) },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
    detached: true,
  });
  child.stderr?.on('data', (output) => log.warn({ worker: child.pid, output: String(output) }, 'worker output'));
  const halt = (): void => signalGroup(child);
  stop.addEventListener('abort', halt);
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
  }).finally(async () => {
    halt();
    stop.removeEventListener('abort', halt);
    if (!temporary) return;
    await rm(temporary, { recursive: true, force: true, maxRetries: 3 }).catch((err) => log.warn({ err }, 'clean-up'));
  });
  return { child, ended };
}

export async function ask<Result>(
  { child, ended }: WorkerProcess,
  job: object,
  timeoutMs: number,
): Promise<Reply<Result>> {
  let late = false;
  const deadline = setTimeout(() => {
    late = true;
    signalGroup(child);
  }, timeoutMs);
  const reply = await new Promise<Reply<Result> | undefined>((resolve) => {
    const settle = (message?: Reply<Result>): void => {
      child.off('message', settle).off('exit', lost).off('error', lost);
      resolve(message);
    };
    const lost = (): void => settle();
    child.on('message', settle).on('exit', lost).on('error', lost).send(job);
  }).finally(() => clearTimeout(deadline));
  if (reply && !late) return reply;
  const how = await ended;
  if (late) throw new NoAnswer('late', `the render took over ${timeoutMs / 1000} s`);
  throw new NoAnswer('died', `the render's process ended (${how}); it may have run out of memory`);
}
