import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { limitFunction } from 'p-limit';
import { systemCodeOf, ToolError } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { type Budget, LIMITS, LimitExceeded, limitFinding } from './budget.ts';
import { decodeText } from './decode.ts';
import type { Reading } from './document.ts';
import { type Bound, findProgram, type Invocation, type ProgramResult, runProgram } from './program.ts';
import { type ScratchFolder, scratchFolder } from './scratch.ts';
import { parseYaml } from './yaml/parse.ts';

/** The folder of a sandbox that stands for the root. Programs start in it. */
export const ROOT_COPY = 'root';

const MEMORY_BYTES = 1024 ** 3;

export interface SandboxRun {
  readonly args: readonly string[];
  readonly seconds: number;
  /** All that the program gets. It must not change what is printed. */
  readonly environment?: Invocation['environment'];
  /** The source that findings about the run itself name. */
  readonly file: string;
  /** Turns the program's stderr, whose paths are relative to the root, into a finding. */
  readonly explain: (stderr: string) => Finding;
  /** Rewrites what the program printed before it is parsed. */
  readonly prepare?: (printed: string) => string;
}

/** One more than there are cores, so that none idles while this process starts the next program. */
const onFreeCore = limitFunction((start: () => Promise<ProgramResult>) => start(), {
  concurrency: availableParallelism() + 1,
});

let sharedRuns: Map<string, Promise<ProgramResult>> | undefined;

/** While `work` lasts, a program runs only once on the same files and arguments. Not for a process that serves many runs. */
export async function sharingBuilds<T>(work: () => Promise<T>): Promise<T> {
  if (sharedRuns) return work();
  sharedRuns = new Map();
  try {
    return await work();
  } finally {
    sharedRuns = undefined;
  }
}

/**
 * A private folder with copies of the files that have been checked, and no links. A program that reads only there cannot
 * be led elsewhere by a file that changes after the check, and does not care where the tree is kept.
 */
export class Sandbox {
  readonly #program: string;
  readonly #executable: string;
  readonly #budget: Budget;
  readonly #unwritten = new Map<string, string | Uint8Array>();
  readonly #written = new Set<string>();
  readonly #contents = createHash('sha256');
  #folder: ScratchFolder | undefined;

  constructor(program: string, budget: Budget) {
    const executable = findProgram(program);
    if (!executable)
      throw new ToolError(`This app needs ${program}, which is not on PATH. Install it, or use presync's image.`);
    this.#program = program;
    this.#executable = executable;
    this.#budget = budget;
  }

  get directory(): string {
    this.#folder ??= scratchFolder();
    return this.#folder.path;
  }

  /** `path` is relative to the sandbox. */
  write(path: string, content: string | Uint8Array): void {
    this.#unwritten.set(path, content);
    if (sharedRuns) this.#contents.update(`${path}\0${Buffer.byteLength(content)}\0`).update(content);
  }

  remove(): void {
    this.#folder?.remove(this.#written);
  }

  #flush(): void {
    const files = [...this.#unwritten].map(([path, content]) => [join(this.directory, path), content] as const);
    const folders = new Set([join(this.directory, ROOT_COPY), ...files.map(([file]) => dirname(file))]);
    for (const folder of folders) mkdirSync(folder, { recursive: true });
    for (const [file, content] of files) writeFileSync(file, content);
    for (const [file] of files) this.#written.add(file);
    this.#unwritten.clear();
  }

  async #start({ args, seconds, environment }: Omit<SandboxRun, 'explain'>): Promise<ProgramResult> {
    this.#budget.checkDeadline();
    this.#flush();
    const cwd = join(this.directory, ROOT_COPY);
    const untilDeadline = (this.#budget.deadline - Date.now()) / 1000 + 0.01;
    const bounds = {
      seconds: Math.min(seconds, untilDeadline),
      memoryBytes: MEMORY_BYTES,
      outputBytes: LIMITS.fileBytes,
    };
    const result = await runProgram({ executable: this.#executable, args, environment, cwd, bounds });
    if (result.status !== 'failed') return result;
    return { ...result, stderr: result.stderr.replaceAll(`${cwd}/`, '').replaceAll(cwd, '.') };
  }

  /** How the program ended, or the finding about a bound that it passed. */
  async execute(run: Omit<SandboxRun, 'explain'>): Promise<Exclude<ProgramResult, { status: 'exceeded' }> | Finding> {
    const { args, seconds, file } = run;
    const key = JSON.stringify([this.#executable, args, this.#contents.copy().digest('hex')]);
    const running = sharedRuns?.get(key) ?? onFreeCore(() => this.#start(run));
    sharedRuns?.set(key, running);
    const result = await running;
    this.#budget.checkDeadline();
    if (result.status === 'exceeded') return this.#exceeded(result.bound, seconds, file);
    this.#budget.spend('input', result.stdout.length);
    return result;
  }

  /** The documents that the program prints. */
  async run(run: SandboxRun): Promise<Reading> {
    const result = await this.execute(run);
    if ('rule' in result) return { documents: [], findings: [result] };
    if (result.status === 'failed') return { documents: [], findings: [run.explain(result.stderr)] };
    const { file } = run;
    const text = decodeText(result.stdout, file);
    const { documents, findings } =
      typeof text === 'string'
        ? parseYaml(run.prepare?.(text) ?? text, { file, budget: this.#budget })
        : { documents: [], findings: [text] };
    // A line of the output is no line of the source.
    return { documents, findings: findings.map((finding) => ({ ...finding, source: { file } })) };
  }

  #exceeded(bound: Bound, seconds: number, file: string): Finding {
    const excess = {
      time: `ran for more than ${Math.ceil(seconds)} s`,
      memory: 'needed more than 1 GiB of memory',
      output: 'printed more than 32 MiB',
      system: 'took more memory or time than this machine allows',
    };
    return limitFinding(`${this.#program} ${excess[bound]} and was stopped.`, { file });
  }
}

/** Reports a limit that `read` runs into as a finding in `file`. */
export async function withinLimits(file: string, read: () => Promise<Reading>): Promise<Reading> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { documents: [], findings: [limitFinding(error.message, { file })] };
  }
}

/** Removes the sandbox whatever happens. */
export async function inSandbox<T>(
  program: string,
  budget: Budget,
  work: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  let sandbox: Sandbox | undefined;
  try {
    sandbox = new Sandbox(program, budget);
    return await work(sandbox);
  } catch (error) {
    const code = systemCodeOf(error);
    if (!code?.match(/^E[A-Z\d]+$/)) throw error;
    throw new ToolError(
      `Could not run ${program} in ${tmpdir()} (${code}). It needs a writable folder with room; TMPDIR names one.`,
    );
  } finally {
    sandbox?.remove();
  }
}
