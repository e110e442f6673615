import { ToolError } from '../report/errors.ts';
import type { Finding, SourceLocation } from '../report/finding.ts';

const MEBIBYTE = 1024 * 1024;

export const LIMITS = {
  fileBytes: 32 * MEBIBYTE,
  /** Argo CD takes 100 MiB. */
  outputBytes: 96 * MEBIBYTE,
  objects: 200_000,
  nesting: 100,
  folderDepth: 100,
} as const;

const METERS = {
  steps: { limit: 20_000_000, excess: 'Expanding and checking this app takes more than 20 million steps.' },
  bytes: { limit: LIMITS.outputBytes, excess: 'Aliases, variables and templates make more than 96 MiB of text.' },
  values: { limit: 12_000_000, excess: "The app's files hold more than 12 million keys and values." },
  aliases: { limit: 1_000_000, excess: 'YAML aliases expand to more than a million values.' },
  input: { limit: 256 * MEBIBYTE, excess: "The app's files hold more than 256 MiB." },
  documents: { limit: LIMITS.objects, excess: 'The app has more than 200,000 objects.' },
  objects: { limit: LIMITS.objects, excess: 'The app expands to more than 200,000 objects.' },
} as const;

export type Meter = keyof typeof METERS;

/** A draw on one meter, for code that need not know which. It throws once there has been too much. */
export type Spend = (amount: number) => void;

/** Unwinds to the stage that knows which file to blame, and `limitFinding` then reports it. */
export class LimitExceeded extends Error {}

export function limitFinding(message: string, source?: SourceLocation): Finding {
  const remedy = 'Split the app or the file, or remove the nesting, aliases or loops that multiply it.';
  return { rule: 'input.limit', message, remedy, source };
}

const SPENDS_PER_CLOCK_READING = 1024;

/** What one app may consume. No timer can stop synchronous code, so every loop over user input draws on this. */
export class Budget {
  /** When the host gives up, in milliseconds since the epoch. */
  readonly deadline: number;
  readonly #spent = new Map<Meter, number>();
  #spends = 0;
  #exhausted = false;

  constructor(deadline = Infinity) {
    this.deadline = deadline;
  }

  /** Once it is, a stage stops rather than report the same limit for every file that is left. */
  get exhausted(): boolean {
    return this.#exhausted;
  }

  spend(meter: Meter, amount = 1): void {
    const spent = (this.#spent.get(meter) ?? 0) + amount;
    this.#spent.set(meter, spent);
    if (spent > METERS[meter].limit) {
      this.#exhausted = true;
      throw new LimitExceeded(METERS[meter].excess);
    }
    if (++this.#spends % SPENDS_PER_CLOCK_READING === 0) this.checkDeadline();
  }

  checkDeadline(): void {
    if (Date.now() > this.deadline) throw new ToolError('The render did not finish before its deadline.');
  }
}
