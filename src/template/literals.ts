import { syntaxError } from './failure.ts';

const ESCAPE_LETTERS = 'abfnrtv\\';
const ESCAPED = '\x07\b\f\n\r\t\v\\';
const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{3}|.)|[^\\]+/gs;
const INTEGER = /^(?:0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO]?(?:_?[0-7])+|0|[1-9](?:_?\d)*)$/;
const FLOAT = /^(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const LONGEST_NUMBER = 400;

/** What one piece of a quoted literal stands for: text, or a single byte. */
function unescaped(piece: string, quote: string): string | number {
  const letter = piece[1] ?? '';
  if (piece[0] !== '\\') return piece;
  if (letter === quote) return quote;
  if (piece.length === 2) return ESCAPED[ESCAPE_LETTERS.indexOf(letter)] ?? syntaxError(`unknown escape ${piece}`);
  const isOctal = !'xuU'.includes(letter);
  const code = isOctal ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
  const isByte = isOctal || letter === 'x';
  if (code > (isByte ? 0xff : 0x10ffff) || (code >= 0xd800 && code < 0xe000)) syntaxError(`bad escape ${piece}`);
  return isByte ? code : String.fromCodePoint(code);
}

function piecesOf(literal: string): (string | number)[] {
  return (literal.slice(1, -1).match(ESCAPE) ?? []).map((piece) => unescaped(piece, literal.charAt(0)));
}

export function readString(literal: string): string {
  if (literal[0] === '`') return literal.slice(1, -1).replaceAll('\r', '');
  if (!literal.includes('\\')) return literal.slice(1, -1);
  const bytes = piecesOf(literal).map((piece) => (typeof piece === 'number' ? Buffer.of(piece) : Buffer.from(piece)));
  return Buffer.concat(bytes).toString();
}

export function readCharacter(literal: string): bigint {
  const codes = piecesOf(literal).flatMap((piece) =>
    typeof piece === 'number' ? piece : [...piece].map((character) => character.codePointAt(0)),
  );
  return codes.length === 1 ? BigInt(codes[0] ?? 0) : syntaxError(`malformed character constant ${literal}`);
}

export function readNumber(literal: string): bigint | number {
  if (literal.length > LONGEST_NUMBER) syntaxError('a number is too long');
  const unsigned = literal.replace(/^[+-]/, '');
  const isNegative = literal[0] === '-';
  if (INTEGER.test(unsigned)) {
    const magnitude = BigInt(unsigned.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
    const value = isNegative ? -magnitude : magnitude;
    return BigInt.asIntN(64, value) === value ? value : syntaxError(`${literal} overflows an integer`);
  }
  const digits = unsigned.replace(/(?<=\d)_(?=\d)/g, '');
  const isFloat = FLOAT.test(digits) && /[.eE]/.test(digits) && Number.isFinite(Number(digits));
  if (!isFloat) syntaxError(`bad number ${literal}`);
  return isNegative ? -Number(digits) : Number(digits);
}

export function isPrintable(character: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
}

function escaped(character: string): string {
  const letter = ESCAPE_LETTERS[ESCAPED.indexOf(character)];
  if (letter) return `\\${letter}`;
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  if (code < 0x80) return `\\x${hex.padStart(2, '0')}`;
  return code < 0x10000 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Go's `%q`. */
export function quoteText(text: string, quote: string, asciiOnly: boolean): string {
  const body = text.replace(/[^ -~]|["'\\]/gu, (character) => {
    if (character === '"' || character === "'") return character === quote ? `\\${quote}` : character;
    return character !== '\\' && !asciiOnly && isPrintable(character) ? character : escaped(character);
  });
  return `${quote}${body}${quote}`;
}
