import { describeRef } from '../../kube/object.ts';
import { append, cached } from '../collections.ts';
import type { App } from '../rule.ts';
import { type Amounts, addTo, amountOf, larger, NOTHING, raiseTo } from './amounts.ts';
import type { Charge, Gap } from './charge.ts';
import type { Change, LedgerEntry } from './ledger.ts';
import type { PodCount } from './replicas.ts';
import { isInScope, type QuotaScope } from './scopes.ts';

/**
 * `wanted` and `held` are before the sync. After it, `steady` has each autoscaler at its minimum,
 * `current` where it stands now, and `peak` at its maximum in the middle of a rollout.
 */
const LEVELS = ['wanted', 'held', 'steady', 'current', 'peak'] as const;
export type UsageLevel = (typeof LEVELS)[number];
export type UsageLevels = Readonly<Record<UsageLevel, Amounts>>;

/** An entry's part in one sum. */
export interface Line extends UsageLevels {
  readonly entry: LedgerEntry;
}

export interface ChangedLine extends Line {
  readonly change: Change;
}

export interface Share extends UsageLevels {
  readonly lines: readonly ChangedLine[];
}

export function total(
  charges: readonly Charge[],
  scopes: readonly QuotaScope[],
  count: keyof PodCount,
): Map<string, bigint> {
  const sum = new Map<string, bigint>();
  for (const charge of charges) if (isInScope(scopes, charge.traits)) addTo(sum, charge.unit, charge.count[count]);
  return sum;
}

/** What one pod costs, with the claims that come and go with it. */
export function perPod(charges: readonly Charge[] | undefined, scopes: readonly QuotaScope[]): Amounts {
  const sum = new Map<string, bigint>();
  for (const { per, traits, unit } of charges ?? []) if (per === 'pod' && isInScope(scopes, traits)) addTo(sum, unit);
  return sum;
}

/** While old pods are larger than new ones, the worst moment has all the old ones and the whole surge. */
function rolloutPeak({ old, change }: LedgerEntry, current: Amounts, scopes: readonly QuotaScope[]): Amounts {
  const pod = change?.footprint.pod;
  if (!change?.rolls || !pod?.pace) return NOTHING;
  const [before, after] = [perPod(old?.charges, scopes), perPod(change.footprint.charges, scopes)];
  const peak = new Map<string, bigint>();
  for (const [key, amount] of after) {
    const shrinkage = amountOf(before, key) - amount;
    if (shrinkage > 0n) peak.set(key, amountOf(current, key) + pod.count.current * shrinkage + pod.pace.surge * amount);
  }
  return peak;
}

export function lineOf(entry: LedgerEntry, scopes: readonly QuotaScope[]): Line {
  const [wanted, held] = [total(entry.wanted, scopes, 'current'), total(entry.held, scopes, 'current')];
  if (!entry.change) {
    raiseTo(wanted, held);
    return { entry, wanted, held, steady: wanted, current: wanted, peak: wanted };
  }
  const { charges } = entry.change.footprint;
  const [current, peak] = [total(charges, scopes, 'current'), total(charges, scopes, 'most')];
  const steady = total(charges, scopes, 'steady');
  if (entry.change.uncertain)
    for (const level of [steady, current]) for (const old of [wanted, held]) raiseTo(level, old);
  raiseTo(peak, current);
  raiseTo(peak, rolloutPeak(entry, current, scopes));
  return { entry, wanted, held, steady, current, peak };
}

function combine(parts: readonly UsageLevels[], fold: (sum: Map<string, bigint>, more: Amounts) => void): UsageLevels {
  const levelOf = (level: UsageLevel): Amounts => {
    const sum = new Map<string, bigint>();
    for (const part of parts) fold(sum, part[level]);
    return sum;
  };
  return Object.fromEntries(LEVELS.map((level) => [level, levelOf(level)])) as UsageLevels;
}

