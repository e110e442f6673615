import type { EntryOf } from '../../../api/katalog/resources.ts';
import { copied, type Draft, type DraftObject, from, unlessEmpty } from '../../draft.ts';
import { type Building, ownerSelector } from './builder.ts';

type Pod = EntryOf<'pods'>;

const SOURCES = [
  ['secretRef', 'secretKeyRef'],
  ['configMapRef', 'configMapKeyRef'],
] as const;

/** A map is short for the list, with a text for `value`. */
function statedEnv({ env = [] }: Pod): Draft[] {
  const variables = Array.isArray(env)
    ? env.map((variable, index) => [index, variable] as const)
    : Object.entries(env).map(
        ([name, it]) =>
          [name, { name, ...(typeof it === 'string' ? { value: it, valueFrom: undefined } : it) }] as const,
      );
  return variables.map(([step, { name, value, valueFrom }]) =>
    from(['env', step], unlessEmpty(valueFrom) ? { name, valueFrom } : { name, value }),
  );
}

function envOf(pod: Pod): Draft[] {
  const { envFrom = {} } = pod;
  const picked = SOURCES.flatMap(([source, reference]) =>
    (envFrom[source] ?? []).flatMap(({ name, prefix = '', suffix = '', optional, keys = [] }, index) =>
      keys.map((key) =>
        from(['envFrom', source, index], {
          name: prefix + key + suffix,
          valueFrom: { [reference]: { name, key, optional } },
        }),
      ),
    ),
  );
  return [...statedEnv(pod), ...picked];
}

function envFromOf({ envFrom = {} }: Pod, building: Building): Draft[] {
  return SOURCES.flatMap(([source]) =>
    (envFrom[source] ?? []).flatMap(({ name, prefix, suffix, optional, keys = [] }, index) => {
      if (keys.length > 0) return [];
      if (suffix) building.reject(['envFrom', source, index, 'suffix'], 'works only with keys');
      return [from(['envFrom', source, index], { prefix, [source]: { name, optional } })];
    }),
  );
}

function probeOf(pod: Pod, kind: 'startup' | 'liveness' | 'readiness', building: Building): Draft {
  const probe = pod.probes?.[kind];
  if (!probe) return undefined;
  const field = ['probes', kind];
  const { type, path, port: ownPort, profile: _, initialDelaySeconds, ...timings } = probe;
  if (!type && !path) building.reject(field, 'needs a type, which is http or tcp, or a path');
  if (!ownPort && !pod.port) building.reject(field, 'needs a port, as the container has none');
  const port = ownPort ? from([...field, 'port'], ownPort) : from('port', pod.port);
  const handler =
    type === 'tcp'
      ? { tcpSocket: { port } }
      : { httpGet: { path: from([...field, 'path'], path), port, scheme: 'HTTP' } };
  return from(field, { ...handler, initialDelaySeconds: initialDelaySeconds || undefined, ...timings });
}

function withoutProfile(field: string, settings: { readonly profile?: string } = {}): Draft {
  return from(field, unlessEmpty({ ...settings, profile: undefined }));
}

function volumesOf({ volumes = [] }: Pod): Draft[] {
  return volumes.map(({ secret, ...volume }, index) =>
    from(['volumes', index], {
      ...volume,
      secret: secret && { secretName: from(['volumes', index, 'secret', 'name'], secret.name) },
    }),
  );
}

/** An object's name may have dots and be longer than a container's may. */
function containerName(name: string): string {
  return name.replaceAll('.', '-').slice(0, 63).replace(/-+$/, '');
}

/** What a workload adds to its pods. */
interface PodExtras {
  /** They go ahead of the entry's own. */
  readonly firstMounts?: readonly Draft[];
  readonly selector?: DraftObject;
}

/** A pod with one container. */
export function podSpecOf(pod: Pod, building: Building, extras: PodExtras = {}): DraftObject {
  const { firstMounts = [], selector = ownerSelector(building) } = extras;
  // A constraint without a selector counts no pod, and so spreads nothing.
  const spread = pod.topologySpreadConstraints?.map((it) => ({ labelSelector: { matchLabels: selector }, ...it }));
  const mounts = (pod.volumeMounts ?? []).map((mount, index) => from(['volumeMounts', index], mount));
  const container = {
    name: from('name', containerName(building.name)),
    ...copied(pod, 'image', 'command', 'args'),
    workingDir: from('workingDirectory', pod.workingDirectory),
    ports: pod.port
      ? [{ containerPort: from('port', pod.port), protocol: from('protocol', pod.protocol ?? 'TCP') }]
      : undefined,
    env: unlessEmpty(envOf(pod)),
    envFrom: unlessEmpty(envFromOf(pod, building)),
    resources: withoutProfile('resources', pod.resources),
    securityContext: withoutProfile('securityContext', pod.securityContext),
    startupProbe: probeOf(pod, 'startup', building),
    livenessProbe: probeOf(pod, 'liveness', building),
    readinessProbe: probeOf(pod, 'readiness', building),
    volumeMounts: unlessEmpty([...firstMounts, ...mounts]),
  };
  const pullSecrets = pod.imagePullSecrets?.filter(Boolean).map((name) => ({ name }));
  return {
    ...copied(pod, 'serviceAccountName', 'nodeSelector', 'tolerations', 'affinity'),
    topologySpreadConstraints: from('topologySpreadConstraints', spread),
    imagePullSecrets: from('imagePullSecrets', unlessEmpty(pullSecrets)),
    securityContext: withoutProfile('podSecurity', pod.podSecurity),
    containers: [container],
    volumes: unlessEmpty(volumesOf(pod)),
  };
}
