import { syntaxError } from './failure.ts';

export type TokenKind =
  'text' | 'open' | 'close' | 'field' | 'variable' | 'word' | 'string' | 'character' | 'number' | 'symbol' | 'end';

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  /** `.a.b` is one operand and `.a .b` is two. */
  readonly spaced: boolean;
}

const BLANKS = ' \t\r\n';
const CLOSE = /[ \t\r\n]-\}\}|\}\}/y;
const AFTER_NAME = /[ \t\r\n.,|:()]|\}\}|$/y;
const PATTERNS: readonly (readonly [TokenKind, RegExp])[] = [
  ['number', /(?:[+-]|(?=\.?\d))(?:[eEpP][+-]|[\w.])*/y],
  ['field', /\.[\p{L}\p{Nd}_]*/uy],
  ['variable', /\$[\p{L}\p{Nd}_]*/uy],
  ['word', /[\p{L}_][\p{L}\p{Nd}_]*/uy],
  ['symbol', /:=|[=|(),]/y],
];

function matchAt(pattern: RegExp, source: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.exec(source)?.[0];
}

function isBlank(source: string, position: number): boolean {
  return BLANKS.includes(source[position] ?? 'none');
}

function quotedAt(source: string, start: number): string {
  const quote = source[start];
  for (let position = start + 1; position < source.length; position++) {
    if (source[position] === quote) return source.slice(start, position + 1);
    if (quote === '`') continue;
    if (source[position] === '\\') position++;
    if (source[position] === '\n') break;
  }
  return syntaxError(`unterminated ${quote} quote`);
}

function tokenAt(source: string, position: number, spaced: boolean): Token {
  const first = source.charAt(position);
  if (first === '') syntaxError('unclosed action: }} is missing');
  if ('"`\''.includes(first)) {
    return { kind: first === "'" ? 'character' : 'string', text: quotedAt(source, position), spaced };
  }
  for (const [kind, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, position);
    if (!text) continue;
    const after = position + text.length;
    if (kind !== 'symbol' && kind !== 'number' && matchAt(AFTER_NAME, source, after) === undefined) {
      const hint = kind === 'field' && source[after] === '-' ? '; read such a key with index' : '';
      syntaxError(`bad character ${JSON.stringify(source[after])} after ${text}${hint}`);
    }
    return { kind, text, spaced };
  }
  return syntaxError(`unexpected ${JSON.stringify(first)}`);
}

/** Steps over a closing delimiter, and over the blanks that its trim mark removes. */
function afterClose(source: string, position: number, close: string): number {
  let next = position + close.length;
  while (close !== '}}' && isBlank(source, next)) next++;
  return next;
}

function skipComment(source: string, start: number): number {
  const end = source.indexOf('*/', start + 2);
  if (end < 0) syntaxError('unclosed comment');
  const close = matchAt(CLOSE, source, end + 2) ?? syntaxError('a comment must end at the closing delimiter');
  return afterClose(source, end + 2, close);
}

function lexAction(source: string, start: number, tokens: Token[]): number {
  if (source.startsWith('/*', start)) return skipComment(source, start);
  tokens.push({ kind: 'open', text: '{{', spaced: false });
  for (let position = start; ; ) {
    const close = matchAt(CLOSE, source, position);
    if (close) {
      tokens.push({ kind: 'close', text: '}}', spaced: true });
      return afterClose(source, position, close);
    }
    if (isBlank(source, position)) {
      position++;
      continue;
    }
    const token = tokenAt(source, position, isBlank(source, position - 1));
    tokens.push(token);
    position += token.text.length;
  }
}

export function tokenise(source: string): Token[] {
  const tokens: Token[] = [];
  for (let position = 0; position < source.length; ) {
    const open = source.indexOf('{{', position);
    const trims = open >= 0 && source[open + 2] === '-' && isBlank(source, open + 3);
    let end = open < 0 ? source.length : open;
    while (trims && end > position && isBlank(source, end - 1)) end--;
    if (end > position) tokens.push({ kind: 'text', text: source.slice(position, end), spaced: false });
    if (open < 0) break;
    position = lexAction(source, open + (trims ? 4 : 2), tokens);
  }
  return tokens;
}
