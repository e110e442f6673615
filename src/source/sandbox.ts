import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { systemCodeOf, ToolError } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { type Budget, LIMITS, LimitExceeded, limitFinding } from './budget.ts';
import { decodeText } from './decode.ts';
import type { Reading } from './document.ts';
import { type Bound, findProgram, runProgram } from './program.ts';
import { parseYaml } from './yaml/parse.ts';

/** The folder of a sandbox that stands for the root. Programs start in it. */
export const ROOT_COPY = 'root';

const MEMORY_BYTES = 1024 ** 3;

export interface SandboxRun {
  readonly args: readonly string[];
  readonly seconds: number;
  /** The source that findings about the run itself name. */
  readonly file: string;
  /** Turns the program's stderr, whose paths are relative to the root, into a finding. */
  readonly explain: (stderr: string) => Finding;
}

/**
 * A private folder with copies of the files that have been checked, and no links. A program that reads only there cannot
 * be led elsewhere by a file that changes after the check, and does not care where the tree is kept.
 */
export class Sandbox {
  readonly directory: string;
  readonly #program: string;
  readonly #executable: string;
  readonly #budget: Budget;

  constructor(program: string, budget: Budget) {
    const executable = findProgram(program);
    if (!executable)
      throw new ToolError(`This app needs ${program}, which is not on PATH. Install it, or use presync's image.`);
    this.#program = program;
    this.#executable = executable;
    this.#budget = budget;
    this.directory = realpathSync.native(mkdtempSync(join(tmpdir(), 'presync-')));
  }

  /** `path` is relative to the sandbox. */
  write(path: string, content: string | Uint8Array): void {
    const file = join(this.directory, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** The documents that the program prints. */
  async run({ args, seconds, file, explain }: SandboxRun): Promise<Reading> {
    const budget = this.#budget;
    const cwd = join(this.directory, ROOT_COPY);
    const untilDeadline = (budget.deadline - Date.now()) / 1000 + 0.01;
    const bounds = {
      seconds: Math.min(seconds, untilDeadline),
      memoryBytes: MEMORY_BYTES,
      outputBytes: LIMITS.fileBytes,
    };
    budget.checkDeadline();
    const outcome = await runProgram({ executable: this.#executable, args, cwd, bounds });
    budget.checkDeadline();

    if (outcome.status === 'done') return this.#parse(outcome.stdout, file);
    const finding =
      outcome.status === 'failed'
        ? explain(outcome.stderr.replaceAll(`${cwd}/`, '').replaceAll(cwd, '.'))
        : this.#exceeded(outcome.bound, seconds, file);
    return { documents: [], findings: [finding] };
  }

  #parse(stdout: Buffer, file: string): Reading {
    this.#budget.spend('input', stdout.length);
    const text = decodeText(stdout, file);
    const { documents, findings } =
      typeof text === 'string' ? parseYaml(text, { file, budget: this.#budget }) : { documents: [], findings: [text] };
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
    if (sandbox) rmSync(sandbox.directory, { recursive: true, force: true });
  }
}
