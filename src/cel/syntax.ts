import { createRequire } from 'node:module';
import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { once } from '../api/kind.ts';
import { refuse } from './trouble.ts';
import { Opaque, type Value } from './values.ts';

/** An item of a literal. One that is optional, as in `[?a]`, is left out when it has no value. */
export interface Item {
  readonly value: Expr;
  readonly isOptional: boolean;
}

export type LoopMacro = keyof typeof LOOPS;

/** An expression with its macros recognised. A method's name starts with a dot, and its receiver is the first argument. */
export type Expr =
  | { readonly op: 'literal'; readonly value: Value }
  | { readonly op: 'name'; readonly name: string }
  | {
      readonly op: 'select';
      readonly owner: Expr;
      readonly key: Expr;
      readonly form: '.' | '.?' | '[]' | '[?]' | 'has';
    }
  | { readonly op: 'list'; readonly items: readonly Item[] }
  | { readonly op: 'map'; readonly entries: readonly (Item & { readonly key: Expr })[] }
  | { readonly op: '&&' | '||'; readonly terms: readonly Expr[] }
  | { readonly op: '?:'; readonly test: Expr; readonly yes: Expr; readonly no: Expr }
  | { readonly op: 'call'; readonly name: string; readonly args: readonly Expr[] }
  | { readonly op: 'bind' | 'optMap' | 'optFlatMap'; readonly name: string; readonly value: Expr; readonly body: Expr }
  | {
      readonly op: 'loop';
      readonly macro: LoopMacro;
      readonly range: Expr;
      readonly names: readonly string[];
      readonly filter: Expr | undefined;
      readonly body: Expr;
    };

export type ExprOf<Op extends Expr['op']> = Expr & { readonly op: Op };

/** For each count of arguments that a macro takes, how many of them are variables. */
const LOOPS = {
  all: { 2: 1, 3: 2 },
  exists: { 2: 1, 3: 2 },
  exists_one: { 2: 1, 3: 2 },
  existsOne: { 3: 2 },
  filter: { 2: 1 },
  map: { 2: 1, 3: 1 },
  sortBy: { 2: 1 },
  transformList: { 3: 2, 4: 2 },
  transformMap: { 3: 2, 4: 2 },
  transformMapEntry: { 3: 2, 4: 2 },
} as const;

/** The types that an expression can name, and what `typeOf` calls them. */
const TYPE_NAMES: ReadonlyMap<string, string> = new Map([
  ...'bool bytes double int list map null_type string type uint'.split(' ').map((name) => [name, name] as const),
  ['optional_type', 'optional'],
  ['google.protobuf.Duration', 'duration'],
  ['google.protobuf.Timestamp', 'timestamp'],
  ['net.IP', 'IP'],
  ['net.CIDR', 'CIDR'],
]);

const QUALIFIED_FUNCTION = /^(?:(?:optional|sets|strings|lists)\.\w+|ip\.isCanonical|format\.(?!validate$)\w+)$/;
const LONGEST_EXPRESSION = 100_000;
const DEEPEST = 500;

/** The library reads neither `[?a]` nor `.5`. So the first is written as a choice on this name, and the second gets its 0. */
const OPTIONAL_MARK = '__optional__';
const COMMENT = '//.*';
const RAW_TEXT = String.raw`\b[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*')`;
const TEXT = String.raw`"""(?:\\[^]|[^\\])*?(?:"""|$)|'''(?:\\[^]|[^\\])*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`;
const TOKEN = new RegExp(String.raw`${COMMENT}|${RAW_TEXT}|${TEXT}|[[{,]\s*\?|(?<![\w)\]])\.(?=\d)`, 'g');

