import type { LedgerEntry } from './ledger.ts';

/** A CronJob never waits for a pod; its Jobs do, later. */
function startsPods({ change }: LedgerEntry): boolean {
  return change !== undefined && change.object.kind !== 'CronJob' && (change.footprint.pod?.count.current ?? 0n) > 0n;
}

/** This sync gives pods to a workload that is new, or that wanted none. */
export function isAdded(entry: LedgerEntry): boolean {
  const { change, progress } = entry;
  const wasAtRest = progress === 'idle' || progress === 'complete' || progress === 'failed';
  return startsPods(entry) && (change?.namesake === 'absent' || wasAtRest);
}

/** Without state, a rendered workload may be new or may have been running for years. */
export function mayBeAdded(entry: LedgerEntry): boolean {
  return startsPods(entry) && entry.change?.namesake === 'unknown';
}

export function isPending(entry: LedgerEntry): boolean {
  return entry.progress === 'waiting' || isAdded(entry);
}
