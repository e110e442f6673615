import { type Check, ofNew } from './checks.ts';

// Kubernetes' dialect has no seconds, no L, W or #, and no 7 for Sunday. Libraries take these, so none could say no.

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const DAYS = 'sun mon tue wed thu fri sat'.split(' ');

interface Unit {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  readonly words?: readonly string[];
}

const UNITS: readonly Unit[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: MONTHS },
  { name: 'day of the week', least: 0, most: 6, words: DAYS },
];

const MACRO = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/;
const EVERY = /^@every [-+]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|[u\u00b5\u03bcm]s|[smh]))+)$/;
const ZONE_PREFIX = /^(?:CRON_)?TZ=\S* +/;

function numberOf(word: string, { least, words = [] }: Unit): number {
  const position = words.indexOf(word.toLowerCase());
  if (position >= 0) return least + position;
  return /^\+?\d+$/.test(word) ? Number(word) : Number.NaN;
}

function isRange(expression: string, unit: Unit): boolean {
  const [range = '', step = '1', ...moreSteps] = expression.split('/');
  if (moreSteps.length > 0 || !/^\+?0*[1-9]\d*$/.test(step)) return false;
  const [first = '', last = first, ...more] = range.split('-');
  if (first === '*' || first === '?') return true;
  const [start, end] = [numberOf(first, unit), numberOf(last, unit)];
  return more.length === 0 && start >= unit.least && start <= end && end <= unit.most;
}

function unmetDemand(schedule: string): string | undefined {
  if (schedule.startsWith('@')) {
    return MACRO.test(schedule) || EVERY.test(schedule) ? undefined : 'be a shorthand such as @daily or @every 90m';
  }
  const fields = schedule.trim().split(/\s+/);
  if (fields.length !== UNITS.length)
    return 'have five fields: minute, hour, day of the month, month and day of the week';
  const wrong = UNITS.find((unit, index) => fields[index]?.split(',').some((it) => it !== '' && !isRange(it, unit)));
  return wrong && `have its ${wrong.name} from ${wrong.least} to ${wrong.most}, with "*", "-", "," or "/"`;
}

const WITHOUT_ZONE = ofNew(
  (schedule) => schedule.must('not name a time zone', 'Move the zone to spec.timeZone.'),
  '1.29',
);

export const SCHEDULE: Check = (schedule) => {
  if (ZONE_PREFIX.test(schedule.text)) WITHOUT_ZONE(schedule);
  const demand = unmetDemand(schedule.text.replace(ZONE_PREFIX, ''));
  if (demand) schedule.must(demand);
};

/** Node knows many more abbreviations than the tz database does. */
const SHORT_ZONES = 'CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' ');

/** Node ignores the case of letters, and the server does not. */
function isTimeZone(name: string): boolean {
  if (/^[A-Z]{3}$/.test(name)) return SHORT_ZONES.includes(name);
  if (!name.split('/').every((part) => /^[A-Z]/.test(part)) || /^[A-Z]{3,}\//.test(name)) return false;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    return timeZone === name || timeZone.toLowerCase() !== name.toLowerCase();
  } catch {
    return false;
  }
}

export const TIME_ZONE: Check = (zone) => {
  if (!isTimeZone(zone.text)) zone.must('be a name from the tz database, such as Europe/Oslo or Etc/UTC');
};