/** An object that is rendered twice exists once, and either version may be the one that stays. */
function sumOf(lines: readonly Line[]): UsageLevels {
  const versions = new Map<string, Line[]>();
  for (const line of lines) append(versions, line.entry.identity, line);
  const parts = [...versions.values()].flatMap((all): UsageLevels[] =>
    all.length === 1 ? all : [combine(all, raiseTo)],
  );
  return combine(parts, (sum, more) => addTo(sum, more));
}

export function isRaised(levels: UsageLevels, key: string): boolean {
  return amountOf(levels.current, key) > amountOf(levels.wanted, key);
}

export function largestBy<Item>(items: readonly Item[], size: (item: Item) => bigint): Item | undefined {
  return items.reduce<Item | undefined>(
    (best, item) => (best === undefined || size(item) > size(best) ? item : best),
    undefined,
  );
}

const MOST_CONTRIBUTORS = 3;

/** The sums of some lines. Whatever several apps ask of it is worked out once. */
export class Tally {
  /** Of what this render leaves alone. */
  readonly others: Amounts;
  readonly rendered: UsageLevels;
  readonly #lines: readonly Line[];
  readonly #shares = new Map<App, Share>();
  readonly #largest = new Map<string, readonly Line[]>();
  readonly #passing = new Map<string, bigint>();
  readonly #gaps = new Map<string, readonly Line[]>();

  constructor(lines: readonly Line[]) {
    this.#lines = lines;
    const others = new Map<string, bigint>();
    const byApp = new Map<App, ChangedLine[]>();
    for (const line of lines) {
      const { change } = line.entry;
      if (change) append(byApp, change.app, { ...line, change });
      else addTo(others, line.steady);
    }
    this.others = others;
    for (const [app, own] of byApp) this.#shares.set(app, { ...sumOf(own), lines: own });
    const [only] = this.#shares.values();
    this.rendered = only && byApp.size === 1 ? only : sumOf([...byApp.values()].flat());
  }

  shareOf(app: App): Share | undefined {
    return this.#shares.get(app);
  }

  /** `used` is a live `status.used`, from which the old selves of the rendered objects are taken out. */
  usedByOthers(key: string, used: bigint | undefined): bigint {
    return used === undefined ? amountOf(this.others, key) : larger(used - amountOf(this.rendered.held, key), 0n);
  }

  /** What Jobs and CronJobs take, and will give back. */
  passing(key: string): bigint {
    const isBatch = ({ entry }: Line): boolean => entry.ref.kind === 'Job' || entry.ref.kind === 'CronJob';
    return cached(this.#passing, key, () =>
      this.#lines.filter(isBatch).reduce((sum, line) => sum + amountOf(line.steady, key), 0n),
    );
  }

  largest(key: string, level: UsageLevel): readonly Line[] {
    return cached(this.#largest, `${level} ${key}`, () =>
      this.#lines
        .filter((line) => amountOf(line[level], key) > 0n)
        .sort((a, b) => Number(amountOf(b[level], key) - amountOf(a[level], key)))
        .slice(0, MOST_CONTRIBUTORS),
    );
  }

  /** Why state cannot tell what is pending, if it cannot. */
  unobserved(): string | undefined {
    const [line] = cached(this.#gaps, 'unobserved', () =>
      this.#lines.filter(({ entry }) => entry.progress === 'unobserved'),
    );
    return line && `state has no status for ${describeRef(line.entry.ref)}`;
  }

  /** A missing fact that leaves this key's sum too low. `renderedOnly` is for when the cluster has summed the rest. */
  gap(key: string, renderedOnly: boolean): Gap | undefined {
    const affects = (gap: Gap): boolean => gap.affects(key);
    const [line] = cached(this.#gaps, `${renderedOnly} ${key}`, () =>
      this.#lines.filter(({ entry }) => (entry.change || !renderedOnly) && entry.gaps.some(affects)),
    );
    return line?.entry.gaps.find(affects);
  }
}
