import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { onExit } from 'signal-exit';

export interface Bounds {
  readonly seconds: number;
  readonly memoryBytes: number;
  readonly outputBytes: number;
}

export interface Invocation {
  readonly executable: string;
  readonly args: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly cwd: string;
  readonly bounds: Bounds;
}

/** `system` is a limit that is not ours, such as a container's on memory. */
export type Bound = 'time' | 'memory' | 'output' | 'system';

export type ProgramResult =
  | { readonly status: 'done'; readonly stdout: Buffer }
  | { readonly status: 'failed'; readonly stdout: Buffer; readonly stderr: string }
  | { readonly status: 'exceeded'; readonly bound: Bound };

const KEPT_STDERR_BYTES = 64 * 1024;
const OUT_OF_MEMORY =
  /^(?:FATAL ERROR: a memory allocation|fatal error: .*(?:out of|allocate) memory|.*std::bad_alloc)/m;

/**
 * Node cannot limit a child, so a shell does it and then becomes the program. The limit is on data, because Go reserves
 * far more address space than it uses. The one on processor time ends a child whose parent was killed.
 */
const UNDER_LIMITS = '{ ulimit -c 0; ulimit -d "$1"; ulimit -t "$2"; } 2>/dev/null; shift 2; exec "$@"';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Relative entries of PATH are passed over: they would find a program in the repo being rendered. */
export function findProgram(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, file))
    .find(isExecutable);
}

function commandLine({ executable, args, bounds }: Invocation): [string, string[]] {
  if (process.platform === 'win32') return [executable, [...args]];
  const limits = [Math.ceil(bounds.memoryBytes / 1024), 2 * Math.ceil(bounds.seconds)].map(String);
  return ['/bin/sh', ['-c', UNDER_LIMITS, 'sh', ...limits, executable, ...args]];
}

function failure(stdout: Buffer, stderr: string, signal: NodeJS.Signals | null): ProgramResult {
  if (signal === 'SIGKILL') return { status: 'exceeded', bound: 'system' };
  if (OUT_OF_MEMORY.test(stderr)) return { status: 'exceeded', bound: 'memory' };
  return { status: 'failed', stdout, stderr: signal ? `${stderr}\nIt was ended by ${signal}.` : stderr };
}

/** Runs a program with no input and none of our environment, and kills it at the first bound that it passes. */
export function runProgram(invocation: Invocation): Promise<ProgramResult> {
  const { cwd, bounds, environment = {} } = invocation;
  return new Promise((resolve, reject) => {
    const child = spawn(...commandLine(invocation), { cwd, env: environment, stdio: ['ignore', 'pipe', 'pipe'] });
    const stdout: Buffer[] = [];
    let stdoutBytes = 0;
    let stderr = Buffer.alloc(0);
    let exceeded: Bound | undefined;

    const stop = (bound: Bound): void => {
      exceeded ??= bound;
      child.kill('SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const timer = setTimeout(stop, bounds.seconds * 1000, 'time');
    const forget = onExit(() => stop('system'));
    const settle = (): void => {
      clearTimeout(timer);
      forget();
    };

    child.stdout.on('data', (chunk: Buffer) => {
      stdoutBytes += chunk.length;
      if (stdoutBytes > bounds.outputBytes) stop('output');
      else stdout.push(chunk);
    });
    // The end is kept, because the error comes after any tracing.
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(-KEPT_STDERR_BYTES);
    });
    child.on('error', (error) => {
      settle();
      reject(error);
    });
    child.on('close', (code, signal) => {
      settle();
      if (exceeded) resolve({ status: 'exceeded', bound: exceeded });
      else if (code === 0) resolve({ status: 'done', stdout: Buffer.concat(stdout) });
      else resolve(failure(Buffer.concat(stdout), stderr.toString(), signal));
    });
  });
}
