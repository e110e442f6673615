import { createRequire } from 'node:module';
import type { Environment } from '@marcbachmann/cel-js';
import { listFunctions } from './lists.ts';
import { CelQuantity, quantityFunctions } from './quantities.ts';
import { rewrite } from './rewrite.ts';
import { stringFunctions } from './strings.ts';
import { CelFailure, type CelFunctions, equals, weightOf } from './values.ts';

/** The budget of one policy on one object, with its variables. */
export const MOST_COST = 5_000_000;
const MOST_CACHED = 5_000;

/**
 * `failed` is an error that the API server would also meet. `unsupported` is an expression that does not compile here.
 * `unknown` needs a fact that a render does not have.
 */
export type Trouble = { readonly trouble: 'failed' | 'unsupported' | 'unknown'; readonly reason: string };
export type CelResult = { readonly value: unknown } | Trouble;

/** What a policy's expressions can read. */
export interface Activation {
  /** `object`, `params` and the like. */
  readonly input: (name: string) => CelResult;
  readonly variable: (name: string) => CelResult;
  readonly budget: { left: number };
}

/** Carries a variable's or an input's trouble through the library, where `||` and `&&` may yet absorb it. */
export class Propagated extends Error {
  readonly outcome: Trouble;

  constructor(outcome: Trouble) {
    super(outcome.reason);
    this.outcome = outcome;
  }
}

type Program = (() => unknown) | Trouble;

interface Engine {
  readonly environment: Environment;
  readonly programs: Map<string, Program>;
  /** The library's functions get no context, so they find the running evaluation here. */
  readonly running: Activation[];
}

const OVER_BUDGET: Trouble = { trouble: 'unsupported', reason: `it takes more than ${MOST_COST} steps` };

function unwrap(outcome: CelResult): unknown {
  if ('trouble' in outcome) throw new Propagated(outcome);
  return outcome.value;
}

function startEngine(): Engine {
  const cel: typeof import('@marcbachmann/cel-js') = createRequire(import.meta.url)('@marcbachmann/cel-js');
  const running: Activation[] = [];
  const scope = (): Activation => running.at(-1) as Activation;
  const overBudget = new Propagated(OVER_BUDGET);
  const spend = (cost: number): void => {
    scope().budget.left -= cost;
    if (scope().budget.left < 0) throw overBudget;
  };
  const helpers: CelFunctions = {
    '_input(string): dyn': (name: string) => unwrap(scope().input(name)),
    '_variable(string): dyn': (name: string) => unwrap(scope().variable(name)),
    '_equals(dyn, dyn): bool': equals,
    '_weigh(dyn): dyn': (value: unknown) => {
      spend(weightOf(value));
      return value;
    },
    '_range(dyn, int): dyn': (items: unknown, bodyLength: bigint) => {
      if (!Array.isArray(items) && !(items instanceof Map))
        throw new CelFailure('only a list or a map can be looped over');
      spend((Array.isArray(items) ? items.length : items.size) * (1 + Number(bodyLength) / 8));
      return items;
    },
  };
  const environment = new cel.Environment({
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
    // Rewriting adds levels.
    limits: { maxDepth: 750 },
  }).registerType('Quantity', CelQuantity);
  const functions = { ...helpers, ...stringFunctions(spend), ...listFunctions(spend), ...quantityFunctions() };
  for (const [signature, handler] of Object.entries(functions)) {
    environment.registerFunction(signature, handler as (...args: unknown[]) => unknown);
  }
  return { environment, programs: new Map(), running };
}

/** The library's errors quote the rewritten source, which the user never wrote, and may quote a value. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) throw error;
  const summary = 'summary' in error && typeof error.summary === 'string' ? error.summary : error.message;
  return summary
    .replace(/\b_(sets|strings)_/g, '$1.')
    .replace(/\._(matches|join)\(/g, '.$1(')
    .replace(/^(\w+\(\) (?:type|conversion) error)\b.*/s, '$1');
}

function compile(environment: Environment, expression: string): Program {
  try {
    const program = environment.parse(rewrite(environment.parse(expression).ast));
    const { valid, error } = program.check();
    return valid ? program : { trouble: 'unsupported', reason: reasonOf(error) };
  } catch (error) {
    return { trouble: 'unsupported', reason: reasonOf(error) };
  }
}

let engine: Engine | undefined;

function programOf({ environment, programs }: Engine, expression: string): Program {
  let program = programs.get(expression);
  if (!program) {
    if (programs.size >= MOST_CACHED) programs.clear();
    program = compile(environment, expression);
    programs.set(expression, program);
  }
  return program;
}

/** Why an expression cannot be evaluated on any object, if that is so. */
export function findUnsupported(expression: string): string | undefined {
  engine ??= startEngine();
  const program = programOf(engine, expression);
  return 'trouble' in program ? program.reason : undefined;
}

export function evaluate(expression: string, scope: Activation): CelResult {
  engine ??= startEngine();
  const program = programOf(engine, expression);
  if ('trouble' in program) return program;
  engine.running.push(scope);
  try {
    const value = program();
    return scope.budget.left < 0 ? OVER_BUDGET : { value };
  } catch (error) {
    if (scope.budget.left < 0) return OVER_BUDGET;
    return error instanceof Propagated ? error.outcome : { trouble: 'failed', reason: reasonOf(error) };
  } finally {
    engine.running.pop();
  }
}
