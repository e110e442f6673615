import { checkDepth, syntaxError } from './failure.ts';
import { type Token, tokenise } from './lexer.ts';
import { readCharacter, readNumber, readString } from './literals.ts';
import type { Branch, Command, Node, Operand, Pipeline, Template, Term } from './syntax.ts';

const END: Token = { kind: 'end', text: 'the end of the template', spaced: true };
const CONSTANTS: ReadonlyMap<string, boolean | null> = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const KEYWORDS: ReadonlySet<string> = new Set('if else end range with break continue define template block'.split(' '));

function isBare({ term, fields }: Operand): boolean {
  return term.kind === 'constant' || (term.kind === 'dot' && fields.length === 0);
}

class Parser {
  readonly #tokens: readonly Token[];
  readonly #definitions = new Map<string, readonly Node[]>();
  readonly #commands: Command[] = [];
  #position = 0;
  #depth = 0;
  #loops = 0;
  #variables = new Set(['$']);
  /** For each open block, the variables that end with it. */
  readonly #scopes: string[][] = [];

  constructor(source: string) {
    this.#tokens = tokenise(source);
  }

  parse(): Template {
    const nodes = this.#list();
    if (this.#peek() !== END) syntaxError(`unexpected {{ ${this.#peek().text} }}`);
    return { nodes, definitions: this.#definitions, commands: this.#commands };
  }

  #peek(ahead = 0): Token {
    return this.#tokens[this.#position + ahead] ?? END;
  }

  #next(): Token {
    return this.#tokens[this.#position++] ?? END;
  }

