import { isUtf8 } from 'node:buffer';
import { matchingPrefixes } from './glob.ts';
import type { PlaceholderOperator } from './grammar.ts';

/** Why an operator has no result. It never quotes the value, which may be secret. */
export interface Inapplicable {
  readonly problem: string;
}

type Operation = (value: string, operands: readonly string[]) => string | Inapplicable;

/** Go maps case one character at a time, so `ß` does not become `SS`. */
function recase(value: string, pattern: RegExp, method: 'toUpperCase' | 'toLowerCase'): string {
  return value.replace(pattern, (character) => {
    const changed = character[method]();
    return changed.length === character.length ? changed : character;
  });
}

function integerOf(text: string): number | undefined {
  return /^[+-]?\d{1,18}$/.test(text) ? Number(text) : undefined;
}

/** Flux counts bytes, and keeps the whole value when an operand is no integer. */
const substring: Operation = (value, [offsetText = '', lengthText]) => {
  const bytes = Buffer.from(value);
  const offset = integerOf(offsetText);
  const length = lengthText === undefined ? bytes.length : integerOf(lengthText);
  if (offset === undefined || length === undefined) return value;
  const start = offset < 0 ? Math.max(0, bytes.length + offset) : offset;
  if (length < 0 && start + length < bytes.length) return { problem: 'its length is negative' };
  const part = bytes.subarray(start, start + length);
  return isUtf8(part) ? part.toString() : { problem: 'it counts bytes, and would cut a character in two' };
};

/** Flux trims a suffix by reversing both the value and the pattern, so a `[a-z]` never matches there. */
function trim(side: 'prefix' | 'suffix', extent: 'shortest' | 'longest'): Operation {
  const orient = (characters: string[]): string[] => (side === 'suffix' ? characters.reverse() : characters);
  return (value, [pattern = '']) => {
    const characters = orient([...value]);
    const length = matchingPrefixes(orient([...pattern]), characters).at(extent === 'shortest' ? 0 : -1);
    return orient(characters.slice(length)).join('');
  };
}

const replaceEvery: Operation = (value, [old = '', replacement = '']) =>
  (old === '' ? ['', ...value, ''] : value.split(old)).join(replacement);

const orDefault: Operation = (value, operands) => value || operands.join('');
const unchanged: Operation = (value) => value;

/** Where these differ from a shell's, they follow Flux. */
export const OPERATIONS: Readonly<Record<PlaceholderOperator, Operation>> = {
  '': unchanged,
  length: (value) => String(Buffer.byteLength(value)),
  '=': orDefault,
  ':=': orDefault,
  ':-': orDefault,
  ':?': orDefault,
  ':+': orDefault,
  '^': (value) => recase(value, /^./su, 'toUpperCase'),
  '^^': (value) => recase(value, /./gsu, 'toUpperCase'),
  ',': (value) => recase(value, /^./su, 'toLowerCase'),
  ',,': (value) => recase(value, /./gsu, 'toLowerCase'),
  '^,': unchanged,
  ',^': unchanged,
  ':': substring,
  '#': trim('prefix', 'shortest'),
  '##': trim('prefix', 'longest'),
  '%': trim('suffix', 'shortest'),
  '%%': trim('suffix', 'longest'),
  '/': (value, [old = '', replacement = '']) => value.replace(old, () => replacement),
  '//': replaceEvery,
  '/#': (value, [old = '', replacement]) =>
    replacement !== undefined && value.startsWith(old) ? replacement + value.slice(old.length) : value,
  '/%': (value, [old = '', replacement]) =>
    replacement !== undefined && value.endsWith(old) ? value.slice(0, value.length - old.length) + replacement : value,
};

/** An upper bound on the characters that an operation visits or writes, known before it runs. */
export function costOf(operator: PlaceholderOperator, value: string, operands: readonly string[]): number {
  const size = operands.reduce((sum, operand) => sum + operand.length, 1);
  const multiplies = operator === '//' || /^[#%]/.test(operator);
  return multiplies ? (value.length + 1) * size : value.length + size;
}
