import { parseQuantity } from '../kube/quantity.ts';
import type { GradedFinding, NotChecked, Severity } from './finding.ts';
import { groupBy } from './fleet-totals.ts';
import { isShown } from './formats/text.ts';
import type { UsageRow } from './usage.ts';

/** Up to this many errors and warnings, only infos are folded. */
export const FEW_FINDINGS = 10;
/** How many different findings of one rule are given in full. */
const MOST_IN_FULL: Readonly<Record<Severity, number>> = { error: 8, warning: 3, info: 1 };
const MOST_REPEATS: Readonly<Record<Severity, number>> = { error: 5, warning: 3, info: 0 };

/** One finding in full, and those that differ from it only in names and numbers. */
export interface Repeats {
  readonly first: GradedFinding;
  /** The places to name. */
  readonly others: readonly GradedFinding[];
  readonly unnamed: number;
}

/** The findings of one rule and severity. */
export interface FoldedRule {
  readonly rule: string;
  readonly repeats: readonly Repeats[];
  /** How many are not like any of `repeats`. */
  readonly hidden: number;
}

/** A sentence without what changes from app to app: its own names, what is quoted, and words with a digit or a path. */
function wordingOf(sentence: string, names: readonly (string | undefined)[]): string {
  const words = sentence.replace(/"[^"]*"/g, '*').split(/[\s,;()]+/);
  const isOwn = (word: string): boolean => /[\d/]/.test(word) || names.includes(word.replace(/(?:'s)?[.:]?$/, ''));
  return words.filter((word) => !isOwn(word)).join(' ');
}

function likenessOf({ message, app, object, advisory }: GradedFinding): string {
  const names = [app, object?.name, object?.namespace, object?.kind];
  return JSON.stringify([wordingOf(message, names), advisory]);
}

function foldRule(findings: readonly GradedFinding[], { rule, severity }: GradedFinding): FoldedRule {
  const groups = [...groupBy(findings, severity === 'info' ? () => '' : likenessOf).values()].sort(
    (a, b) => b.length - a.length,
  );
  const repeats = groups.slice(0, MOST_IN_FULL[severity]).flatMap(([first, ...rest]) => {
    const others = rest.slice(0, MOST_REPEATS[severity]);
    return first ? { first, others, unnamed: rest.length - others.length } : [];
  });
  return { rule, repeats, hidden: groups.slice(repeats.length).flat().length };
}

/** `findings` are in a report's order, so errors stay first. */
export function foldFindings(findings: readonly GradedFinding[], show: string | undefined): FoldedRule[] {
  const areMany = findings.filter(({ severity }) => severity !== 'info').length > FEW_FINDINGS;
  return [...groupBy(findings, ({ severity, rule }) => `${severity} ${rule}`).values()].flatMap((alike) => {
    const [sample] = alike;
    if (!sample) return [];
    if ((areMany || sample.severity === 'info') && !isShown(sample.rule, show)) return foldRule(alike, sample);
    return { rule: sample.rule, repeats: alike.map((first) => ({ first, others: [], unnamed: 0 })), hidden: 0 };
  });
}

/** Rules that were not checked, for the reason that is the commonest of each. */
export interface FoldedNotChecked {
  readonly rules: readonly string[];
  readonly example: NotChecked;
  readonly apps: number;
}

/** The start of a reason says which fact is missing, and the rest is about one object. */
function commonest(entries: readonly NotChecked[]): NotChecked | undefined {
  const groups = [...groupBy(entries, ({ reason }) => reason.split(' ', 3).join(' ')).values()];
  return groups.sort((a, b) => b.length - a.length)[0]?.[0];
}

export function foldNotChecked(entries: readonly NotChecked[]): FoldedNotChecked[] {
  const byRule = [...groupBy(entries, ({ rule }) => rule).values()];
  const byExample = groupBy(byRule, (own) => JSON.stringify({ ...commonest(own), rule: '' }));
  const folded = [...byExample.values()].flatMap((lists) => {
    const [example, all] = [commonest(lists[0] ?? []), lists.flat()];
    const rules = [...new Set(all.map(({ rule }) => rule))].sort();
    return example ? { rules, example, apps: new Set(all.map(({ app }) => app)).size } : [];
  });
  return folded.sort((a, b) => b.apps - a.apps);
}

function fullness({ total, limit, exceeded }: UsageRow): number {
  const [used, most] = [total, limit].map((amount) => Number(parseQuantity(amount)?.nanos ?? 0n));
  return exceeded ? Number.MAX_VALUE : (used ?? 0) / (most || Infinity);
}

/** The rows that are nearest to their limits, in their own order. */
export function fullestRows(usage: readonly UsageRow[], most: number): UsageRow[] {
  const ranked = usage.map((row) => ({ row, share: fullness(row) })).sort((a, b) => b.share - a.share);
  const kept = new Set(ranked.slice(0, most).map(({ row }) => row));
  return usage.filter((row) => kept.has(row));
}
