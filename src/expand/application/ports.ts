import type { Path } from '../../kube/json.ts';
import { type EffectiveSpec, METRICS_PORT } from './spec.ts';

const SCRAPE_PORT: Path = ['observability', 'prometheusMetrics', 'port'];

export interface Port {
  readonly name: string;
  readonly onPod: number;
  readonly onService: number;
  /** The field of the spec that it comes from. */
  readonly setting?: Path;
}

/** `http`, `metrics`, and `scrape` if metrics are served on yet another port. */
export function portsOf(spec: EffectiveSpec): Port[] {
  const ports: Port[] = [
    { name: 'http', onPod: spec.port, onService: spec.service.port, setting: ['port'] },
    { name: 'metrics', onPod: METRICS_PORT, onService: METRICS_PORT },
  ];
  const { enabled, port } = spec.observability.prometheusMetrics;
  if (!enabled || typeof port !== 'number' || ports.some(({ onPod }) => onPod === port)) return ports;
  const spare = port === METRICS_PORT + 1 ? port + 1 : METRICS_PORT + 1;
  const onService = port === spec.service.port ? spare : port;
  return [...ports, { name: 'scrape', onPod: port, onService, setting: SCRAPE_PORT }];
}

/** Absent when metrics are switched off. */
export function scrapedPort(spec: EffectiveSpec): Port | undefined {
  const { enabled, port } = spec.observability.prometheusMetrics;
  return enabled ? portsOf(spec).find(({ name, onPod }) => port === name || port === onPod) : undefined;
}
