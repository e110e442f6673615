import { remembering } from '../../kube/remembering.ts';
import { isTimestamp } from '../../kube/schema/formats.ts';
import type { Meter } from '../meter.ts';
import { fail } from '../trouble.ts';
import { Opaque } from '../values.ts';
import type { Functions } from './functions.ts';
import { int } from './operators.ts';

/** A timestamp or a duration, in nanoseconds. */
type Time = Opaque<bigint>;

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const UNITS = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};
const DAY_IN_MILLISECONDS = 86_400_000;
const [YEAR_1, YEAR_10000] = [-62_135_596_800n * SECOND, 253_402_300_800n * SECOND];
const LONGEST_DURATION = 200;
const WORK_PER_ZONE = 2000;

function timestamp(nanos: bigint): Time {
  return nanos >= YEAR_1 && nanos < YEAR_10000 ? new Opaque('timestamp', nanos) : fail('a timestamp is out of range');
}

function duration(nanos: bigint): Time {
  return new Opaque('duration', int(nanos));
}

function floor(nanos: bigint, unit: bigint): bigint {
  return nanos / unit - (nanos % unit < 0n ? 1n : 0n);
}

export function parseTimestamp(text: string): Time | undefined {
  const fraction = /[.,](\d+)/.exec(text);
  const milliseconds = isTimestamp(text) ? Date.parse(text.replace(fraction?.[0] ?? '', '')) : Number.NaN;
  if (Number.isNaN(milliseconds)) return undefined;
  return new Opaque(
    'timestamp',
    BigInt(milliseconds) * MILLISECOND + BigInt((fraction?.[1] ?? '').slice(0, 9).padEnd(9, '0')),
  );
}

/** As Go reads it. */
export function parseDuration(text: string): Time | undefined {
  if (
    text.length > LONGEST_DURATION ||
    !/^[-+]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nu\u00b5\u03bcm]?s|m|h))+)$/.test(text)
  )
    return undefined;
  let nanos = 0n;
  for (const [, whole = '', fraction = '', unit] of text.matchAll(/(\d*)\.?(\d*)([nu\u00b5\u03bcm]?s|m|h)/g))
    nanos += (BigInt(whole + fraction) * UNITS[unit as keyof typeof UNITS]) / 10n ** BigInt(fraction.length);
  return new Opaque('duration', text.startsWith('-') ? -nanos : nanos);
}

function fractionOf(nanos: bigint): string {
  return `.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '');
}

export function timeText({ type, identity }: Time): string {
  if (type === 'duration') {
    const length = identity < 0n ? -identity : identity;
    return `${identity < 0n ? '-' : ''}${length / SECOND}${fractionOf(length % SECOND)}s`;
  }
  const seconds = floor(identity, SECOND);
  return new Date(Number(seconds) * 1000).toISOString().replace('.000', fractionOf(identity - seconds * SECOND));
}

const clockIn = remembering((timeZone) => new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }));

function offsetName(zone: string, at: number): string {
  try {
    return clockIn(zone).format(at).split('GMT')[1] ?? '';
  } catch (error) {
    if (error instanceof RangeError) fail('the time zone is not known');
    throw error;
  }
}

/** A date whose UTC fields are those of the time in the zone. */
function inZone({ identity }: Time, zone: string | undefined, meter: Meter): Date {
  const at = Number(floor(identity, MILLISECOND));
  if (!zone) return new Date(at);
  meter.work(WORK_PER_ZONE);
  const offset = /^[-+]?\d\d?:\d\d$/.test(zone) ? zone : offsetName(zone, at);
  const [hours = 0, minutes = 0, seconds = 0] = offset.split(':').map((part) => Math.abs(Number(part)));
  return new Date(at + (offset.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds));
}

const FIELDS: Readonly<Record<string, (date: Date) => number>> = {
  FullYear: (date) => date.getUTCFullYear(),
  Month: (date) => date.getUTCMonth(),
  Date: (date) => date.getUTCDate(),
  DayOfMonth: (date) => date.getUTCDate() - 1,
  DayOfWeek: (date) => date.getUTCDay(),
  DayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_IN_MILLISECONDS,
  Hours: (date) => date.getUTCHours(),
  Minutes: (date) => date.getUTCMinutes(),
  Seconds: (date) => date.getUTCSeconds(),
  Milliseconds: (date) => date.getUTCMilliseconds(),
};

function fieldFunctions(): Functions {
  return Object.fromEntries(
    Object.entries(FIELDS).flatMap(([field, read]) => {
      function get(this: Meter, time: Time, zone?: string): bigint {
        return BigInt(read(inZone(time, zone, this)));
      }
      return ['', 'string'].map((zone) => [`timestamp.get${field}(${zone}): int`, get]);
    }),
  );
}

export function timeFunctions(): Functions {
  return {
    'timestamp(string): timestamp': (text: string) =>
      timestamp((parseTimestamp(text) ?? fail('the text is not a timestamp')).identity),
    'timestamp(int): timestamp': (seconds: bigint) => timestamp(seconds * SECOND),
    'duration(string): duration': (text: string) =>
      duration((parseDuration(text) ?? fail('the text is not a duration')).identity),
    'duration(int): duration': duration,
    'int(timestamp): int': ({ identity }: Time) => floor(identity, SECOND),
    'int(duration): int': ({ identity }: Time) => identity,
    'string(timestamp): string': timeText,
    'string(duration): string': timeText,
    '+(timestamp, duration): timestamp': (a: Time, b: Time) => timestamp(a.identity + b.identity),
    '+(duration, timestamp): timestamp': (a: Time, b: Time) => timestamp(a.identity + b.identity),
    '+(duration, duration): duration': (a: Time, b: Time) => duration(a.identity + b.identity),
    '-(timestamp, duration): timestamp': (a: Time, b: Time) => timestamp(a.identity - b.identity),
    '-(timestamp, timestamp): duration': (a: Time, b: Time) => duration(a.identity - b.identity),
    '-(duration, duration): duration': (a: Time, b: Time) => duration(a.identity - b.identity),
    'duration.getHours(): int': ({ identity }: Time) => identity / UNITS.h,
    'duration.getMinutes(): int': ({ identity }: Time) => identity / UNITS.m,
    'duration.getSeconds(): int': ({ identity }: Time) => identity / SECOND,
    'duration.getMilliseconds(): int': ({ identity }: Time) => identity / MILLISECOND,
    ...fieldFunctions(),
  };
}
