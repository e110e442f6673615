/** One `${…}`. `operator` is empty for a bare name, and `length` for `${#name}`. */
export interface Placeholder {
  readonly name: string;
  readonly operator: PlaceholderOperator;
  readonly operands: readonly TextPart[];
}

export type TextPart = string | Placeholder;

export interface Malformed {
  readonly problem: string;
  /** Where the outermost placeholder opens. */
  readonly offset: number;
}

// Each list has the longer spelling first.
const DEFAULTS = [':=', ':-', ':?', ':+', '='] as const;
const CASES = ['^^', ',,', '^,', ',^', '^', ','] as const;
const TRIMS = ['##', '%%', '#', '%'] as const;
const REPLACEMENTS = ['//', '/#', '/%', '/'] as const;
const OPERATORS = [...DEFAULTS, ...CASES, ...TRIMS, ...REPLACEMENTS, ':'] as const;

export type PlaceholderOperator = (typeof OPERATORS)[number] | 'length' | '';

const DEEPEST_NESTING = 32;
const NAME = /[\p{L}\p{Nd}_]+/uy;
const ESCAPES: readonly string[] = ['$$', '\\/', '\\\\'];

const isAmong = (operators: readonly PlaceholderOperator[], operator: PlaceholderOperator): boolean =>
  operators.includes(operator);

export function givesDefault(operator: PlaceholderOperator): boolean {
  return isAmong(DEFAULTS, operator);
}

class Refusal extends Error {}

class Parser {
  position = 0;
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  take(token: string): boolean {
    if (!this.text.startsWith(token, this.position)) return false;
    this.position += token.length;
    return true;
  }

  at(token: string): boolean {
    return this.text.startsWith(token, this.position);
  }

  /** Reads from just after `${` to just after its `}`. */
  placeholder(depth: number): Placeholder {
    if (depth > DEEPEST_NESTING) throw new Refusal(`placeholders are nested more than ${DEEPEST_NESTING} deep`);
    const isLength = this.take('#');
    NAME.lastIndex = this.position;
    const name = NAME.exec(this.text)?.[0];
    if (name === undefined) throw new Refusal('a variable name must follow "${"');
    this.position += name.length;

    const operator = isLength ? 'length' : (OPERATORS.find((candidate) => this.take(candidate)) ?? '');
    const operands = this.operands(operator, depth);
    if (!this.take('}')) throw new Refusal('the closing brace is missing, or Flux has no such operator');
    return { name, operator, operands };
  }

  operands(operator: PlaceholderOperator, depth: number): TextPart[] {
    if (givesDefault(operator)) {
      const parts: TextPart[] = [];
      while (this.position < this.text.length && !this.at('}')) parts.push(this.operand(depth, '}'));
      return parts;
    }
    if (isAmong(TRIMS, operator)) return [this.operand(depth, '}')];
    if (isAmong(REPLACEMENTS, operator)) {
      const pattern = this.operand(depth, '/', ESCAPES);
      if (!this.skipAll('/')) throw new Refusal('a replacement is written ${name/old/new}');
      return this.at('}') ? [pattern] : [pattern, this.operand(depth, '}', ESCAPES)];
    }
    if (operator !== ':') return [];
    const offset = this.operand(depth, ':}');
    return this.skipAll(':') ? [offset, this.operand(depth, '}')] : [offset];
  }

  /** An operand is either text or one placeholder, never a mixture. */
  operand(depth: number, terminators: string, escapes: readonly string[] = []): TextPart {
    if (this.take('${')) return this.placeholder(depth + 1);
    let literal = '';
    while (this.position < this.text.length && !this.at('${')) {
      if (escapes.some((pair) => this.at(pair))) this.position++;
      else if (terminators.includes(this.text.charAt(this.position))) break;
      literal += this.text.charAt(this.position++);
    }
    if (literal === '') throw new Refusal('the operator lacks its operand');
    return literal;
  }

  skipAll(character: string): boolean {
    const start = this.position;
    while (this.at(character)) this.position++;
    return this.position > start;
  }
}

/** Splits text as Flux's post-build substitution does: `$$` is a dollar, and `$name` is only text. */
export function parseTemplate(text: string): readonly TextPart[] | Malformed {
  const parser = new Parser(text);
  const parts: TextPart[] = [];
  const marks = /\$[${]/g;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const escaped = mark[0] === '$$';
    const literal = text.slice(parser.position, escaped ? mark.index + 1 : mark.index);
    if (literal !== '') parts.push(literal);
    parser.position = marks.lastIndex;
    try {
      if (!escaped) parts.push(parser.placeholder(1));
    } catch (error) {
      if (error instanceof Refusal) return { problem: error.message, offset: mark.index };
      throw error;
    }
    marks.lastIndex = parser.position;
  }
  if (parser.position < text.length) parts.push(text.slice(parser.position));
  return parts;
}
