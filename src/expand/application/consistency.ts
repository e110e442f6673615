import { formatPath, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { quantityOf } from '../../kube/quantity.ts';
import type { Finding } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { findingIn } from '../../source/document.ts';
import type { Blueprint } from './blueprint.ts';
import { environmentOf } from './environment.ts';
import { type Sources, sourceOrigin } from './origins.ts';
import { portsOf } from './ports.ts';
import { hostsOf } from './route.ts';
import { METRICS_PORT, PROBES } from './spec.ts';
import { volumesOf } from './volumes.ts';

// Values that are each valid, but that together give a workload which Kubernetes would refuse or never start.

interface Clash {
  /** Fields of the spec. The finding goes to the first of them that the user wrote. */
  readonly fields: readonly Path[];
  readonly why: string;
  readonly remedy: string;
}

function* replicaClashes({ spec }: Blueprint): Generator<Clash> {
  const { minReplicas, maxReplicas } = spec.autoscaling;
  const fields = [
    ['autoscaling', 'minReplicas'],
    ['autoscaling', 'maxReplicas'],
  ];
  if (minReplicas > maxReplicas) {
    yield {
      fields,
      why: 'the minimum is above the maximum',
      remedy: 'Set both, with minReplicas at most maxReplicas.',
    };
  } else if (minReplicas === 0 && maxReplicas > 0) {
    const remedy = 'Set minReplicas to 1, or both to 0 to stop the application.';
    yield { fields, why: 'an autoscaler that follows CPU cannot scale to zero', remedy };
  }
  const { maxSurge, maxUnavailable } = spec.strategy.rollingUpdate;
  if (
    spec.strategy.type !== 'Recreate' &&
    [maxSurge, maxUnavailable].every((it) => Number.parseInt(`${it}`, 10) === 0)
  ) {
    const rolling = ['maxSurge', 'maxUnavailable'].map((key) => ['strategy', 'rollingUpdate', key]);
    yield { fields: rolling, why: 'no pod could ever be replaced', remedy: 'Raise one of them above 0.' };
  }
}

function* resourceClashes({ spec }: Blueprint): Generator<Clash> {
  for (const [name, request] of Object.entries(spec.resources.requests)) {
    const limit = quantityOf(valueAt(spec.resources.limits, name));
    if (!limit || (quantityOf(request)?.nanos ?? 0n) <= limit.nanos) continue;
    const fields = [
      ['resources', 'requests', name],
      ['resources', 'limits', name],
    ];
    yield {
      fields,
      why: 'a request cannot be above its limit',
      remedy: `Set both, with the ${name} limit at least the request.`,
    };
  }
}

/** kubectl prints 1.1Gi in thousandths too, but with many more digits. */
const MEANT_AS_MEBIBYTES = /^\d{1,6}m$/;

function* unitClashes({ spec: { resources } }: Blueprint): Generator<Clash> {
  for (const side of ['requests', 'limits'] as const) {
    for (const name of ['memory', 'ephemeral-storage']) {
      const amount = stringAt(resources[side], name);
      if (!amount || !MEANT_AS_MEBIBYTES.test(amount)) continue;
      const remedy = `Write ${amount.slice(0, -1)}Mi.`;
      yield { fields: [['resources', side, name]], why: 'm means thousandths of a byte', remedy };
    }
  }
}

function* securityClashes({ spec: { securityContext, podSecurityContext } }: Blueprint): Generator<Clash> {
  const effective = (key: 'runAsUser' | 'runAsNonRoot'): Path => [
    securityContext[key] === undefined ? 'podSecurityContext' : 'securityContext',
    key,
  ];
  const { runAsUser = podSecurityContext.runAsUser, runAsNonRoot = podSecurityContext.runAsNonRoot } = securityContext;
  if (runAsUser === 0 && runAsNonRoot) {
    const fields = [effective('runAsUser'), effective('runAsNonRoot')];
    yield { fields, why: 'the container would never start', remedy: 'Use another user, or set runAsNonRoot: false.' };
  }
  if (securityContext.privileged && !securityContext.allowPrivilegeEscalation) {
    const fields = [
      ['securityContext', 'privileged'],
      ['securityContext', 'allowPrivilegeEscalation'],
    ];
    yield { fields, why: 'Kubernetes refuses the two together', remedy: 'Drop privileged, or allow escalation too.' };
  }
}

function* probeClashes({ spec }: Blueprint): Generator<Clash> {
  for (const probe of PROBES.filter((name) => spec[name])) {
    const handler = spec[probe]?.httpGet ? 'httpGet' : 'tcpSocket';
    const port = spec[probe]?.[handler]?.port;
    const names = typeof port === 'string' ? portsOf(spec).map(({ name }) => name) : [];
    if (typeof port === 'string' && !names.includes(port)) {
      yield {
        fields: [[probe, handler, 'port']],
        why: 'the container has no such port',
        remedy: `Use a number, ${listed(names, 'or')}.`,
      };
    }
    if (probe !== 'readinessProbe' && (spec[probe]?.successThreshold ?? 1) > 1) {
      yield {
        fields: [[probe, 'successThreshold']],
        why: 'only a readiness probe may have more than 1',
        remedy: 'Remove it.',
      };
    }
  }
}

function* serviceClashes({ spec }: Blueprint): Generator<Clash> {
  if (spec.service.port !== METRICS_PORT) return;
  yield { fields: [['service', 'port']], why: 'the Service has that port for metrics', remedy: 'Use another port.' };
}

/** Only the app's own are judged: the platform's defaults are meant for those apps that can use them. */
function* unusedIngressFields({ spec: { ingress } }: Blueprint, { manifest }: Sources): Generator<Finding> {
  const { host, kind } = ingress;
  const unused = [
    ...(host ? [] : ['additionalHosts', 'paths', 'tls']).map((field) => [
      field,
      'there is no spec.ingress.host',
      'Set spec.ingress.host.',
    ]),
    host &&
      kind === 'GRPCRoute' && [
        'paths',
        'a GRPCRoute takes every call',
        'Remove it, or set spec.ingress.kind: HTTPRoute.',
      ],
    host &&
      kind !== 'Ingress' && [
        'tls',
        `the Gateway ends TLS for its ${kind}s`,
        'Remove it, or set spec.ingress.kind: Ingress.',
      ],
  ];
  for (const [field = '', why, remedy = ''] of unused.filter((it) => Array.isArray(it))) {
    const path = ['spec', 'ingress', field];
    if (valueAt(manifest.value, ...path))
      yield findingIn(manifest, path, {
        rule: 'input.invalid',
        message: `${formatPath(path)} has no effect, as ${why}.`,
        remedy,
      });
  }
}

const CLASHES = [serviceClashes, replicaClashes, resourceClashes, unitClashes, securityClashes, probeClashes];

function clashFinding({ fields, why, remedy }: Clash, blueprint: Blueprint, sources: Sources): Finding {
  const stated = fields.map((field) => {
    const path = ['spec', ...field];
    const { by } = sourceOrigin(sources, path);
    return {
      path,
      by,
      text: `${formatPath(path)} is ${valueAt(blueprint.spec, ...field)}${by === 'user' ? '' : ` (the ${by})`}`,
    };
  });
  const message = `${listed(stated.map(({ text }) => text))}, but ${why}.`;
  return findingIn(sources.manifest, stated.find(({ by }) => by === 'user')?.path ?? [], {
    rule: 'input.invalid',
    message,
    remedy,
  });
}

function* repeats(
  items: readonly (readonly [key: string, setting: Path | undefined])[],
  noun: string,
  { manifest }: Sources,
): Generator<Finding> {
  const seen = new Set<string>();
  for (const [key, setting = []] of items) {
    const problem = {
      rule: 'input.invalid',
      message: `The ${noun} ${key} is used twice.`,
      remedy: 'Keep one, or change the other.',
    } as const;
    if (seen.has(key)) yield findingIn(manifest, ['spec', ...setting], problem);
    seen.add(key);
  }
}

export function inconsistencies(blueprint: Blueprint, sources: Sources): Finding[] {
  return [
    ...CLASHES.flatMap((find) => [...find(blueprint)]).map((clash) => clashFinding(clash, blueprint, sources)),
    ...unusedIngressFields(blueprint, sources),
    ...repeats(hostsOf(blueprint.spec), 'host', sources),
    ...repeats(
      environmentOf(blueprint).map(({ variable, setting }) => [variable.name, setting]),
      'environment variable',
      sources,
    ),
    ...repeats(
      volumesOf(blueprint).map(({ mountPath, setting }) => [mountPath, setting]),
      'mount path',
      sources,
    ),
  ];
}
