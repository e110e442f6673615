import type { Waiver } from '../api/config.ts';
import { matchesGlob } from '../kube/glob.ts';
import { GlobIndex } from '../kube/glob-index.ts';
import { parseTime } from '../kube/time.ts';
import type { Finding, SourceLocation } from './finding.ts';

const NOTICE_MS = 14 * 24 * 60 * 60 * 1000;

export interface LocatedWaiver {
  readonly waiver: Waiver;
  readonly source: () => SourceLocation;
}

interface WaiverSubject {
  readonly rule: string;
  readonly app: string;
  readonly namespace: string;
  readonly kind: string | undefined;
  readonly name: string | undefined;
}

const SELECTORS = ['app', 'namespace', 'kind', 'name'] as const;

function waiverCovers(waiver: Waiver, subject: WaiverSubject): boolean {
  return (
    matchesGlob(waiver.rule, subject.rule) &&
    SELECTORS.every((key) => {
      const [pattern, actual] = [waiver[key], subject[key]];
      return pattern === undefined || (actual !== undefined && matchesGlob(pattern, actual));
    })
  );
}

type Selector = (typeof SELECTORS)[number] | 'rule';

/** One Config's waivers. Each is filed under the selector that it shares with the fewest others. */
export class Waivers {
  readonly all: readonly LocatedWaiver[];
  readonly #indexes = new Map<Selector, GlobIndex<number>>();

  constructor(all: readonly LocatedWaiver[]) {
    this.all = all;
    const selectorsOf = (waiver: Waiver): Selector[] => [
      'rule',
      ...SELECTORS.filter((key) => waiver[key] !== undefined),
    ];
    const prefixOf = (waiver: Waiver, key: Selector): string => `${key} ${waiver[key]?.replace(/[*?[].*/, '')}`;
    const counts = new Map<string, number>();
    for (const { waiver } of all)
      for (const prefix of selectorsOf(waiver).map((key) => prefixOf(waiver, key)))
        counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    for (const [position, { waiver }] of all.entries()) {
      const sharers = (key: Selector): number => counts.get(prefixOf(waiver, key)) ?? 0;
      const key = selectorsOf(waiver).reduce((best, other) => (sharers(other) < sharers(best) ? other : best));
      const index = this.#indexes.get(key) ?? new GlobIndex<number>();
      this.#indexes.set(key, index);
      index.add(waiver[key] ?? '*', position);
    }
  }

  /** In the order that they were written. */
  covering(subject: WaiverSubject): LocatedWaiver[] {
    return [...this.#indexes]
      .flatMap(([key, index]) => index.candidates(subject[key] ?? ''))
      .sort((a, b) => a - b)
      .flatMap((position) => this.all[position] ?? [])
      .filter(({ waiver }) => waiverCovers(waiver, subject));
  }
}

export function hasExpired(waiver: Waiver, now: number): boolean {
  return now >= (parseTime(waiver.expires) ?? 0);
}

export function endsSoon(waiver: Waiver, now: number): boolean {
  return hasExpired(waiver, now + NOTICE_MS);
}

/** `of persona.* for namespace shop, name legacy`. */
function describeWaiver(waiver: Waiver): string {
  const scope = SELECTORS.flatMap((key) => (waiver[key] === undefined ? [] : [`${key}: ${waiver[key]}`]));
  return `of ${waiver.rule}${scope.length > 0 ? ` (${scope.join(', ')})` : ''}`;
}

export function expiringWaiver({ waiver, source }: LocatedWaiver): Finding {
  return {
    rule: 'policy.waiver-expiring',
    message: `The waiver ${describeWaiver(waiver)} ends at ${waiver.expires}.`,
    remedy: `Fix what it waives before then, or have ${waiver.owner ?? 'its owner'} extend it.`,
    source: source(),
  };
}

export function unusedWaiver({ waiver, source }: LocatedWaiver): Finding {
  return {
    rule: 'policy.waiver-unused',
    message: `The waiver ${describeWaiver(waiver)} matches no finding in any app.`,
    remedy: 'Remove it, or correct what it names.',
    source: source(),
  };
}
