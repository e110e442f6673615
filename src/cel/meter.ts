import type { Budget } from '../source/budget.ts';
import { CelError } from './trouble.ts';

/** The API server's limits: for one expression, and for all those of a policy or a CRD on one object. */
const EXPRESSION_COST = 1_000_000;
const TOTAL_COST = 10_000_000;
/** The server's measure misses what shared lists and long patterns really take, so work has a limit of its own. */
const EXPRESSION_WORK = 20_000_000;
const WORK_PER_BUDGET_STEP = 16;
const UNBILLED_WORK = 4096;

/** Ends an evaluation whatever surrounds it. */
export class TooCostly extends CelError {}

/** Counts the cost of expressions as the API server does, and draws the work that they take from the app's budget. */
export class Meter {
  /** The server charges `+` and `in` by size only where it knew the operands' types beforehand. */
  readonly isTyped: boolean;
  readonly #budget: Budget;
  #total = 0;
  #cost = 0;
  #work = 0;
  #unbilled = 0;

  constructor(budget: Budget, operands: 'typed' | 'untyped') {
    this.#budget = budget;
    this.isTyped = operands === 'typed';
  }

  get isExhausted(): boolean {
    return this.#total > TOTAL_COST;
  }

  charge(cost: number): void {
    this.#cost += cost;
    this.#total += cost;
    if (this.#cost > EXPRESSION_COST) throw new TooCostly("its cost passes the API server's limit of one million");
    if (this.isExhausted)
      throw new TooCostly("all expressions together pass the API server's cost limit of ten million");
    this.work(1);
  }

  /** A unit is about one operator, or sixteen characters read. */
  work(amount: number): void {
    this.#work += amount;
    if (this.#work > EXPRESSION_WORK) throw new TooCostly('it takes more than 20 million steps', 'unsupported');
    this.#unbilled += amount;
    if (this.#unbilled > UNBILLED_WORK) this.#bill();
  }

  #bill(): void {
    const steps = this.#unbilled / WORK_PER_BUDGET_STEP;
    this.#unbilled = 0;
    this.#budget.spend('steps', steps);
  }

  /** An expression may start another, as for a variable, and each has the limits to itself. */
  measure<Result>(expression: () => Result): Result {
    const [cost, work] = [this.#cost, this.#work];
    this.#cost = this.#work = 0;
    try {
      return expression();
    } finally {
      this.#cost = cost;
      this.#work = work;
      this.#bill();
    }
  }
}
