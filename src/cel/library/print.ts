import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import { isCelList, isCelMap, keyOf, type List, Opaque, typeOf, type Value, weightOf } from '../values.ts';
import { doubleText } from './conversions.ts';
import type { Functions } from './functions.ts';
import { quote } from './strings.ts';
import { timeText } from './time.ts';

const BASES: Readonly<Record<string, number>> = { d: 10, b: 2, o: 8, x: 16, X: 16 };

/** Within a list or a map, a value is written as a literal. */
function memberText(value: Value): string {
  if (typeof value === 'number') return value.toFixed(6);
  if (typeof value === 'string') return quote(value);
  if (value instanceof Uint8Array) return `b${quote(textOf(value))}`;
  return ['timestamp', 'duration'].includes(typeOf(value)) ? `${typeOf(value)}("${textOf(value)}")` : textOf(value);
}

function textOf(value: Value): string {
  if (isCelList(value)) return `[${value.map(memberText).join(', ')}]`;
  if (isCelMap(value))
    return `{${[...value]
      .map((entry) => entry.map(memberText).join(':'))
      .sort()
      .join(', ')}}`;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (typeof value === 'number') return doubleText(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (!(value instanceof Opaque)) return fail('format() cannot apply %s to an optional');
  const { type, identity } = value;
  return type === 'timestamp' || type === 'duration' ? timeText(value as Opaque<bigint>) : String(identity);
}

function integerText(verb: string, value: Value): string | undefined {
  if (typeof value === 'boolean' && verb === 'b') return String(Number(value));
  if (BASES[verb] === 16 && (typeof value === 'string' || value instanceof Uint8Array))
    return Buffer.from(value).toString('hex');
  const whole = typeof value === 'number' ? undefined : keyOf(value);
  return typeof whole === 'bigint' && BASES[verb] ? whole.toString(BASES[verb]) : undefined;
}

function clause(verb: string, digits: number, value: Value): string {
  if (verb === 's') return textOf(value);
  if (verb === 'e' && typeof value === 'number') return value.toExponential(digits);
  if (verb === 'f' && (typeof value === 'number' || typeof value === 'bigint'))
    return Number(value)
      .toFixed(digits)
      .replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));
  const text = integerText(verb, value) ?? fail(`format() cannot apply %${verb} to a value of type ${typeOf(value)}`);
  return verb === 'X' ? text.toUpperCase() : text;
}

function format(this: Meter, template: string, values: List): string {
  this.work(4 * weightOf(values));
  let used = 0;
  return template.replace(/%(?:\.(\d\d?))?(.)/g, (_, digits: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    return used < values.length
      ? clause(verb, Number(digits ?? 6), values[used++] ?? null)
      : fail('format() has too few arguments');
  });
}

export function printFunctions(): Functions {
  return { 'string.format(list): string': format };
}
