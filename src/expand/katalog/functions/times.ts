import { characters, type FunctionTable, fixed, text } from '../../../template/signature.ts';

const SECOND = 1_000_000_000n;
const DAY = 86_400n * SECOND;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
  d: DAY,
  w: 7n * DAY,
  mo: 30n * DAY,
  y: 365n * DAY,
};
const AMOUNT = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|us|\u00b5s|ms|mo|[smhdwy])/gy;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d))?$/;
const LAYOUT =
  /January|Jan|Monday|Mon|MST|2006|002|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[Z-]07(?::?00)?|[.,](?:0{1,9}|9{1,9})(?!\d)/g;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** Nanoseconds, from Go's units and `d`, `w`, `mo` and `y`. */
function parseDuration(spelling: string): bigint | undefined {
  const unsigned = spelling.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  if (unsigned === '' || unsigned.length > 100) return undefined;
  let [total, length] = [0n, 0];
  for (const [match, whole = '', fraction = '', unit = ''] of unsigned.matchAll(AMOUNT)) {
    total += (BigInt(whole + fraction) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    length += match.length;
  }
  if (length < unsigned.length || total >= 2n ** 63n) return undefined;
  return spelling[0] === '-' ? -total : total;
}

function decimal(nanos: bigint, unit: bigint): string {
  const fraction = String(unit + (nanos % unit)).slice(1);
  return `${nanos / unit}.${fraction}`.replace(/\.?0*$/, '');
}

function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  if (nanos === 0n) return '0s';
  if (nanos < 1000n) return `${nanos}ns`;
  if (nanos < 1_000_000n) return `${decimal(nanos, 1000n)}µs`;
  if (nanos < SECOND) return `${decimal(nanos, 1_000_000n)}ms`;
  const minutes = nanos / (60n * SECOND);
  const hours = minutes >= 60n ? `${minutes / 60n}h` : '';
  return `${hours}${minutes > 0n ? `${minutes % 60n}m` : ''}${decimal(nanos % (60n * SECOND), SECOND)}s`;
}

/** The parts of Go's reference time, `Mon Jan 2 15:04:05 2006`, for another time. */
function layoutParts(time: Date): Readonly<Record<string, string | number | undefined>> {
  const two = (number: number): string => String(number).padStart(2, '0');
  const [year, month, day, hour] = [time.getUTCFullYear(), time.getUTCMonth(), time.getUTCDate(), time.getUTCHours()];
  const dayOfYear = Math.floor((time.getTime() - new Date(time).setUTCMonth(0, 1)) / 86_400_000) + 1;
  const numbers = [month + 1, day, hour % 12 || 12, time.getUTCMinutes(), time.getUTCSeconds()];
  return {
    ...Object.fromEntries(numbers.map((number, index) => [index + 1, number])),
    ...Object.fromEntries(numbers.map((number, index) => [two(index + 1), two(number)])),
    January: MONTHS[month],
    Jan: MONTHS[month]?.slice(0, 3),
    Monday: DAYS[time.getUTCDay()],
    Mon: DAYS[time.getUTCDay()]?.slice(0, 3),
    2006: String(year).padStart(4, '0'),
    '06': two(year % 100),
    '002': String(dayOfYear).padStart(3, '0'),
    _2: String(day).padStart(2),
    15: two(hour),
    PM: hour < 12 ? 'AM' : 'PM',
    pm: hour < 12 ? 'am' : 'pm',
  };
}

function formatZone(zone: string, part: string): string {
  const offset = zone === 'Z' ? '+00:00' : zone;
  if (part === 'MST') return zone === 'Z' ? 'UTC' : offset.replace(':', '');
  if (part[0] === 'Z' && offset === '+00:00') return 'Z';
  return part.includes(':') ? offset : offset.replace(':', '').slice(0, part.length);
}

function formatTime(timestamp: string, layout: string): string {
  const [, date, clock = '00:00:00', fraction = '', zone = 'Z'] = TIMESTAMP.exec(timestamp) ?? [];
  const time = new Date(`${date}T${clock}Z`);
  if (!date || !time.toJSON()?.startsWith(date)) return '';
  const parts = layoutParts(time);
  return layout.replace(LAYOUT, (part) => {
    if (!/^[.,]/.test(part)) return String(parts[part] ?? formatZone(zone, part));
    const digits = part[0] + fraction.padEnd(9, '0').slice(0, part.length - 1);
    return part[1] === '0' ? digits : digits.replace(/[.,]?0*$/, '');
  });
}

export function timeFunctions(): FunctionTable {
  return {
    durationValid: fixed([text], (spelling) => parseDuration(spelling) !== undefined),
    durationSeconds: fixed([text], (spelling) => (parseDuration(spelling) ?? 0n) / SECOND),
    durationAdd: fixed([text, text], (first, second) => {
      const [a, b] = [parseDuration(first), parseDuration(second)];
      return formatDuration(a === undefined || b === undefined ? 0n : a + b);
    }),
    timeFormat: fixed([text, characters], formatTime),
  };
}