  #accept(text: string): boolean {
    const found = this.#peek().text === text && this.#peek().kind !== 'text';
    if (found) this.#position++;
    return found;
  }

  #expect(text: string): void {
    if (!this.#accept(text)) syntaxError(`expected ${text} but found ${this.#peek().text}`);
  }

  #nested<T>(parse: () => T): T {
    checkDepth(++this.#depth);
    const result = parse();
    this.#depth--;
    return result;
  }

  /** Stops in front of `else` or `end`, or at the end of the template. */
  #list(): Node[] {
    const nodes: Node[] = [];
    for (let token = this.#next(); token !== END; token = this.#next()) {
      if (token.kind === 'text') nodes.push({ kind: 'text', text: token.text });
      else if (['else', 'end'].includes(this.#peek().text)) break;
      else if (this.#depth === 0 && this.#accept('define')) this.#definition();
      else nodes.push(this.#action());
    }
    return nodes;
  }

  #action(): Node {
    const { text } = this.#peek();
    if (text === 'if' || text === 'with' || text === 'range') return this.#branch(text);
    if (text === 'template' || text === 'block') return this.#invocation();
    if (text !== 'break' && text !== 'continue') return { kind: 'action', pipeline: this.#pipeline('}}') };
    if (this.#loops === 0) syntaxError(`{{ ${text} }} outside {{ range }}`);
    this.#next();
    this.#expect('}}');
    return { kind: text };
  }

  #branch(kind: Branch['kind']): Branch {
    this.#next();
    this.#scopes.push([]);
    const pipeline = this.#pipeline('}}', kind === 'range');
    const loop = kind === 'range' ? 1 : 0;
    this.#loops += loop;
    const body = this.#nested(() => this.#list());
    this.#loops -= loop;
    const otherwise = this.#nested(() => this.#otherwise(kind));
    for (const name of this.#scopes.pop() ?? []) this.#variables.delete(name);
    return { kind, pipeline, body, otherwise };
  }

  #otherwise(kind: Branch['kind']): Node[] {
    let nodes: Node[] = [];
    if (this.#accept('else')) {
      // `else if` and `else with` share the one `end`.
      if (kind !== 'range' && this.#peek().text === kind) return [this.#branch(kind)];
      this.#expect('}}');
      nodes = this.#list();
    }
    this.#expect('end');
    this.#expect('}}');
    return nodes;
  }

  #templateName(): string {
    const { kind, text } = this.#next();
    return kind === 'string' ? readString(text) : syntaxError(`expected a quoted name but found ${text}`);
  }

  #definition(): void {
    const name = this.#templateName();
    this.#expect('}}');
    this.#define(name);
  }

  #define(name: string): void {
    const outer = [this.#variables, this.#loops] as const;
    [this.#variables, this.#loops] = [new Set(['$']), 0];
    this.#scopes.push([]);
    const nodes = this.#nested(() => this.#list());
    this.#scopes.pop();
    [this.#variables, this.#loops] = outer;
    this.#expect('end');
    this.#expect('}}');
    if (this.#definitions.has(name)) syntaxError(`template "${name}" is defined twice`);
    this.#definitions.set(name, nodes);
  }

  #invocation(): Node {
    const isBlock = this.#next().text === 'block';
    const name = this.#templateName();
    if (!isBlock && this.#accept('}}')) return { kind: 'template', name };
    const pipeline = this.#pipeline('}}');
    if (isBlock) this.#define(name);
    return { kind: 'template', name, pipeline };
  }

  #declaration(allowsTwo: boolean): Pick<Pipeline, 'variables' | 'assigns'> {
    const count = allowsTwo && this.#peek(1).text === ',' && this.#peek(2).kind === 'variable' ? 2 : 1;
    const operator = this.#peek(2 * count - 1).text;
    if (this.#peek().kind !== 'variable' || (operator !== ':=' && operator !== '=')) {
      return { variables: [], assigns: false };
    }
    const variables = [this.#peek().text, this.#peek(2).text].slice(0, count);
    this.#position += 2 * count;
    for (const name of variables) {
      if (!this.#variables.has(name)) this.#scopes.at(-1)?.push(name);
      this.#variables.add(name);
    }
    return { variables, assigns: operator === '=' };
  }

  #pipeline(closer: string, allowsTwo = false): Pipeline {
    const declaration = this.#declaration(allowsTwo);
    const commands: Command[] = [];
    while (!this.#accept(closer)) {
      const command = this.#command();
      if (commands.length > 0 && isBare(command.head)) syntaxError('only a function can follow |');
      commands.push(command);
      this.#commands.push(command);
    }
    if (commands.length === 0) syntaxError(`a value is missing before ${closer}`);
    return { ...declaration, commands };
  }

  #command(): Command {
    const head = this.#operand();
    const args: Operand[] = [];
    while (!this.#accept('|') && this.#peek().text !== ')' && this.#peek().kind !== 'close') {
      if (!this.#peek().spaced) syntaxError(`unexpected ${this.#peek().text}`);
      args.push(this.#operand());
    }
    return { head, args };
  }

  #operand(): Operand {
    const token = this.#next();
    const fields = token.kind === 'field' && token.text !== '.' ? [token.text.slice(1)] : [];
    const term = this.#term(token);
    while (this.#peek().kind === 'field' && this.#peek().text !== '.' && !this.#peek().spaced) {
      if (isBare({ term, fields })) syntaxError(`unexpected ${this.#peek().text} after ${token.text}`);
      fields.push(this.#next().text.slice(1));
    }
    return { term, fields };
  }

  #term({ kind, text }: Token): Term {
    if (kind === 'field') return { kind: 'dot' };
    if (kind === 'string') return { kind: 'constant', value: readString(text) };
    if (kind === 'number') return { kind: 'constant', value: readNumber(text) };
    if (kind === 'character') return { kind: 'constant', value: readCharacter(text) };
    if (kind === 'variable') {
      return this.#variables.has(text) ? { kind, name: text } : syntaxError(`undefined variable ${text}`);
    }
    if (text === '(') return { kind: 'group', pipeline: this.#nested(() => this.#pipeline(')')) };
    if (kind !== 'word' || KEYWORDS.has(text)) return syntaxError(`unexpected ${text}`);
    return CONSTANTS.has(text) ? { kind: 'constant', value: CONSTANTS.get(text) } : { kind: 'function', name: text };
  }
}

/** Go's `text/template` grammar. Which functions exist is the caller's to check, as a Katalog adds its own. */
export function parseTemplate(source: string): Template {
  return new Parser(source).parse();
}
