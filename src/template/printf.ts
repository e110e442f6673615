import type { Spend } from '../source/budget.ts';
import { checkLength, fail } from './failure.ts';
import { formatFloat } from './floats.ts';
import { quoteText } from './literals.ts';
import { costOf, isMap, isNil, isSlice, printValue, sortedEntries, type Value } from './values.ts';

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(?:\[(\d+)\])?(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?(.?)/gsu;
const RADIXES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  v: [10, ''],
  d: [10, ''],
  b: [2, '0b'],
  o: [8, '0'],
  O: [8, '0o'],
  x: [16, '0x'],
  X: [16, '0x'],
};

function goType(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (isSlice(value)) return '[]interface {}';
  if (isMap(value)) return 'map[string]interface {}';
  if (typeof value === 'bigint') return 'int64';
  if (typeof value === 'number') return 'float64';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

function fillsWithZeros(flags: string): boolean {
  return flags.includes('0') && !flags.includes('-');
}

function pad(text: string, { flags, width }: Directive, filler = fillsWithZeros(flags) ? '0' : ' '): string {
  const padding = width === 0 ? '' : filler.repeat(Math.max(width - [...text].length, 0));
  return flags.includes('-') ? text + padding : padding + text;
}

function signOf(isNegative: boolean, { flags }: Directive): string {
  if (isNegative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function formatCharacter(value: bigint, directive: Directive): string | undefined {
  const isValid = value >= 0n && value <= 0x10ffffn && (value < 0xd800n || value > 0xdfffn);
  const character = isValid ? String.fromCodePoint(Number(value)) : '\ufffd';
  if (directive.verb === 'c') return pad(character, directive);
  if (directive.verb === 'q') return pad(quoteText(character, "'", directive.flags.includes('+')), directive);
  if (directive.verb !== 'U') return undefined;
  return pad(`U+${BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(4, '0')}`, directive, ' ');
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { flags, width, precision, verb } = directive;
  const [radix, prefix] = RADIXES[verb] ?? [];
  if (!radix) return formatCharacter(value, directive);
  if (value === 0n && precision === 0) return pad('', directive, ' ');
  const sign = signOf(value < 0n, directive);
  const fewest = precision ?? (fillsWithZeros(flags) ? width - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(radix).padStart(fewest, '0');
  const isPrefixed = verb === 'O' || (flags.includes('#') && !(verb === 'o' && digits[0] === '0'));
  const text = `${sign}${isPrefixed ? prefix : ''}${digits}`;
  return pad(verb === 'X' ? text.toUpperCase() : text, directive, ' ');
}

function formatReal(value: number, directive: Directive): string | undefined {
  const { flags, width, precision, verb } = directive;
  const style = verb === 'v' ? 'g' : verb.toLowerCase();
  if (style === 'x' || style === 'b') fail(`%${verb} of a float is not supported`);
  if (style !== 'e' && style !== 'f' && style !== 'g') return undefined;
  const text = formatFloat(value, style, precision);
  const sign = signOf(text[0] === '-', directive);
  const digits = text.replace(/^-/, '').replace('e', verb === 'E' || verb === 'G' ? 'E' : 'e');
  return pad(sign + digits.padStart(fillsWithZeros(flags) ? width - sign.length : 0, '0'), directive, ' ');
}

function formatHex(text: string, directive: Directive): string {
  const { flags, precision, verb } = directive;
  const prefix = flags.includes('#') && text !== '' ? '0x' : '';
  const pairs = Buffer.from(text).subarray(0, precision).toString('hex');
  const hex = prefix + (flags.includes(' ') ? pairs.replace(/..(?!$)/g, `$& ${prefix}`) : pairs);
  return pad(verb === 'X' ? hex.toUpperCase() : hex, directive);
}

function formatText(value: string, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  if (verb === 'x' || verb === 'X') return formatHex(value, directive);
  if (!'vsq'.includes(verb)) return undefined;
  const text = precision === undefined ? value : [...value].slice(0, precision).join('');
  if (verb === 's' || (verb === 'v' && !flags.includes('#'))) return pad(text, directive);
  const isRaw = verb === 'q' && flags.includes('#') && !/[`\p{Cc}]/u.test(text.replaceAll('\t', ''));
  return pad(isRaw ? `\`${text}\`` : quoteText(text, '"', verb === 'q' && flags.includes('+')), directive);
}

function formatScalar(value: Value, directive: Directive): string | undefined {
  if (typeof value === 'string') return formatText(value, directive);
  if (typeof value === 'bigint') return formatInteger(value, directive);
  if (typeof value === 'number') return formatReal(value, directive);
  const fits = directive.verb === 'v' || (directive.verb === 't' && !isNil(value));
  return fits ? pad(printValue(value), directive) : undefined;
}

function formatValue(value: Value, directive: Directive, spend: Spend): string {
  // Each member of a collection is padded on its own.
  checkLength(directive.width + (directive.precision ?? 0));
  spend((directive.width + (directive.precision ?? 0)) >>> 3);
  const member = (item: Value): string => (isNil(item) ? '<nil>' : formatValue(item, directive, spend));
  if (directive.verb === 'T') return pad(goType(value), directive);
  if (isSlice(value)) return `[${value.map(member).join(' ')}]`;
  if (isMap(value)) {
    const members = sortedEntries(value).map(([key, item]) => `${member(key)}:${member(item)}`);
    return `map[${members.join(' ')}]`;
  }
  return formatScalar(value, directive) ?? `%!${directive.verb}(${withType(value, { ...directive, verb: 'v' })})`;
}

function withType(value: Value, directive?: Directive): string {
  if (isNil(value)) return '<nil>';
  return `${goType(value)}=${(directive && formatScalar(value, directive)) ?? printValue(value)}`;
}

/** Go's `fmt.Sprintf`, with its `%!` marks for arguments that do not fit. */
export function sprintf(format: string, args: readonly Value[], spend: Spend): string {
  let next = 0;
  let isReordered = false;
  let length = 0;

  const seek = (index: string | undefined): boolean => {
    if (index === undefined) return true;
    isReordered = true;
    const isValid = Number(index) >= 1 && Number(index) <= args.length;
    if (isValid) next = Number(index) - 1;
    return isValid;
  };
  const amount = (text: string): number => {
    const value = text === '*' ? args[next++] : BigInt(text.slice(0, 12));
    return typeof value === 'bigint' ? Number(value) : 0;
  };
  const expand = ([flags = '', first, widthText = '', precisionText, second, verb]: (string | undefined)[]): string => {
    const isFirstValid = seek(first);
    const width = amount(widthText);
    const precision = precisionText === undefined ? undefined : Math.max(amount(precisionText), 0);
    const isIndexValid = seek(second) && isFirstValid;
    if (!verb || verb === '%') return verb || '%!(NOVERB)';
    if (!isIndexValid) return `%!${verb}(BADINDEX)`;
    if (next >= args.length) return `%!${verb}(MISSING)`;
    const value = args[next++];
    spend(1 + costOf(value));
    // In `%+v` the plus asks for field names, not for a sign.
    const kept = verb === 'v' ? flags.replaceAll('+', '') : flags;
    return formatValue(value, { flags: width < 0 ? `${kept}-` : kept, width: Math.abs(width), precision, verb }, spend);
  };

  const text = format.replace(DIRECTIVE, (_, ...groups: (string | undefined)[]) => {
    const piece = expand(groups);
    length += piece.length;
    checkLength(length);
    return piece;
  });
  if (isReordered || next >= args.length) return text;
  const extra = args.slice(next).map((value) => withType(value));
  return `${text}%!(EXTRA ${extra.join(', ')})`;
}
