import type { Spend } from '../source/budget.ts';
import { absent, checkDepth, checkLength, costOfText, fail, TemplateFailure } from './failure.ts';
import type { TemplateFunction } from './signature.ts';
import type { Branch, Command, Node, Operand, Pipeline, Template } from './syntax.ts';
import { costOf, isMap, isNil, isSlice, isTruthy, printValue, sortedEntries, typeName, type Value } from './values.ts';

export interface TemplateEnvironment {
  readonly functionNamed: (name: string) => TemplateFunction | undefined;
  readonly spend: Spend;
  /** How deeply evaluations are nested just now. Shared, since a function may evaluate another template. */
  readonly nesting: { depth: number };
  /** Go's option `missingkey`. Default: `zero`. */
  readonly missingKey?: 'zero' | 'invalid' | 'error';
}

export const NO_VALUE = '<no value>';

/** Innermost first. */
interface Variable {
  readonly name: string;
  value: Value;
  readonly outer?: Variable;
}

type Jump = 'break' | 'continue' | undefined;

function* counting(count: bigint): Generator<[Value, Value]> {
  for (let index = 0n; index < count; index++) yield [index, index];
}

function* numbered(items: readonly Value[]): Generator<[Value, Value]> {
  for (const [index, item] of items.entries()) yield [BigInt(index), item];
}

function noField(value: Value, before: readonly string[], field: string): never {
  const holder = before.length === 0 ? 'the value' : `.${before.join('.')}`;
  if (value === null) absent(`cannot read .${field}: ${holder} is not set`);
  return fail(`cannot read .${field}: ${holder} is a ${typeName(value)}`);
}

function readFields(start: Value, fields: readonly string[], { missingKey = 'zero' }: TemplateEnvironment): Value {
  let value = start;
  for (const [index, field] of fields.entries()) {
    if (value === undefined) break;
    if (!isMap(value)) noField(value, fields.slice(0, index), field);
    const isMissing = missingKey !== 'zero' && !value.has(field);
    if (isMissing && missingKey === 'error') absent(`.${fields.slice(0, index + 1).join('.')} is not set`);
    value = isMissing ? undefined : (value.get(field) ?? null);
  }
  return value;
}

/** Puts a function's name before its own complaint, but not before that of another template which it evaluated. */
function naming(name: string, call: () => Value): Value {
  try {
    return call();
  } catch (error) {
    const isOwn = error instanceof TemplateFailure && error.constructor === TemplateFailure;
    throw isOwn && error.kind !== 'runtime' ? new TemplateFailure(error.kind, `${name}: ${error.message}`) : error;
  }
}

class Evaluator {
  output = '';
  readonly #template: Template;
  readonly #environment: TemplateEnvironment;
  #variables: Variable;

  constructor(template: Template, data: Value, environment: TemplateEnvironment) {
    this.#template = template;
    this.#environment = environment;
    this.#variables = { name: '$', value: data };
  }

