import { fail } from '../../../template/failure.ts';
import { characters, type FunctionTable, fixed, integer, map, text, whole } from '../../../template/signature.ts';
import { isMap, textOf, type Value } from '../../../template/values.ts';

const KEYS = ['minute', 'hour', 'dayOfMonth', 'month', 'dayOfWeek'];
const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const MACROS: ReadonlyMap<string, string> = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

function split(schedule: string): string[] {
  const trimmed = schedule.trim();
  return (MACROS.get(trimmed.toLowerCase()) ?? trimmed).split(/\s+/);
}

/** A malformed schedule is an error: taking it for `* * * * *` would run a job every minute. */
function fieldsOf(schedule: string): string[] {
  const fields = schedule.trim() === '' ? KEYS.map(() => '*') : split(schedule);
  return fields.length === KEYS.length ? fields : fail(`a schedule has 5 fields, not ${fields.length}`);
}

function fieldAt(schedule: string, position: number): string {
  return fieldsOf(schedule)[position] ?? fail('the position must be from 0 to 4');
}

function joinFields(...fields: string[]): string {
  return fields.map((field) => field.trim() || '*').join(' ');
}

function fromAny(schedule: Value): string {
  return joinFields(...(isMap(schedule) ? KEYS.map((key) => textOf(schedule.get(key))) : fieldsOf(textOf(schedule))));
}

function describe(schedule: string): string {
  const normal = fromAny(schedule);
  if (normal === '* * * * *') return 'Every minute';
  if (normal === '0 * * * *') return 'Every hour';
  const step = /^\*\/(\d+) \* \* \* \*$/.exec(normal)?.[1];
  if (step) return `Every ${step} minutes`;
  const [, minute, hour, day] = /^(\d\d?) (\d\d?) \* \* ([*0-7])$/.exec(normal) ?? [];
  if (!minute || !hour) return normal;
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  return day === '*' ? `At ${time} every day` : `At ${time} on ${DAYS[Number(day)]}s`;
}

export function cronFunctions(): FunctionTable {
  return {
    cronExpr: fixed([text, text, text, text, text], joinFields),
    cronFromMap: fixed([map], fromAny),
    cronFromAny: fixed([whole], fromAny),
    cronNormalize: fixed([characters], fromAny),
    cronToMap: fixed([characters], (schedule) => new Map(KEYS.map((key, index) => [key, fieldAt(schedule, index)]))),
    cronDescribe: fixed([characters], describe),
    cronValid: fixed([characters], (schedule) => split(schedule).length === KEYS.length),
    cronField: fixed([characters, integer], fieldAt),
    cronMinute: fixed([characters], (schedule) => fieldAt(schedule, 0)),
    cronHour: fixed([characters], (schedule) => fieldAt(schedule, 1)),
    cronDom: fixed([characters], (schedule) => fieldAt(schedule, 2)),
    cronMonth: fixed([characters], (schedule) => fieldAt(schedule, 3)),
    cronDow: fixed([characters], (schedule) => fieldAt(schedule, 4)),
  };
}
