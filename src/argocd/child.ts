import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf, ToolError } from '../report/errors.ts';
import { signalGroup } from '../service/worker-process.ts';
import { findProgram } from '../source/program.ts';

/** `argocd-cmp-server`. */
export interface Supervised {
  /** Resolves to its exit code, as a shell gives it. */
  readonly exited: Promise<number>;
  /** Asks it to stop, and kills it a moment after `drained`. */
  stop(drained: Promise<unknown>): Promise<void>;
}

/** For it to pass on the last answers. At SIGTERM it removes its socket, but never exits. */
const LAST_ANSWERS_MS = 2000;

export async function supervise([program = '', ...args]: readonly string[]): Promise<Supervised> {
  const child = spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit'], detached: true });
  const exited = new Promise<number>((resolve) => {
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  });
  await once(child, 'spawn').catch((error: unknown) => {
    throw new ToolError(`Cannot start ${program}: ${messageOf(error)}.`);
  });
  return {
    exited,
    async stop(drained) {
      child.kill('SIGTERM');
      await drained;
      await Promise.race([exited, sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
      signalGroup(child);
      await exited;
    },
  };
}

/**
 * A container's first process inherits every orphan, such as the `helm` of a killed worker, and Node waits only for
 * its own children. So it becomes tini, which starts this command again.
 */
export function leaveOrphansToInit(log: Logger): void {
  if (process.pid !== 1) return;
  const { execve } = process as { execve?: (file: string, args: readonly string[], env: NodeJS.ProcessEnv) => never };
  const tini = findProgram('tini');
  if (execve && tini) execve(tini, [tini, '--', ...process.argv], process.env);
  log.warn('orphans will not be reaped: run this command under an init process, such as tini');
}
