import type { ApplicationSpec } from '../../api/application.ts';
import { type JsonObject, mergeObjects } from '../../kube/json.ts';

export const METRICS_PORT = 8081;
const USER_ID = 10_001;

function spread(topologyKey: string): JsonObject {
  // A hard constraint would keep pods pending in a cluster with one zone.
  return { maxSkew: 1, topologyKey, whenUnsatisfiable: 'ScheduleAnyway' };
}

/** Every built-in default. Builders hold no fallbacks of their own. */
export const DEFAULTS = {
  resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '200m', memory: '256Mi' } },
  autoscaling: { minReplicas: 2, maxReplicas: 4, scalingStrategy: { cpu: { thresholdPercentage: 75 } } },
  service: { port: 80 },
  ingress: { kind: 'HTTPRoute', paths: ['/'] },
  runtime: 'java',
  observability: {
    prometheusMetrics: { enabled: true, path: '/actuator/prometheus', port: 'metrics' },
    autoInstrumentation: { enabled: true },
  },
  podSecurityContext: {
    runAsNonRoot: true,
    runAsUser: USER_ID,
    runAsGroup: USER_ID,
    fsGroup: USER_ID,
    seccompProfile: { type: 'RuntimeDefault' },
  },
  securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  automountServiceAccountToken: false,
  strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } },
  progressDeadlineSeconds: 600,
  terminationGracePeriodSeconds: 300,
  topologySpreadConstraints: [spread('kubernetes.io/hostname'), spread('topology.kubernetes.io/zone')],
} satisfies ApplicationSpec;

/** `T` with the members that `Defaults` has made required, at every depth. */
type Defaulted<T, Defaults> = Defaults extends readonly unknown[] | string | number | boolean
  ? T
  : T & { readonly [Key in keyof Defaults & keyof T]-?: Defaulted<NonNullable<T[Key]>, Defaults[Key]> };

export type EffectiveSpec = Defaulted<ApplicationSpec, typeof DEFAULTS & { image: string; port: number }>;

export const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;

/** The app's value, else the platform's, else the built-in one, key by key. `image` and `port` are checked elsewhere. */
export function effectiveSpec(own: ApplicationSpec, platform: ApplicationSpec = {}): EffectiveSpec {
  const merged: Record<string, unknown> = mergeObjects(
    mergeObjects(DEFAULTS, platform as JsonObject),
    own as JsonObject,
  );
  // A probe has one handler, so two must not be merged.
  for (const probe of PROBES) if (own[probe]) merged[probe] = own[probe];
  return merged as EffectiveSpec;
}
