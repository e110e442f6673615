import { Counter, Gauge, Histogram } from 'prom-client';
import { type AppTally, createHostMetrics, type HostMetrics, SECONDS_BUCKETS } from '../service/metrics.ts';
import type { ReportTally } from '../service/tally.ts';
import { parseKey } from './resources.ts';

export interface Metrics extends HostMetrics {
  readonly reconcileSeconds: Histogram;
  readonly reconcileErrors: Counter;
  readonly watchErrors: Counter<'kind'>;
  readonly droppedEvents: Counter;
  /** `reason` is that of the Render's `Ready` condition. */
  report(key: string, reason: string | undefined, suspended: boolean, tally?: ReportTally): void;
  forget(key: string): void;
}

export function createMetrics(): Metrics {
  const tallies = new Map<string, AppTally>();
  const shared = createHostMetrics(() => tallies.values());
  const registers = [shared.registry];
  const renders = new Map<string, { readonly reason: string; readonly suspended: string }>();

  new Gauge({
    name: 'presync_render_ready',
    help: '1 if the last attempt at a Render was published, else 0.',
    // Prometheus keeps the label `namespace` for the pod that it scrapes.
    labelNames: ['exported_namespace', 'name', 'reason', 'suspended'],
    registers,
    collect(): void {
      this.reset();
      for (const [key, labels] of renders) {
        const { namespace, name } = parseKey(key);
        this.set({ exported_namespace: namespace, name, ...labels }, labels.reason === 'Succeeded' ? 1 : 0);
      }
    },
  });

  return {
    ...shared,
    reconcileSeconds: new Histogram({
      name: 'presync_reconcile_duration_seconds',
      help: 'The time taken to bring one Render up to date.',
      buckets: SECONDS_BUCKETS,
      registers,
    }),
    reconcileErrors: new Counter({
      name: 'presync_reconcile_errors_total',
      help: "Attempts whose failure could not be put in the Render's status.",
      registers,
    }),
    watchErrors: new Counter({
      name: 'presync_watch_errors_total',
      help: 'Lists and watches that failed and were started again.',
      labelNames: ['kind'],
      registers,
    }),
    droppedEvents: new Counter({
      name: 'presync_events_dropped_total',
      help: 'Events that Kubernetes or notification-controller did not take, after retries.',
      registers,
    }),
    report(key, reason, suspended, tally) {
      renders.set(key, { reason: reason ?? 'Unknown', suspended: String(suspended) });
      const { namespace: project, name: app } = parseKey(key);
      if (tally) tallies.set(key, { ...tally, app, project });
      else tallies.delete(key);
    },
    forget(key) {
      renders.delete(key);
      tallies.delete(key);
    },
  };
}
