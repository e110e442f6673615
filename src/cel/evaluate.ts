import { type Code, compile } from './compile.ts';
import type { Meter } from './meter.ts';
import { type Expr, parse } from './syntax.ts';
import { CelError, type Trouble } from './trouble.ts';
import type { Value } from './values.ts';

const MOST_CACHED = 5_000;
const LONGEST_MESSAGE = 5 * 1024;
const LONGEST_SHOWN = 300;

export type CelResult = { readonly value: Value } | Trouble;

/** What an expression is run with. */
export interface Activation {
  /** `object`, `self` and the like. Nothing for a name that means nothing. */
  readonly input: (name: string) => CelResult | undefined;
  readonly meter: Meter;
}

export interface Program {
  readonly expr: Expr;
  readonly code: Code;
  /** The names that it expects its activation to know. */
  readonly inputs: ReadonlySet<string>;
}

export function troubleIn(error: unknown): Trouble {
  if (error instanceof CelError) return error.outcome;
  // Variables can nest values and calls to any depth.
  if (error instanceof RangeError) return { trouble: 'unsupported', reason: 'it is nested too deeply' };
  throw error;
}

export function unwrap(result: CelResult): Value {
  if ('trouble' in result) throw new CelError(result.reason, result.trouble);
  return result.value;
}

function build(expression: string): Program | Trouble {
  try {
    const [expr, inputs] = [parse(expression), new Set<string>()];
    return { expr, code: compile(expr, { locals: [], inputs }), inputs };
  } catch (error) {
    return troubleIn(error);
  }
}

const programs = new Map<string, Program | Trouble>();

export function programOf(expression: string): Program | Trouble {
  let program = programs.get(expression);
  if (!program) {
    if (programs.size >= MOST_CACHED) programs.clear();
    program = build(expression);
    programs.set(expression, program);
  }
  return program;
}

export function evaluate(expression: string, { input, meter }: Activation): CelResult {
  if (!programs.has(expression)) meter.work(expression.length);
  const program = programOf(expression);
  if ('trouble' in program) return program;
  const inputOf = (name: string): Value =>
    unwrap(input(name) ?? { trouble: 'unsupported', reason: `${name} is not defined` });
  try {
    return { value: meter.measure(() => program.code({ input: inputOf, meter, locals: [] })) };
  } catch (error) {
    return troubleIn(error);
  }
}

export function evaluateCondition(expression: string, activation: Activation): boolean | Trouble {
  const result = evaluate(expression, activation);
  if ('trouble' in result) return result;
  return typeof result.value === 'boolean'
    ? result.value
    : { trouble: 'failed', reason: 'the result is neither true nor false' };
}

/** Nothing where the API server would fall back on the plain message. */
export function evaluateMessage(expression: string | undefined, activation: Activation): string | undefined {
  const result = expression ? evaluate(expression, activation) : undefined;
  const text = result && 'value' in result && typeof result.value === 'string' ? result.value.trim() : '';
  return text !== '' && text.length <= LONGEST_MESSAGE && !text.includes('\n') ? text : undefined;
}

/** For a report. */
export function oneLine(expression: string): string {
  const line = expression.trim().replace(/\s+/g, ' ');
  return line.length > LONGEST_SHOWN ? `${line.slice(0, LONGEST_SHOWN)}...` : line;
}