function respell(token: string): string {
  if (token === '.') return '0.';
  if (/^[rR]/.test(token)) return JSON.stringify(token.slice(...(/^.(?:"""|''')/.test(token) ? [4, -3] : [2, -1])));
  if (token.startsWith('//')) return '';
  return /^[[{,]/.test(token) ? `${token.slice(0, -1)}${OPTIONAL_MARK} ? 0 : ` : token;
}

const parser = once((): Environment => {
  const cel: typeof import('@marcbachmann/cel-js') = createRequire(import.meta.url)('@marcbachmann/cel-js');
  const limits = { maxListElements: LONGEST_EXPRESSION, maxMapEntries: LONGEST_EXPRESSION };
  return new cel.Environment({ enableOptionalTypes: true, limits });
});

function literal(value: Value): Expr {
  return { op: 'literal', value };
}

function dottedName(node: ASTNode, parts = 3): string {
  if (node.op === 'id') return node.args;
  return node.op === '.' && parts > 1 ? `${dottedName(node.args[0], parts - 1)}.${node.args[1]}` : '?';
}

function variableIn(node: ASTNode | undefined, macro: string): string {
  return node?.op === 'id' ? node.args : refuse(`${macro}() needs a plain name for its variable`);
}

/** Turns the library's tree into ours. */
class Reader {
  readonly #bound: string[] = [];
  #depth = 0;

  read(node: ASTNode): Expr {
    if (++this.#depth > DEEPEST) refuse('it is nested too deeply');
    const name = dottedName(node);
    const type = this.#bound.includes(name) ? undefined : TYPE_NAMES.get(name);
    const expr = type ? literal(new Opaque('type', type)) : this.#convert(node);
    this.#depth--;
    return expr;
  }

  #all(nodes: readonly ASTNode[]): Expr[] {
    return nodes.map((node) => this.read(node));
  }

  #within(names: readonly string[], node: ASTNode): Expr {
    this.#bound.push(...names);
    const expr = this.read(node);
    this.#bound.length -= names.length;
    return expr;
  }

  #item(node: ASTNode): Item {
    const marked = node.op === '?:' && dottedName(node.args[0]) === OPTIONAL_MARK ? node.args[2] : undefined;
    return { value: this.read(marked ?? node), isOptional: marked !== undefined };
  }

  #terms(node: ASTNode & { op: '&&' | '||' }): Expr[] {
    const terms: ASTNode[] = [];
    let rest: ASTNode = node;
    for (; (rest.op === '&&' || rest.op === '||') && rest.op === node.op; rest = rest.args[0]) terms.push(rest.args[1]);
    return this.#all([rest, ...terms.reverse()]);
  }

  #function(name: string, nodes: readonly ASTNode[]): Expr {
    const args = this.#all(nodes);
    const [field] = args;
    if (name !== 'has') return { op: 'call', name, args };
    const isField = args.length === 1 && field?.op === 'select' && field.form === '.';
    return isField ? { ...field, form: 'has' } : refuse('has() takes one field, as in has(a.b)');
  }

  #loop(macro: LoopMacro, receiver: ASTNode, nodes: readonly ASTNode[]): Expr {
    const counts: Readonly<Record<number, number>> = LOOPS[macro];
    const count = counts[nodes.length] ?? refuse(`${macro}() does not take ${nodes.length} arguments`);
    const names = nodes.slice(0, count).map((node) => variableIn(node, macro));
    const [body, filter] = nodes
      .slice(count)
      .map((node) => this.#within(names, node))
      .reverse() as [Expr, Expr?];
    return { op: 'loop', macro, range: this.read(receiver), names, filter, body };
  }

  #binding(
    op: 'bind' | 'optMap' | 'optFlatMap',
    [variable, value, body, ...more]: readonly (ASTNode | undefined)[],
  ): Expr {
    const name = variableIn(variable, op);
    if (!value || !body || more.length > 0) refuse(`${op}() has the wrong number of arguments`);
    return { op, name, value: this.read(value), body: this.#within([name], body) };
  }

  #method(name: string, receiver: ASTNode, nodes: readonly ASTNode[]): Expr {
    const qualified = `${dottedName(receiver)}.${name}`;
    if (QUALIFIED_FUNCTION.test(qualified) && !this.#bound.includes(dottedName(receiver)))
      return this.#function(qualified, nodes);
    if (qualified === 'cel.bind') return this.#binding('bind', nodes);
    if (name === 'optMap' || name === 'optFlatMap') return this.#binding(name, [nodes[0], receiver, ...nodes.slice(1)]);
    if (Object.hasOwn(LOOPS, name)) return this.#loop(name as LoopMacro, receiver, nodes);
    return this.#function(`.${name}`, [receiver, ...nodes]);
  }

  #convert(node: ASTNode): Expr {
    switch (node.op) {
      case 'value': {
        const value = node.args;
        const isUnsigned = typeof value === 'object' && value !== null && !(value instanceof Uint8Array);
        return literal(isUnsigned ? new Opaque('uint', value.valueOf()) : value);
      }
      case 'id':
        return node.args === OPTIONAL_MARK ? refuse('it has a ? out of place') : { op: 'name', name: node.args };
      case '.':
      case '.?':
        return { op: 'select', owner: this.read(node.args[0]), key: literal(node.args[1]), form: node.op };
      case '[]':
      case '[?]': {
        const { value: key, isOptional } = this.#item(node.args[1]);
        return { op: 'select', owner: this.read(node.args[0]), key, form: isOptional ? '[?]' : '[]' };
      }
      case 'call':
        return this.#function(...node.args);
      case 'rcall':
        return this.#method(...node.args);
      case 'list':
        return { op: 'list', items: node.args.map((item) => this.#item(item)) };
      case 'map': {
        const entries = node.args.map(([written, value]) => {
          const { value: key, isOptional } = this.#item(written);
          return { key, value: this.read(value), isOptional };
        });
        return { op: 'map', entries };
      }
      case '?:':
        return { op: '?:', test: this.read(node.args[0]), yes: this.read(node.args[1]), no: this.read(node.args[2]) };
      case '&&':
      case '||':
        return { op: node.op, terms: this.#terms(node) };
      case '!_':
      case '-_':
        return this.#function(node.op.charAt(0), [node.args]);
      default:
        return this.#function(node.op, node.args);
    }
  }
}

function parseTree(expression: string): ASTNode {
  try {
    return parser().parse(expression.replace(TOKEN, respell)).ast;
  } catch (error) {
    if (error instanceof RangeError) refuse('it is nested too deeply');
    // The library's message quotes the source as it was respelt.
    if (error instanceof Error && 'summary' in error) refuse(`its syntax is wrong (${error.summary})`);
    throw error;
  }
}

export function parse(expression: string): Expr {
  if (expression.length > LONGEST_EXPRESSION) refuse('it is longer than 100,000 characters');
  return new Reader().read(parseTree(expression));
}
