import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { onExit } from 'signal-exit';
import { ToolError } from '../report/errors.ts';
import { OF_ANOTHER_REPOSITORY } from '../source/git/repository.ts';
import { findProgram } from '../source/program.ts';
import { DOWNLOAD_LIMITS, tooLarge } from './download.ts';

const KEPT_STDERR = 4096;

export interface GitCall {
  readonly directory: string;
  readonly signal: AbortSignal;
  /** It talks to a server, and so gets the operator's configuration. Without that no filter or hook runs. */
  readonly online?: boolean;
}

/** git has failed. The message is what it printed. */
export class GitFailure extends Error {}

function environmentOf({ directory, online }: GitCall): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) =>
    online ? !OF_ANOTHER_REPOSITORY.test(name) : !name.startsWith('GIT_'),
  );
  const unconfigured = online ? {} : { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
  return {
    ...Object.fromEntries(inherited),
    ...unconfigured,
    GIT_DIR: directory,
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
}

/** In a session of its own, where ssh cannot prompt, and whose processes can all be ended when time is up. */
export function runGit(args: readonly string[], call: GitCall): Promise<string> {
  const git = findProgram('git');
  if (!git) throw new ToolError('git is not on PATH, and is needed to download a repository.');
  const { directory, signal } = call;
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = spawn(git, args, {
      cwd: directory,
      env: environmentOf(call),
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const chunks: Buffer[] = [];
    let [size, stderr] = [0, ''];
    let stoppedFor: unknown;
    const stop = (reason: unknown): void => {
      stoppedFor ??= reason;
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
      // A credential daemon or an SSH master may hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const onAbort = (): void => stop(signal.reason);
    signal.addEventListener('abort', onAbort);
    const forget = onExit(onAbort);

    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > DOWNLOAD_LIMITS.indexBytes) stop(tooLarge(DOWNLOAD_LIMITS.indexBytes));
      else chunks.push(chunk);
    });
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-KEPT_STDERR);
    });
    child.on('error', stop).on('close', (code) => {
      forget();
      signal.removeEventListener('abort', onAbort);
      if (stoppedFor) reject(stoppedFor);
      else if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(new GitFailure(stderr));
    });
  });
}
