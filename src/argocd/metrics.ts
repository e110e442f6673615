import { Counter, Gauge, Histogram } from 'prom-client';
import { type AppTally, createHostMetrics, type HostMetrics, SECONDS_BUCKETS } from '../service/metrics.ts';
import type { GenerateAnswer, GenerateRequest } from './generate.ts';

export interface SidecarMetrics extends HostMetrics {
  record(request: GenerateRequest, answer: GenerateAnswer, seconds: number): void;
}

interface LastRender extends AppTally {
  readonly passed: boolean;
  readonly at: number;
}

/** By exit code. */
export const RESULTS = ['passed', 'refused', 'invalid', 'failed'] as const;

/** Nothing tells a plugin that an app is gone. One that is not is rendered again when its cache entry expires. */
const FORGET_AFTER_MS = 3 * 3_600_000;
const MOST_SOURCES = 20_000;

export function createSidecarMetrics(): SidecarMetrics {
  // Oldest first.
  const sources = new Map<string, LastRender>();

  function current(): Iterable<LastRender> {
    for (const [key, { at }] of sources) {
      if (sources.size <= MOST_SOURCES && Date.now() - at < FORGET_AFTER_MS) break;
      sources.delete(key);
    }
    return sources.values();
  }

  const shared = createHostMetrics(current);
  const registers = [shared.registry];
  new Gauge({
    name: 'presync_app_passed',
    help: '1 if the last render of each source of an app passed, else 0.',
    labelNames: ['app', 'project'],
    registers,
    collect(): void {
      this.reset();
      const failedLast = [...current()].sort((a, b) => Number(b.passed) - Number(a.passed));
      for (const { app, project, passed } of failedLast) this.set({ app, project }, Number(passed));
    },
  });
  new Gauge({
    name: 'presync_app_rendered_timestamp_seconds',
    help: 'When this sidecar last rendered an app. Of several, the latest has the verdict that counts.',
    labelNames: ['app', 'project'],
    registers,
    collect(): void {
      this.reset();
      for (const { app, project, at } of current()) this.set({ app, project }, at / 1000);
    },
  });
  const renders = new Counter({
    name: 'presync_renders_total',
    help: 'Answers to Argo CD: passed, refused, invalid (policy or usage) or failed (no verdict).',
    labelNames: ['result'],
    registers,
  });
  // So that the first failure counts as an increase.
  for (const result of RESULTS) renders.inc({ result }, 0);
  const duration = new Histogram({
    name: 'presync_render_duration_seconds',
    help: 'The time from a request to its answer, the wait for a worker included.',
    buckets: SECONDS_BUCKETS,
    registers,
  });

  return {
    ...shared,
    record({ env }, { code, tally = { findings: [], notChecked: [] } }, seconds) {
      renders.inc({ result: RESULTS[code] });
      duration.observe(seconds);
      const { ARGOCD_APP_NAME: app = '', ARGOCD_APP_PROJECT_NAME: project = '' } = env;
      const key = JSON.stringify([app, env.ARGOCD_APP_SOURCE_REPO_URL, env.ARGOCD_APP_SOURCE_PATH]);
      sources.delete(key);
      sources.set(key, { ...tally, app, project, passed: code === 0, at: Date.now() });
      current();
    },
  };
}
