import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { ReportTally } from './tally.ts';

export interface AppTally extends ReportTally {
  readonly app: string;
  readonly project: string;
}

/** What both hosts export. */
export interface HostMetrics {
  readonly registry: Registry;
  setQueueDepth(waiting: number): void;
}

export const SECONDS_BUCKETS: number[] = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** `latest` gives each app's last verdict. An app with several sources has several, which add up. */
export function createHostMetrics(latest: () => Iterable<AppTally>): HostMetrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  new Gauge({
    name: 'presync_findings',
    help: "Findings in an app's last verdict.",
    labelNames: ['app', 'project', 'rule', 'severity'],
    registers,
    collect(): void {
      this.reset();
      for (const { app, project, findings } of latest()) {
        for (const { rule, severity, count } of findings) this.inc({ app, project, rule, severity }, count);
      }
    },
  });
  new Gauge({
    name: 'presync_rules_not_checked',
    help: "1 for each rule that lacked its facts in an app's last verdict.",
    labelNames: ['app', 'project', 'rule'],
    registers,
    collect(): void {
      this.reset();
      for (const { app, project, notChecked } of latest()) {
        for (const rule of notChecked) this.set({ app, project, rule }, 1);
      }
    },
  });
  const depth = new Gauge({ name: 'presync_queue_depth', help: 'Renders waiting for their turn.', registers });
  return { registry, setQueueDepth: (waiting) => depth.set(waiting) };
}