  #nested<T>(work: () => T): T {
    const { nesting, spend } = this.#environment;
    spend(1);
    checkDepth(nesting.depth);
    nesting.depth++;
    try {
      return work();
    } finally {
      nesting.depth--;
    }
  }

  run(nodes: readonly Node[], dot: Value): Jump {
    return this.#nested(() => {
      for (const node of nodes) {
        const jump = this.#node(node, dot);
        if (jump) return jump;
      }
      return undefined;
    });
  }

  #node(node: Node, dot: Value): Jump {
    switch (node.kind) {
      case 'text':
        this.#write(node.text);
        return undefined;
      case 'action':
        this.#action(node.pipeline, dot);
        return undefined;
      case 'template':
        this.#invoke(node.name, node.pipeline && this.pipeline(node.pipeline, dot));
        return undefined;
      case 'break':
      case 'continue':
        return node.kind;
      default:
        return this.#branch(node, dot);
    }
  }

  #write(text: string): void {
    this.#environment.spend(1 + costOfText(text.length));
    checkLength(this.output.length + text.length);
    this.output += text;
  }

  #action(pipeline: Pipeline, dot: Value): void {
    const value = this.pipeline(pipeline, dot);
    if (pipeline.variables.length > 0) return;
    this.#environment.spend(costOf(value));
    this.#write(isNil(value) ? NO_VALUE : printValue(value));
  }

  #invoke(name: string, dot: Value): void {
    const outer = this.#variables;
    this.#variables = { name: '$', value: dot };
    this.run(this.#template.definitions.get(name) ?? fail(`template "${name}" is not defined`), dot);
    this.#variables = outer;
  }

  #branch(branch: Branch, dot: Value): Jump {
    const outer = this.#variables;
    const value = this.pipeline(branch.pipeline, dot);
    let jump: Jump;
    if (branch.kind === 'range') jump = this.#range(branch, value) ? undefined : this.run(branch.otherwise, dot);
    else if (isTruthy(value)) jump = this.run(branch.body, branch.kind === 'with' ? value : dot);
    else jump = this.run(branch.otherwise, dot);
    this.#variables = outer;
    return jump;
  }

  #itemsOf(value: Value, variableCount: number): Iterable<[Value, Value]> {
    if (isNil(value)) return [];
    if (isSlice(value)) return numbered(value);
    if (typeof value === 'bigint' && variableCount < 2) return counting(value);
    if (!isMap(value)) return fail(`range cannot iterate over a ${typeName(value)}`);
    this.#environment.spend(costOf([...value.keys()]));
    return sortedEntries(value);
  }

  /** Whether there was anything to iterate over. */
  #range({ pipeline: { variables }, body }: Branch, value: Value): boolean {
    const outer = this.#variables;
    let ran = false;
    for (const [key, item] of this.#itemsOf(value, variables.length)) {
      ran = true;
      for (const [index, name] of variables.entries()) {
        this.#variable(name).value = index === variables.length - 1 ? item : key;
      }
      const jump = this.run(body, item);
      this.#variables = outer;
      if (jump === 'break') break;
    }
    return ran;
  }

  #variable(name: string): Variable {
    for (let variable: Variable | undefined = this.#variables; variable; variable = variable.outer) {
      this.#environment.spend(1);
      if (variable.name === name) return variable;
    }
    return fail(`undefined variable ${name}`);
  }

  pipeline({ commands, variables, assigns }: Pipeline, dot: Value): Value {
    let piped: Value[] = [];
    for (const command of commands) piped = [this.#command(command, dot, piped) ?? undefined];
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.#variable(name).value = value;
      else this.#variables = { name, value, outer: this.#variables };
    }
    return value;
  }

  #command(command: Command, dot: Value, piped: readonly Value[]): Value {
    const { term, fields } = command.head;
    if (term.kind === 'function' && fields.length === 0) return this.#call(term.name, command.args, dot, piped);
    if (command.args.length + piped.length > 0) fail('only a function takes arguments');
    if (term.kind === 'constant' && term.value === null) fail('nil is not a command');
    return this.#operand(command.head, dot);
  }

  #operand({ term, fields }: Operand, dot: Value): Value {
    this.#environment.spend(1 + fields.length);
    switch (term.kind) {
      case 'constant':
        return term.value;
      case 'dot':
        return readFields(dot, fields, this.#environment);
      case 'variable':
        return readFields(this.#variable(term.name).value, fields, this.#environment);
      case 'function':
        return readFields(this.#call(term.name, [], dot, []), fields, this.#environment);
      default:
        return readFields(
          this.#nested(() => this.pipeline(term.pipeline, dot)),
          fields,
          this.#environment,
        );
    }
  }

  #call(name: string, operands: readonly Operand[], dot: Value, piped: readonly Value[]): Value {
    const { functionNamed, spend } = this.#environment;
    const called = functionNamed(name) ?? fail(`function "${name}" is not defined`);
    const count = operands.length + piped.length;
    if (count < called.arity || (count > called.arity && !called.variadic)) {
      fail(`${name} takes ${called.variadic ? 'at least ' : ''}${called.arity} arguments, not ${count}`);
    }
    const args: Value[] = [];
    for (const operand of operands) {
      const value = this.#operand(operand, dot);
      if (called.stopsAt?.(value)) return value;
      args.push(value);
    }
    const result = naming(name, () => called.call([...args, ...piped], spend));
    if (typeof result === 'string') checkLength(result.length);
    spend(1 + (typeof result === 'string' ? costOf(result) : 0));
    return result;
  }
}

/** What Go prints for `template`. */
export function executeTemplate(template: Template, data: Value, environment: TemplateEnvironment): string {
  const evaluator = new Evaluator(template, data, environment);
  evaluator.run(template.nodes, data);
  return evaluator.output;
}

export function evaluatePipeline(
  template: Template,
  pipeline: Pipeline,
  data: Value,
  environment: TemplateEnvironment,
): Value {
  return new Evaluator(template, data, environment).pipeline(pipeline, data);
}
