import { fail } from '../trouble.ts';
import { Opaque, typeOf, type Value, weightOf } from '../values.ts';
import { type Functions, forTypes } from './functions.ts';
import { int, type Unsigned, uint } from './operators.ts';

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

function whole(value: number): bigint {
  return Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail('an integer overflows');
}

function parseInteger(text: string, pattern: RegExp): bigint {
  return pattern.test(text) ? BigInt(text) : fail('the text is not an integer');
}

function parseDouble(text: string): number {
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (text.toLowerCase() === 'nan') return Number.NaN;
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : fail('the text is not a number');
}

function parseBool(text: string): boolean {
  if (/^(?:1|t|true|TRUE|True)$/.test(text)) return true;
  return /^(?:0|f|false|FALSE|False)$/.test(text) ? false : fail('the text is neither true nor false');
}

/** Go's `%g`. */
export function doubleText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : '+'}Inf`;
  const isPlain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
  return isPlain ? String(value) : value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

function decode(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  return Buffer.from(text).equals(bytes) ? text : fail('the bytes are not UTF-8');
}

export function conversionFunctions(): Functions {
  return {
    ...forTypes('bool bytes double duration int string timestamp uint', 'T(T): T', (value: Value) => value),
    'dyn(dyn): dyn': (value: Value) => value,
    'type(dyn): type': (value: Value) => new Opaque('type', typeOf(value)),
    'bool(string): bool': parseBool,
    'bytes(string): bytes': (text: string) => Buffer.from(text),
    'double(int): double': Number,
    'double(uint): double': ({ identity }: Unsigned) => Number(identity),
    'double(string): double': parseDouble,
    'int(uint): int': ({ identity }: Unsigned) => int(identity),
    'int(double): int': (value: number) => int(whole(value)),
    'int(string): int': (text: string) => int(parseInteger(text, /^[-+]?\d{1,100}$/)),
    'uint(int): uint': uint,
    'uint(double): uint': (value: number) => uint(value < 0 ? -1n : whole(value)),
    'uint(string): uint': (text: string) => uint(parseInteger(text, /^\d{1,100}$/)),
    ...forTypes('int bool', 'string(T): string', String),
    'string(uint): string': ({ identity }: Unsigned) => String(identity),
    'string(double): string': doubleText,
    'string(bytes): string'(bytes: Uint8Array) {
      this.work(weightOf(bytes));
      return decode(bytes);
    },
  };
}
